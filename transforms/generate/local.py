"""The writer that runs a language or vision-language model in the worker."""

import io
import json
from collections.abc import Callable, Sequence
from typing import Any

from PIL import Image

from gift.runtime.errors import SetupError
from gift.transforms.generate.prompting import REPLY_SCHEMAS, draft_from, prompt_for
from gift.transforms.generate.writer import Brief, Declined, Draft
from gift.transforms.networks.language_model import LanguageModel
from gift.transforms.settings import GenerateSettings


class _ReplyTooLong(Exception):
    pass


class LocalWriter:
    def __init__(self, settings: GenerateSettings, prompts: dict[str, str]) -> None:
        self._settings, self._prompts = settings, prompts
        self._model = LanguageModel(settings.model)
        if settings.images and not self._model.sees:
            raise SetupError(f"generate.images is on, but {settings.model} takes no images.")

    def write(self, briefs: Sequence[Brief]) -> list[Draft | Declined]:
        return [self._write(brief) for brief in briefs]

    def _write(self, brief: Brief) -> Draft | Declined:
        prompt = prompt_for(brief, self._prompts)
        images = [Image.open(io.BytesIO(frame)) for frame in brief.frames]
        request = f"{prompt.instructions}\n\n{prompt.data}"

        def complete_string(opening: str) -> str:
            (reply,) = self._model.reply([(request, opening)], images, self._settings.max_tokens, stop='"\n')
            if not reply.confidence:
                raise _ReplyTooLong
            return reply.text

        try:
            text = _append_json("", REPLY_SCHEMAS[prompt.form], complete_string)
        except _ReplyTooLong:
            return Declined("the model ran past generate.max_tokens")
        return draft_from(brief, prompt.form, json.loads(text))


def _append_json(text: str, schema: dict[str, Any], complete_string: Callable[[str], str]) -> str:
    """The JSON's structure is written for the model, which fills in one string at a time."""
    if schema["type"] == "string":
        return text + json.dumps(complete_string(text + '"'), ensure_ascii=False)
    if schema["type"] == "array":
        opening, closing = "[", "]"
        members = [("", schema["items"])] * schema["minItems"]
    else:
        opening, closing = "{", "}"
        members = [(f'"{name}": ', member) for name, member in schema["properties"].items()]
    separator = opening
    for key, member in members:
        text = _append_json(text + separator + key, member, complete_string)
        separator = ", "
    return text + closing
