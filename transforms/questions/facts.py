"""A clip's evidence, arranged for asking questions of it."""

import random
from collections.abc import Sequence
from typing import Any

from gift.runtime.hashing import seeded
from gift.schemas.types import Evidence, Kind, Span, Timed
from gift.transforms.elements import Question
from gift.transforms.wording import phrases

_INPUTS = {"face": "video", "scene": "video", "voice": "audio", "sound": "audio", "words": "text"}


class Facts:
    def __init__(self, clip_id: str, media: str, span: Timed, evidence: Sequence[Evidence]) -> None:
        self.clip_id, self.media, self.span, self.evidence = clip_id, media, span, evidence
        self.several_speakers = phrases.has_several_speakers(evidence)
        self.expressions = [item for item in self.of("face", "emotion") if item.place or item.labelled_by == "corpus"]
        self.lines = [line for line in self.of("words", "line") if 4 <= len(line.quote or "") <= 160]
        self.sounds = self.of("sound", "event")

    def of(self, modality: str, *cues: str) -> list[Evidence]:
        return [item for item in self.evidence if item.modality == modality and item.cue in cues]

    def during(self, span: Timed, modality: str, *cues: str, share: float = 0.5) -> list[Evidence]:
        """Evidence that overlaps the span for at least `share` of the shorter of the two."""
        items = self.of(modality, *cues)
        return [item for item in items if item.overlap(span) >= share * min(item.seconds, span.seconds) - 1e-9]

    def only_expression(self, span: Timed, person: str | None) -> Evidence | None:
        """What the person shows through most of the span, unless they also show something else in it."""
        shown = [e for e in self.expressions if e.person == person and e.overlap(span) > 0.15]
        longest = max(shown, key=span.overlap, default=None)
        steady = longest and len({e.label for e in shown}) == 1 and longest.overlap(span) >= 0.5 * span.seconds
        return longest if steady else None

    def cues_of(self, expression: Evidence) -> list[Evidence]:
        """Visible cues that go with an expression, one of each."""
        fitting = {
            "happy": ("smiling", "brows raised", "mouth open"),
            "surprised": ("brows raised", "mouth open"),
            "fearful": ("brows raised", "mouth open"),
            "angry": ("brows lowered", "mouth open"),
            "disgusted": ("brows lowered",),
            "sad": ("brows lowered",),
        }.get(expression.label, ())
        cues = self.during(expression, "face", "smile", "brows", "mouth", share=0.4)
        return list({c.label: c for c in cues if c.person == expression.person and c.label in fitting}.values())

    def who(self, item: Evidence) -> str:
        return phrases.who(item, several_speakers=self.several_speakers)

    def random(self, *about: object) -> random.Random:
        return seeded(self.clip_id, about)

    def question(
        self, kind: Kind, task: str, wordings: Sequence[str], cited: Sequence[Evidence], **fields: Any
    ) -> Question:
        """The wording is drawn by the clip and the time alone, so that it can tell nothing of the answer."""
        inputs = {"image" if self.media == "image" else _INPUTS[item.modality] for item in cited}
        inputs |= {"audio"} if any(item.label == "no speech" for item in cited) else set()
        target = fields.pop("target", None)
        return Question(
            kind=kind,
            task=task,
            text=self.random(task, cited[0].start if cited else 0).choice(wordings),
            modalities=fields.pop("modalities", sorted(inputs, reverse=True)),
            evidence_ids=list(dict.fromkeys(item.id for item in cited)),
            target=Span(target.start, target.end) if target else None,
            **fields,
        )
