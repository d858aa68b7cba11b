"""A record with what it is held against, and its text cut into sentences."""

import itertools
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from gift.runtime.text import plain_words
from gift.schemas.types import Evidence, Person, Record, Timed
from gift.transforms.clip import ClipView
from gift.transforms.elements import Annotation, Question
from gift.transforms.wording.references import Masked, References
from gift.transforms.wording.terms import QUOTE

_SENTENCE_END = re.compile(r"[.!?。！？][”\"]?\s+(?=[^a-z\s])|;\s")


@dataclass
class Case:
    """`given` is text that a corpus or a user supplied: it is theirs, and is not checked."""

    record: Record
    clip: Timed
    evidence: dict[str, Evidence]
    transcript: str
    given: list[str]
    people: Sequence[Person] = ()

    @cached_property
    def references(self) -> References:
        return References(self.people, self.evidence.values(), self.record.modalities)

    @cached_property
    def cited(self) -> list[Evidence]:
        return [self.evidence[name] for name in self.record.evidence_ids if name in self.evidence]

    @cached_property
    def response(self) -> str:
        if reactions := self.record.reactions:
            return self._without_given(" ".join(f"{r.view[:1].upper()}{r.view[1:]}: {r.reason}." for r in reactions))
        return self._without_given(self.record.response)

    @cached_property
    def sentences(self) -> list[str]:
        """The response's own sentences; a quote stays whole within its sentence."""
        text = self.response
        quotes = [match.span() for match in QUOTE.finditer(text)]
        ends = [match.end() for match in _SENTENCE_END.finditer(text)]
        cuts = [end for end in ends if not any(opens < end < closes for opens, closes in quotes)]
        pieces = [text[start:end].strip() for start, end in itertools.pairwise([0, *cuts, len(text)])]
        return [piece for piece in pieces if plain_words(piece)]

    @cached_property
    def texts(self) -> dict[str, Masked]:
        """The question and each sentence: as written, and without its references."""
        written = [self._without_given(self.record.instruction), *self.sentences]
        return {text: self.references.mask(text) for text in written}

    def _without_given(self, text: str) -> str:
        for given in self.given:
            text = re.sub(re.escape(given), " ", text, count=1, flags=re.IGNORECASE)
        return text


def case_of(record: Record, question: Question, clip: ClipView) -> Case:
    transcript = " ".join(word.text for word in clip.transcript.words)
    given = _texts_of(question.annotation) if question.annotation else []
    return Case(record, clip.ref, clip.evidence, transcript, given, clip.perceived.people)


def _texts_of(annotation: Annotation) -> list[str]:
    reasons = [f"{reaction.view}: {reaction.reason}." for reaction in annotation.reactions]
    return [text for text in (annotation.question, annotation.answer, annotation.caption, *reasons) if text]
