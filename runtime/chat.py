"""A client for OpenAI-compatible chat endpoints. The key is read here and goes nowhere but the request."""

import email.utils
import os
import random
import re
import time

import msgspec

from gift.runtime.completions import Body, ChatResponse, Completion, json_request, strict_schema
from gift.runtime.errors import SetupError
from gift.runtime.hashing import digest

_TRY_AGAIN = {408, 409, 425, 429}  # And every 5xx.
_ABOUT_ONE_REQUEST = {400, 413, 422}
_LONGEST_WAIT = 600.0
_LONGEST_PROBLEM = 300  # Characters.
_SHORTEST_SECRET = 8  # Anything shorter stands in for no key, as "none" does.
_WAIT_IN_THE_BODY = re.compile(r'"retryDelay":\s*"([\d.]+)s"')  # Gemini's.
_OTHER_NAME = {"max_tokens": "max_completion_tokens", "max_completion_tokens": "max_tokens"}
_PROBE_TOKENS = 16


class _Ready(msgspec.Struct):
    ready: bool


class _Passing(Exception):
    """Worth another try, after `wait` seconds if the server says so."""

    def __init__(self, problem: str, wait: float | None = None) -> None:
        self.problem, self.wait = problem, wait


class _Rejected(Exception):
    """The server will not take this request as it is."""


class ChatClient:
    """It retries by itself, since the SDK neither reads a wait from the body nor waits for over a minute."""

    def __init__(self, url: str, key_variable: str, *, attempts: int = 6, timeout: float = 120.0) -> None:
        import openai

        self._key, self._variable = os.environ.get(key_variable, "").strip(), key_variable
        if not (self._key.isascii() and self._key.isprintable()):
            raise SetupError(f"The key in {key_variable} holds characters that no key has.")
        self._url, self._attempts, self._timeout = url.rstrip("/").removesuffix("/chat/completions"), attempts, timeout
        # Given no key, the SDK would send OPENAI_API_KEY to this other server.
        self._sdk = openai.OpenAI(base_url=self._url, api_key=self._key or "none", timeout=timeout, max_retries=0)
        self._headers = {} if self._key else {"Authorization": openai.omit}
        self._unwanted: set[str] = set()  # Parameters that this server has refused.

    def fingerprint(self, model: str) -> str:
        """Changes with whatever `check` checks. Too short to tell anything of the key."""
        return digest(self._url, model, self._key, length=6)

    def check(self, model: str, reasoning_effort: str | None = None) -> None:
        """One tiny request, which fails if the key, the model's name or the API is wrong."""
        options: Body = {"max_completion_tokens": _PROBE_TOKENS, "reasoning_effort": reasoning_effort}
        try:
            self._retried(json_request(model, "Reply in JSON.", "Ready?", strict_schema(_Ready), "ready", **options))
        except _Rejected as error:
            if "output limit was reached" not in str(error):  # A reasoning model ran out of so few tokens.
                raise SetupError(f"{self._url} refused a trial request for the model {model}. {error}") from None

    def complete(self, request: Body) -> Completion:
        try:
            return self._retried(request)
        except _Rejected as error:
            return Completion("", 0, str(error))

    def _retried(self, request: Body) -> Completion:
        for attempt in range(1, self._attempts + 1):
            try:
                return self._adapted(request)
            except _Passing as passing:
                problem, wait = passing.problem, passing.wait
            if wait is None:
                wait = min(30.0, 0.5 * 2**attempt) * random.uniform(0.5, 1)
            if wait > _LONGEST_WAIT:
                raise SetupError(f"{self._url} asks for a wait of {wait:.0f} s. Run again then; replies are cached.")
            if attempt < self._attempts:
                time.sleep(wait)
        raise SetupError(f"{self._url} failed {self._attempts} times; the last was {problem}")

    def _adapted(self, request: Body) -> Completion:
        """Servers differ on the name of the token limit, and reasoning models take no temperature. Each says so."""
        unwanted = set(self._unwanted)
        while True:
            sent = _without(request, unwanted)
            try:
                completion = self._send(sent)
            except _Rejected as error:
                if not (refused := _parameters_named(sent, str(error)) - unwanted):
                    raise
                unwanted |= refused
            else:
                self._unwanted |= unwanted
                return completion

    def _send(self, request: Body) -> Completion:
        import httpx2
        import openai

        deadline, content = time.monotonic() + self._timeout, b""
        try:
            create = self._sdk.chat.completions.with_streaming_response.create
            with create(**request, extra_headers=self._headers) as response:
                for (
                    chunk
                ) in response.iter_bytes():  # The SDK's timeout is for each read, which a slow drip never meets.
                    content += chunk
                    if time.monotonic() > deadline:
                        raise _Passing(f"no whole reply within {self._timeout:g} s")
        except openai.APIStatusError as error:
            wait = error.response.headers.get("Retry-After")
            raise self._error_for(error.status_code, error.response.text, wait) from None
        except (openai.APIConnectionError, httpx2.RequestError) as error:
            raise _Passing(self._shown(f"{type(error).__name__}: {error.__cause__ or error}")) from None
        try:
            return msgspec.json.decode(content, type=ChatResponse).completion()
        except msgspec.DecodeError:
            answer = self._shown(content.decode(errors="replace"))
            raise _Passing(f"an answer that is no chat completion: {answer}") from None

    def _error_for(self, status: int, text: str, wait_header: str | None) -> Exception:
        problem = f"HTTP {status}: {self._shown(text)}"
        if status in _ABOUT_ONE_REQUEST:
            return _Rejected(problem)
        if (status in _TRY_AGAIN or status >= 500) and "insufficient_quota" not in text:
            in_body = _WAIT_IN_THE_BODY.search(text)
            return _Passing(problem, retry_after(in_body[1] if in_body else wait_header))
        advice = {401: f"the key in {self._variable}", 403: f"the key in {self._variable}", 404: "the model's name"}
        check = f" Check {advice[status]}, and the URL." if status in advice else ""
        return SetupError(f"{self._url} refused the request. {problem}{check}")

    def _shown(self, text: str) -> str:
        hidden = text.replace(self._key, "[key]") if len(self._key) >= _SHORTEST_SECRET else text
        return hidden[:_LONGEST_PROBLEM]


def _parameters_named(request: Body, problem: str) -> set[str]:
    return {name for name in (*_OTHER_NAME, "temperature") if name in request and _is_blamed(name, problem)}


def _is_blamed(name: str, problem: str) -> bool:
    return name in problem or (name == "max_tokens" and _OTHER_NAME[name] in problem)


def _without(request: Body, unwanted: set[str]) -> Body:
    kept = {name: value for name, value in request.items() if name not in unwanted}
    return kept | {other: request[name] for name, other in _OTHER_NAME.items() if name in unwanted & set(request)}


def retry_after(header: str | None) -> float | None:
    """Seconds to wait: the header holds either that, or a date."""
    try:
        return max(0.0, float(header or ""))
    except ValueError:
        date = email.utils.parsedate_tz(header or "")
        return max(0.0, email.utils.mktime_tz(date) - time.time()) if date else None
