"""A clip's evidence, arranged for asking questions of it."""

import random
from collections.abc import Sequence

from gift.runtime.hashing import seeded
from gift.schemas.cues import Cue
from gift.schemas.labels import Absence, Emotion, FaceLabel
from gift.schemas.tasks import Task
from gift.schemas.types import MODALITIES, Evidence, Kind, Media, Modality, ModelInput, Span, Timed
from gift.transforms.elements import Annotation, Perceived, Question
from gift.transforms.questions.staging import Staging
from gift.transforms.wording.references import References, has_several_voices, identity

_INPUTS: dict[Modality, ModelInput] = {
    "face": "video",
    "scene": "video",
    "voice": "audio",
    "sound": "audio",
    "words": "text",
}
_CUES_THAT_FIT: dict[str, tuple[FaceLabel, ...]] = {
    Emotion.HAPPY: (FaceLabel.SMILING, FaceLabel.BROWS_RAISED, FaceLabel.MOUTH_OPEN),
    Emotion.SURPRISED: (FaceLabel.BROWS_RAISED, FaceLabel.MOUTH_OPEN),
    Emotion.FEARFUL: (FaceLabel.BROWS_RAISED, FaceLabel.MOUTH_OPEN),
    Emotion.ANGRY: (FaceLabel.BROWS_LOWERED, FaceLabel.MOUTH_OPEN),
    Emotion.DISGUSTED: (FaceLabel.BROWS_LOWERED,),
    Emotion.SAD: (FaceLabel.BROWS_LOWERED,),
}
_SHORTEST_QUOTE, _LONGEST_QUOTE = 4, 160  # Characters.
_STRAY_OVERLAP_SECONDS = 0.15
# Shares of the shorter of two spans.
_MOSTLY = 0.5
_ALL_BUT_THE_EDGES = 0.9
_CUE_OVERLAP = 0.4

BRIEFEST_EXPRESSION = 0.5  # Seconds; a briefer one is not asked about.


class Facts:
    def __init__(
        self, clip_id: str, media: Media, span: Timed, perceived: Perceived, cuts: Sequence[float] = ()
    ) -> None:
        self.clip_id, self.media, self.span, self.evidence = clip_id, media, span, perceived.evidence
        self.references = References(perceived.people, perceived.evidence)
        self.staging = Staging(span, perceived, cuts)
        self.several_voices = has_several_voices(perceived.evidence)
        self.expressions = [item for item in self.of("face", Cue.EMOTION) if item.place or item.labelled_by == "corpus"]
        self.turns = self.of("voice", Cue.TURN)
        self.lines = [line for line in self.of("words", Cue.LINE) if _is_quotable(line.quote or "")]
        self.sounds = self.of("sound", Cue.EVENT)

    def of(self, modality: Modality, *cues: Cue) -> list[Evidence]:
        """A name that is not gift's is an error: it would match nothing, and a task would vanish."""
        if modality not in MODALITIES:
            raise ValueError(f"{modality!r} is not a valid Modality")
        wanted = {Cue(cue) for cue in cues}
        return [item for item in self.evidence if item.modality == modality and item.cue in wanted]

    def during(self, span: Timed, modality: Modality, *cues: Cue, share: float = _MOSTLY) -> list[Evidence]:
        """Evidence that overlaps the span for at least `share` of the shorter of the two."""
        items = self.of(modality, *cues)
        return [item for item in items if item.overlap(span) >= share * min(item.seconds, span.seconds) - 1e-9]

    def about_line(self, line: Evidence, modality: Modality, *cues: Cue) -> list[Evidence]:
        """Not what was made of another line at the same time, nor of two voices at once."""
        items = self.during(line, modality, *cues, share=_ALL_BUT_THE_EDGES)
        if line.labelled_by == "corpus":
            return items
        if modality == "voice" and self.staging.is_spoken_over(line):
            return []
        others = {_utterance(other) for other in (*self.turns, *self.of("words", Cue.LINE))} - {_utterance(line)}
        return [item for item in items if _utterance(item) not in others]

    def absence(self, label: Absence) -> list[Evidence]:
        wanted = Absence(label)
        if wanted == Absence.NO_FACE and self.staging.crowds:  # A crowd has faces, though none is read.
            return []
        return [item for item in self.of("scene", Cue.ABSENCE) if item.label == wanted]

    def alike(self, expression: Evidence) -> list[Evidence]:
        """Each time that this person shows this expression."""
        own = [item for item in self.expressions if identity(item) == identity(expression)]
        return [item for item in own if item.label == expression.label]

    def only_expression(self, span: Timed, person: str | None) -> Evidence | None:
        """What the person shows through most of the span, unless they also show something else in it."""
        own = [item for item in self.expressions if item.person == person]
        shown = [item for item in own if item.overlap(span) > _STRAY_OVERLAP_SECONDS]
        if len({item.label for item in shown}) != 1:
            return None
        longest = max(shown, key=span.overlap)
        return longest if longest.overlap(span) >= _MOSTLY * span.seconds else None

    def speakers_expression(self, line: Evidence) -> Evidence | None:
        return self.only_expression(line, line.person) if line.person else None

    def cues_of(self, expression: Evidence) -> list[Evidence]:
        """Visible cues that go with an expression, one of each."""
        fitting = _CUES_THAT_FIT.get(expression.label, ())
        cues = self.during(expression, "face", Cue.SMILE, Cue.BROWS, Cue.MOUTH, share=_CUE_OVERLAP)
        by_label = {cue.label: cue for cue in cues if cue.person == expression.person and cue.label in fitting}
        return list(by_label.values())

    def who(self, item: Evidence) -> str:
        return self.references.subject(item)

    def random(self, *about: object) -> random.Random:
        return seeded(self.clip_id, about)

    def question(
        self,
        kind: Kind,
        task: Task,
        wordings: Sequence[str],
        cited: Sequence[Evidence],
        *,
        answer: str | None = None,
        inference: str | None = None,
        label: str | None = None,
        twin_key: str | None = None,
        target: Timed | None = None,
        modalities: list[ModelInput] | None = None,
        annotation: Annotation | None = None,
    ) -> Question:
        """The wording is drawn by the clip and the time alone, so that it can tell nothing of the answer."""
        return Question(
            kind=kind,
            task=Task(task),
            text=self.random(task, cited[0].start if cited else 0).choice(wordings),
            modalities=modalities or self._inputs_for(cited),
            evidence_ids=list(dict.fromkeys(item.id for item in cited)),
            answer=answer,
            inference=inference,
            label=label,
            twin_key=twin_key,
            target=Span(target.start, target.end) if target else None,
            annotation=annotation,
        )

    def _inputs_for(self, cited: Sequence[Evidence]) -> list[ModelInput]:
        inputs: set[ModelInput] = {"image" if self.media == "image" else _INPUTS[item.modality] for item in cited}
        if any(item.label == Absence.NO_SPEECH for item in cited):
            inputs.add("audio")
        return sorted(inputs, reverse=True)


def _utterance(item: Evidence) -> tuple[float, float, str | None, str | None]:
    """All the evidence on one line has its times and its voice."""
    return item.start, item.end, item.person, item.speaker


def _is_quotable(text: str) -> bool:
    return _SHORTEST_QUOTE <= len(text) <= _LONGEST_QUOTE
