"""Chat requests and replies in OpenAI's format, whichever way they travel."""

import base64
import json
import re
from collections.abc import Sequence
from typing import Any, NamedTuple

import msgspec

Body = dict[str, Any]
CUT_OFF = "the reply was cut off at the token limit"
_CODE_FENCE = re.compile(r"^\s*```(?:json)?|```\s*$")


class Completion(NamedTuple):
    """`refusal` is why this one request has no text. It `is_settled` if asking again would end the same way."""

    text: str
    tokens: int | None = None
    refusal: str | None = None
    is_settled: bool = False

    @property
    def json_text(self) -> str:
        return _CODE_FENCE.sub("", self.text)

    @property
    def fault(self) -> str | None:
        if self.refusal:
            return self.refusal
        try:
            json.loads(self.json_text)
        except ValueError:
            return "the reply is not JSON; does the endpoint support json_schema?"
        return None

    @property
    def lasts(self) -> bool:
        """Whether to keep it. A passing fault is asked about again in the next run."""
        return self.is_settled or self.fault is None


class _Message(msgspec.Struct):
    content: str | None = None
    refusal: str | None = None


class _Choice(msgspec.Struct):
    message: _Message | None = None
    finish_reason: str | None = None


class _Usage(msgspec.Struct):
    total_tokens: int | None = None


class ChatResponse(msgspec.Struct):
    choices: list[_Choice]
    usage: _Usage | None = None

    def completion(self) -> Completion:
        choice = self.choices[0] if self.choices else _Choice()
        message, ending = choice.message or _Message(), choice.finish_reason or ""
        tokens = self.usage.total_tokens if self.usage else None
        if message.refusal:
            return Completion("", tokens, f"the model refused: {message.refusal}", is_settled=True)
        if ending.startswith("content_filter"):
            return Completion("", tokens, f"the provider blocked it ({ending})", is_settled=True)
        if ending == "length":
            return Completion("", tokens, CUT_OFF, is_settled=True)
        return Completion(message.content or "", tokens, None if message.content else "the reply was empty")


def as_data(value: object) -> str:
    """JSON with no bare `<`, so that no server takes a spoken `<|im_end|>` for a control token."""
    return msgspec.json.encode(value).decode().replace("<", "\\u003c")


def image_part(jpeg: bytes) -> Body:
    return {"type": "image_url", "image_url": {"url": f"data:image/jpeg;base64,{base64.b64encode(jpeg).decode()}"}}


def json_request(
    model: str, instructions: str, data: str, schema: Body, name: str, images: Sequence[bytes] = (), **options: object
) -> Body:
    """Users' text goes in `data` and never in `instructions`. `images` are JPEGs."""
    parts = [*map(image_part, images), {"type": "text", "text": data}]
    return {
        "model": model,
        "messages": [
            {"role": "system", "content": instructions},
            {"role": "user", "content": parts if images else data},
        ],
        **{key: value for key, value in options.items() if value is not None},
        "response_format": {"type": "json_schema", "json_schema": {"name": name, "strict": True, "schema": schema}},
    }


def text_of(body: Body) -> tuple[str, str]:
    """A request's instructions, and its data."""
    instructions, content = (message["content"] for message in body["messages"])
    return instructions, content if isinstance(content, str) else content[-1]["text"]


def images_of(body: Body) -> list[bytes]:
    content = body["messages"][-1]["content"]
    parts = [] if isinstance(content, str) else content[:-1]
    return [base64.b64decode(part["image_url"]["url"].partition(",")[2]) for part in parts]


def schema_of(body: Body) -> Body:
    return body["response_format"]["json_schema"]["schema"]


def token_limit_of(body: Body) -> int:
    return body.get("max_completion_tokens") or body["max_tokens"]


def strict_schema(kind: type) -> Body:
    """A type's JSON Schema as structured outputs want it: an object at the root, and every field required."""
    definitions = msgspec.json.schema(kind)["$defs"]
    for definition in definitions.values():
        definition |= {"required": list(definition["properties"]), "additionalProperties": False}
        del definition["title"]
        definition.pop("description", None)
        for field in definition["properties"].values():
            field.pop("default", None)
    root = definitions.pop(kind.__name__)
    return root | {"$defs": definitions} if definitions else root
