"""The writer that runs a language or vision-language model in the worker."""

import io
import json
from collections.abc import Sequence
from typing import Any

from PIL import Image

from gift.runtime.errors import SetupError
from gift.transforms.generate.prompting import REPLY_SCHEMAS, draft_from, prompt_for
from gift.transforms.generate.writer import Brief, Declined, Draft
from gift.transforms.networks.language_model import LanguageModel
from gift.transforms.settings import GenerateSettings


class _RanOn(Exception):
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
        """The JSON's structure is written for the model, which fills in one string at a time."""
        prompt = prompt_for(brief, self._prompts)
        images = [Image.open(io.BytesIO(frame)) for frame in brief.frames]
        request = f"{prompt.instructions}\n\n{prompt.data}"
        so_far: list[str] = []

        def fill(schema: dict[str, Any]) -> Any:
            if schema["type"] == "string":
                opening = "".join(so_far) + '"'
                (reply,) = self._model.reply([(request, opening)], images, self._settings.max_tokens, stop='"\n')
                if not reply.confidence:
                    raise _RanOn
                so_far.append(json.dumps(reply.text, ensure_ascii=False))
                return reply.text
            is_list = schema["type"] == "array"
            parts = dict.fromkeys(range(schema["minItems"]), schema["items"]) if is_list else schema["properties"]
            filled: dict[Any, Any] = {}
            for name, part in parts.items():
                so_far.append((", " if filled else "[" if is_list else "{") + ("" if is_list else f'"{name}": '))
                filled[name] = fill(part)
            so_far.append("]" if is_list else "}")
            return list(filled.values()) if is_list else filled

        try:
            return draft_from(brief, prompt.form, fill(REPLY_SCHEMAS[prompt.form]))
        except _RanOn:
            return Declined("the model ran past generate.max_tokens")
