"""The replies of a model behind an OpenAI-compatible endpoint. They are kept, so a rerun asks only for the rest."""

import base64
import re
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from tqdm import tqdm

from gift.learning.case_media import CaseMedia, Shown
from gift.learning.cases import Case, Reply
from gift.runtime.chat import ChatClient
from gift.runtime.completions import Body, image_part
from gift.runtime.errors import SetupError
from gift.runtime.hashing import digest
from gift.runtime.text import seconds
from gift.transforms.engine.store import Store
from gift.transforms.settings import EndpointSettings

_REPLY_TOKENS = 4000  # A model's reasoning counts too.
_MOST_FAILURES_IN_A_ROW = 8
_OPENS_A_CONTROL_TOKEN = re.compile(r"<(?=[|/\w])")


class EndpointAnswers:
    def __init__(self, url: str, model: str, folder: Path) -> None:
        self._settings, self._url, self._model = EndpointSettings(), url, model
        self._client = ChatClient(url, self._settings.key_variable)
        self._store = Store(str(folder.absolute()))
        self._failures_in_a_row = 0

    def replies(self, cases: Sequence[Case], media: CaseMedia) -> list[Reply]:
        with ThreadPoolExecutor(self._settings.concurrency) as pool:
            asked = pool.map(lambda case: self._reply(self._request(media(case))), cases)
            return list(tqdm(asked, "asking", len(cases), leave=False, disable=None))

    def _reply(self, request: Body) -> Reply:
        name = f"replies/{digest(self._url, request)}"
        if (kept := self._store.find(name, str)) is not None:
            return Reply(kept)
        if self._failures_in_a_row >= _MOST_FAILURES_IN_A_ROW:
            return Reply(None, f"not asked, after {_MOST_FAILURES_IN_A_ROW} failures in a row")
        try:
            completion = self._client.complete(request)
        except SetupError as error:
            self._failures_in_a_row += 1
            return Reply(None, str(error))
        self._failures_in_a_row = 0
        if completion.refusal:
            return Reply(None, completion.refusal)
        self._store.put(name, completion.text)
        return Reply(completion.text)

    def _request(self, shown: Shown) -> Body:
        parts: list[Body] = []
        for frame in shown.frames:
            parts += [] if frame.time is None else [{"type": "text", "text": seconds(frame.time)}]
            parts.append(image_part(frame.jpeg))
        if shown.wave:
            sound = {"data": base64.b64encode(shown.wave).decode(), "format": "wav"}
            parts.append({"type": "input_audio", "input_audio": sound})
        text = _OPENS_A_CONTROL_TOKEN.sub("< ", shown.prompt)
        messages = [{"role": "user", "content": [*parts, {"type": "text", "text": text}] if parts else text}]
        return {"model": self._model, "messages": messages, "temperature": 0, "max_tokens": _REPLY_TOKENS}
