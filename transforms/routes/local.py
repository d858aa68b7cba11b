"""The route to a language or vision-language model in the worker."""

import io

from PIL import Image

from gift.runtime.completions import CUT_OFF, Completion, images_of, schema_of, text_of, token_limit_of
from gift.runtime.errors import SetupError
from gift.transforms.engine.store import Store
from gift.transforms.networks.language_model import LanguageModel, PromptTooLong
from gift.transforms.routes.route import Answer, Request, Route


class LocalRoute(Route):
    def __init__(self, model: str, store: Store, *, needs_sight: bool) -> None:
        super().__init__(store)
        self._model = LanguageModel(model)
        if needs_sight and not self._model.sees:
            raise SetupError(f"`images` is on, but {model} takes no images.")

    def _fetch(self, request: Request) -> Answer:
        body = request.body
        images = [Image.open(io.BytesIO(image)) for image in images_of(body)]
        try:
            text = self._model.json_reply("\n\n".join(text_of(body)), images, schema_of(body), token_limit_of(body))
        except PromptTooLong as error:
            return Answer(Completion("", 0, str(error), is_settled=True))
        return Answer(Completion("", 0, CUT_OFF, is_settled=True) if text is None else Completion(text, 0))
