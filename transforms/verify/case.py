"""A record with what it is held against."""

import re
from dataclasses import dataclass
from functools import cached_property

from gift.schemas.types import Evidence, Record, Timed
from gift.transforms.clip import ClipView
from gift.transforms.elements import Annotation, Perceived, Question
from gift.transforms.wording.references import Masked, References
from gift.transforms.wording.terms import sentences_of

PROPOSER = "proposer:"  # How such a writer's name begins.


@dataclass
class Case:
    """`given` is text that a corpus or a user supplied: it is theirs, and is not checked."""

    record: Record
    clip: Timed
    scene: Perceived
    transcript: str
    given: list[str]
    sightings: str = "confirmed"
    doubt: str | None = None

    @property
    def is_proposed(self) -> bool:
        """A model made its claims as data, and its own words are the question, the answer and the inferences."""
        steps = self.record.steps or ()
        return self.record.provenance.writer.startswith(PROPOSER) and any(step.inferred for step in steps)

    @cached_property
    def references(self) -> References:
        return References(self.scene.people, self.scene.evidence, self.record.modalities)

    @cached_property
    def cited(self) -> list[Evidence]:
        by_id = {item.id: item for item in self.scene.evidence}
        return [by_id[name] for name in self.record.evidence_ids if name in by_id]

    @cached_property
    def question(self) -> str:
        return self.without_given(self.record.instruction)

    @cached_property
    def texts(self) -> list[Masked]:
        """The question and each sentence of the response, without their references."""
        written = [self.question, *sentences_of(self.without_given(self.record.response))]
        return [self.references.mask(text) for text in written]

    def without_given(self, text: str) -> str:
        for given in self.given:
            text = re.sub(re.escape(given), " ", text, count=1, flags=re.IGNORECASE)
        return text


def case_of(record: Record, question: Question, clip: ClipView, sightings: str) -> Case:
    transcript = " ".join(word.text for word in clip.perceived.words(clip.transcript))
    given = _texts_of(question.annotation) if question.annotation else []
    return Case(
        record, clip.ref, clip.perceived, transcript, given, sightings, question.told.doubt if question.told else None
    )


def _texts_of(annotation: Annotation) -> list[str]:
    reactions = [f"{r.view} might feel {r.emotion}: {r.reason}" for r in annotation.reactions]
    return [text for text in (annotation.question, annotation.answer, annotation.caption, *reactions) if text]
