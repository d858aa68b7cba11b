"""A client for OpenAI-compatible chat endpoints. The key is read here and goes nowhere but the request."""

import email.utils
import os
import random
import time
from typing import Any, NamedTuple

from gift.runtime.errors import SetupError

_PASSING = {408, 409, 425, 429, 500, 502, 503, 504}
_LONGEST_WAIT = 600.0


class Completion(NamedTuple):
    """`refusal` is why this one request has no text; the endpoint itself is sound."""

    text: str
    tokens: int | None = None
    refusal: str | None = None


class ChatClient:
    def __init__(self, url: str, key_variable: str, *, attempts: int = 6, timeout: float = 120.0) -> None:
        import httpx

        self._key, self._variable, self._attempts = os.environ.get(key_variable, "").strip(), key_variable, attempts
        if not (self._key.isascii() and self._key.isprintable()):
            raise SetupError(f"The key in {key_variable} holds characters that no key has.")
        self._url = f"{url.rstrip('/').removesuffix('/chat/completions')}/chat/completions"
        self._http = httpx.Client(
            headers={"Authorization": f"Bearer {self._key}"} if self._key else {}, timeout=timeout
        )

    def complete(self, request: dict[str, Any]) -> Completion:
        import httpx

        for attempt in range(1, self._attempts + 1):
            wait = min(30.0, 0.5 * 2**attempt) * random.uniform(0.5, 1)
            try:
                response = self._http.post(self._url, json=request)
            except httpx.TransportError as error:
                problem = self._without_key(f"{type(error).__name__}: {error}")
            else:
                problem = f"HTTP {response.status_code}: {self._without_key(response.text)[:300]}"
                if response.status_code == 400 and (mended := _for_reasoning_model(request, problem)) != request:
                    return self.complete(mended)
                if response.status_code not in _PASSING or "insufficient_quota" in problem:
                    return self._outcome(response, problem)
                wait = retry_after(response.headers.get("Retry-After"), wait)
            if wait > _LONGEST_WAIT:
                raise SetupError(f"{self._url} asks for a wait of {wait:.0f} s. Run again then; replies are cached.")
            if attempt < self._attempts:
                time.sleep(wait)
        raise SetupError(f"{self._url} failed {self._attempts} times; the last was {problem}")

    def _outcome(self, response: Any, problem: str) -> Completion:
        if response.status_code in (400, 413, 422) and any(
            w in problem.lower() for w in ("context", "filter", "policy")
        ):
            return Completion("", 0, problem)
        if response.status_code != 200:
            advice = f" Check the key in {self._variable}." if response.status_code in (401, 403) else ""
            raise SetupError(f"{self._url} refused the request. {problem}{advice}")
        try:
            body = response.json()
            choice, tokens = body["choices"][0], (body.get("usage") or {}).get("total_tokens")
            text = self._without_key(choice["message"].get("content") or "")
        except (ValueError, LookupError, TypeError, AttributeError):
            raise SetupError(f"{self._url} is not a chat endpoint; it answered {problem}") from None
        cut = "the reply was cut off at the token limit" if choice.get("finish_reason") == "length" else None
        return Completion(text, tokens, cut or (None if text else "the reply was empty"))

    def _without_key(self, text: str) -> str:
        return text.replace(self._key, "[key]") if self._key else text


def _for_reasoning_model(request: dict[str, Any], problem: str) -> dict[str, Any]:
    """OpenAI's reasoning models refuse `max_tokens` and any set `temperature`, and say so."""
    if "max_completion_tokens" in problem:
        return {key.replace("max_tokens", "max_completion_tokens"): value for key, value in request.items()}
    return {key: value for key, value in request.items() if not (key == "temperature" and key in problem)}


def retry_after(header: str | None, default: float) -> float:
    """Seconds to wait: the header holds either that, or a date."""
    try:
        return max(0.0, float(header or ""))
    except ValueError:
        date = email.utils.parsedate_tz(header or "")
        return max(0.0, email.utils.mktime_tz(date) - time.time()) if date else default
