"""The writer that asks an OpenAI-compatible endpoint."""

import base64
import json
import re
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from gift.runtime.chat import ChatClient, Completion
from gift.runtime.hashing import digest
from gift.transforms.engine import counters
from gift.transforms.engine.store import Store
from gift.transforms.generate.budget import Budget
from gift.transforms.generate.prompting import REPLY_SCHEMAS, WriterPrompt, draft_from, prompt_for
from gift.transforms.generate.writer import Brief, Declined, Draft
from gift.transforms.settings import EndpointSettings, GenerateSettings

_TOKENS_AN_IMAGE = 450
_BYTES_A_TOKEN = 3
_CODE_FENCE = re.compile(r"^\s*```(?:json)?|```\s*$")


def prompt_tokens(prompt: WriterPrompt, images: int) -> int:
    """An estimate on the high side."""
    text = prompt.instructions + prompt.data + json.dumps(REPLY_SCHEMAS[prompt.form])
    return len(text.encode()) // _BYTES_A_TOKEN + images * _TOKENS_AN_IMAGE


class EndpointWriter:
    def __init__(
        self, settings: GenerateSettings, endpoint: EndpointSettings, prompts: dict[str, str], store: Store
    ) -> None:
        assert endpoint.url
        self._settings, self._endpoint, self._prompts, self._store = settings, endpoint, prompts, store
        self._client = ChatClient(
            endpoint.url, endpoint.key_variable, attempts=endpoint.attempts, timeout=endpoint.timeout
        )
        self._budget = Budget(endpoint.token_budget, store)

    def write(self, briefs: Sequence[Brief]) -> list[Draft | Declined]:
        pool = ThreadPoolExecutor(self._endpoint.concurrency)
        try:
            results = list(pool.map(self._write, briefs))
        finally:
            pool.shutdown(cancel_futures=True)
        counters.count("generate", "tokens", sum(tokens for _, tokens in results))
        return [draft for draft, _ in results]

    def _write(self, brief: Brief) -> tuple[Draft | Declined, int]:
        prompt = prompt_for(brief, self._prompts)
        request, spent = self._request(prompt, brief.frames), 0
        name = f"{brief.folder}/reply-{digest(self._endpoint.url, request)}"
        if (completion := self._store.find(name, Completion)) is None:
            reserved = prompt_tokens(prompt, len(brief.frames)) + self._settings.max_tokens
            self._budget.reserve(reserved)
            completion = self._client.complete(request)
            spent = reserved if completion.tokens is None else completion.tokens
            self._budget.refund(reserved - spent)
            self._store.put(name, completion)
        if completion.refusal:
            return Declined(completion.refusal), spent
        try:
            reply = json.loads(_CODE_FENCE.sub("", completion.text))
        except ValueError:
            return Declined("the model's reply is not JSON; does the endpoint support json_schema?"), spent
        return draft_from(brief, prompt.form, reply), spent

    def _request(self, prompt: WriterPrompt, frames: Sequence[bytes]) -> dict[str, Any]:
        urls = [f"data:image/jpeg;base64,{base64.b64encode(frame).decode()}" for frame in frames]
        parts = [
            *({"type": "image_url", "image_url": {"url": url}} for url in urls),
            {"type": "text", "text": prompt.data},
        ]
        schema = {"name": prompt.form, "strict": True, "schema": REPLY_SCHEMAS[prompt.form]}
        return {
            "model": self._settings.model,
            "messages": [
                {"role": "system", "content": prompt.instructions},
                {"role": "user", "content": parts if frames else prompt.data},
            ],
            "temperature": 0,
            "max_tokens": self._settings.max_tokens,
            "response_format": {"type": "json_schema", "json_schema": schema},
        }
