"""The writer that has a model word each response."""

import json
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

from gift.runtime.completions import CUT_OFF, Body, json_request
from gift.runtime.hashing import digest
from gift.transforms.engine import counters
from gift.transforms.generate.prompting import REPLY_SCHEMAS, WriterPrompt, draft_from, prompt_for
from gift.transforms.generate.writer import Brief, Declined, Draft
from gift.transforms.routes.route import Request, Route
from gift.transforms.settings import GenerateSettings


def body_for(prompt: WriterPrompt, frames: Sequence[bytes], settings: GenerateSettings, effort: str | None) -> Body:
    options = {"temperature": 0, "max_tokens": settings.max_tokens, "reasoning_effort": effort}
    schema = REPLY_SCHEMAS[prompt.form]
    return json_request(settings.model, prompt.instructions, prompt.data, schema, prompt.form, frames, **options)


class ModelWriter:
    """`origin` is the endpoint's address, or the local model's revision."""

    def __init__(
        self,
        route: Route,
        origin: str,
        settings: GenerateSettings,
        prompts: dict[str, str],
        *,
        concurrency: int = 1,
        reasoning_effort: str | None = None,
    ) -> None:
        self._route, self._origin, self._settings, self._prompts = route, origin, settings, prompts
        self._concurrency, self._reasoning_effort = concurrency, reasoning_effort

    def write(self, briefs: Sequence[Brief]) -> list[Draft | Declined]:
        pool = ThreadPoolExecutor(self._concurrency)
        try:
            results = list(pool.map(self._write, briefs))
        finally:
            pool.shutdown(cancel_futures=True)
        counters.count("generate", "tokens", sum(tokens for _, tokens in results))
        return [draft for draft, _ in results]

    def _write(self, brief: Brief) -> tuple[Draft | Declined, int]:
        prompt = prompt_for(brief, self._prompts)
        body = body_for(prompt, brief.frames, self._settings, self._reasoning_effort)
        completion, spent = self._route.ask(Request(brief.source_id, digest(self._origin, body), body))
        if fault := completion.fault:
            advice = "; raise generate.max_tokens" if fault == CUT_OFF else ""
            return Declined(f"{fault}{advice}", is_passing=not completion.lasts), spent
        return draft_from(brief, prompt.form, json.loads(completion.json_text)), spent
