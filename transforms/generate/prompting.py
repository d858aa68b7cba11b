"""What a model writer is asked, and how its reply becomes a draft."""

from pathlib import Path
from typing import Any, Literal, NamedTuple

from gift.runtime.completions import as_data
from gift.runtime.hashing import seeded
from gift.schemas.types import Kind, Reaction
from gift.transforms.generate.narration import Narration
from gift.transforms.generate.writer import Brief, Declined, Draft, free_steps, reacted, reasoned
from gift.transforms.routes.prompt_files import read_prompts

Form = Literal["answer", "traits", "reactions"]
_FORMS: dict[Kind, Form] = {"traits": "traits", "joint": "answer", "sampler": "answer", "reactions": "reactions"}
_LONGEST_FAULT = 120  # Characters.
_BUILT_IN = Path(__file__).with_name("prompts")
_TEXT = {"type": "string"}


def _object(**properties: Any) -> dict[str, Any]:
    return {"type": "object", "properties": properties, "required": list(properties), "additionalProperties": False}


REPLY_SCHEMAS: dict[Form, dict[str, Any]] = {
    "answer": _object(answer=_TEXT, observed=_TEXT, inferred=_TEXT),
    "traits": _object(response=_TEXT),
    "reactions": _object(
        reactions={
            "type": "array",
            "minItems": 2,
            "maxItems": 4,
            "items": _object(view=_TEXT, emotion=_TEXT, reason=_TEXT),
        }
    ),
}


class WriterPrompt(NamedTuple):
    """Users' text is only ever in `data`, as JSON strings; `instructions` come from the prompt files alone."""

    form: Form
    instructions: str
    data: str


def writer_prompts(folder: str | None) -> dict[str, str]:
    return read_prompts(_BUILT_IN, folder, "generate.prompts")


def prompt_for(brief: Brief, prompts: dict[str, str]) -> WriterPrompt:
    question = brief.question
    form = _FORMS[question.kind]
    by_id = {item.id: item for item in brief.evidence}
    narration = Narration(by_id, brief.references, seeded(brief.clip_id), is_timed=brief.is_timed)
    evidence = [narration.steps([ground])[0].text for ground in question.grounds if ground.evidence_ids]
    data: dict[str, object] = {"evidence": evidence, "question": question.text}
    if question.answer and form == "answer":
        data["short_answer"] = question.answer
    if form == "traits" and brief.evidence[0].confidence is not None:
        data["confidence"] = brief.evidence[0].confidence
    instructions = f"{prompts['system'].strip()}\n{prompts[form].strip()}"
    return WriterPrompt(form, instructions, as_data(data))


def draft_from(brief: Brief, form: Form, reply: Any) -> Draft | Declined:
    import jsonschema

    try:
        jsonschema.validate(reply, REPLY_SCHEMAS[form])
    except jsonschema.ValidationError as error:
        return Declined(f"the model's reply does not fit its schema: {error.message[:_LONGEST_FAULT]}")
    if form == "traits":
        return reasoned(None, free_steps(reply["response"]))
    if form == "reactions":
        return reacted(
            [Reaction(r["emotion"].strip(), r["reason"].strip(), r["view"].strip()) for r in reply["reactions"]]
        )
    # A known answer is never left to the model, so it cannot change in meaning.
    answer = brief.question.answer or reply["answer"].strip()
    return reasoned(answer, free_steps(reply["observed"]) + free_steps(reply["inferred"], inferred=True))
