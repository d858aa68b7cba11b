"""A clip's evidence, arranged for asking questions of it."""

import random
from collections.abc import Collection, Sequence

from msgspec.structs import replace

from gift.runtime.hashing import seeded
from gift.runtime.text import quoted
from gift.schemas.cues import Cue, Move
from gift.schemas.labels import Absence, Emotion, FaceLabel, SoundEvent
from gift.schemas.types import MODALITIES, Claim, Evidence, Kind, Media, Modality, ModelInput, Span, Timed, Word
from gift.transforms.claims.lookup import claim_of, look_up
from gift.transforms.clip import ClipView
from gift.transforms.elements import Annotation, Ground, Perceived, Question
from gift.transforms.questions.acts import acts_in
from gift.transforms.questions.remarks import remarks_of
from gift.transforms.questions.staging import Staging
from gift.transforms.wording.acts import predicates
from gift.transforms.wording.references import References, has_several_voices, identity
from gift.transforms.wording.statements import listed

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
_SHARE_LOOKED = 0.7
_LAUGHTER = (SoundEvent.LAUGHTER, SoundEvent.AUDIENCE_LAUGHTER)

BRIEFEST_EXPRESSION = 0.5  # Seconds; a briefer one is not asked about.


class Facts:
    """What proposers are given. Users' own may rely on `people`, `dialogue`, `evidence` and `sight_reference`."""

    def __init__(
        self,
        clip_id: str,
        media: Media,
        span: Timed,
        perceived: Perceived,
        cuts: Sequence[float] = (),
        words: Sequence[Word] = (),
    ) -> None:
        self.clip_id, self.media, self.span, self.perceived = clip_id, media, span, perceived
        self.people, self.dialogue, self.evidence = perceived.people, perceived.turns, perceived.evidence
        self.words = words
        self.by_id = {item.id: item for item in perceived.evidence}
        self.references = References(perceived.people, perceived.evidence)
        self.staging = Staging(span, perceived, cuts)
        self.several_voices = has_several_voices(perceived.evidence)
        self.expressions = [item for item in self.of("face", Cue.EMOTION) if item.place or item.labelled_by == "corpus"]
        self.turns = self.of("voice", Cue.TURN)
        self.lines = [line for line in self.of("words", Cue.LINE) if _is_quotable(line.quote or "")]
        self.sounds = self.of("sound", Cue.EVENT)
        self.laughter = [sound for sound in self.sounds if sound.label in _LAUGHTER]
        self.all_remarks = remarks_of(self.of("words", Cue.LINE), words)
        # In crosstalk, words often go to the wrong person.
        self.remarks = [remark for remark in self.all_remarks if not self.staging.is_spoken_over(remark)]
        self.acts = acts_in(self.evidence, self.references)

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

    def looks(self, person: str | None, span: Timed) -> list[Evidence]:
        gazes = [item for item in self.of("face", Cue.GAZE) if item.label == FaceLabel.LOOKING_AT]
        return [look for look in gazes if person and look.person == person and look.overlap(span) > 0]

    def only_look(self, person: str | None, span: Timed) -> Evidence | None:
        """Whom the person faces through most of the span, unless they also face someone else in it."""
        looks = self.looks(person, span)
        if len({look.toward for look in looks}) != 1:
            return None
        longest = max(looks, key=span.overlap)
        return longest if longest.overlap(span) >= _SHARE_LOOKED * span.seconds else None

    def if_supported(self, claim: Claim) -> Claim | None:
        return claim if look_up(claim, self.perceived).verdict == "supported" else None

    def no_smile(self, person: str | None, span: Timed) -> Claim | None:
        """The claim, where the scene supports it."""
        smile = Claim(span.start, span.end, modality="face", cue=Cue.SMILE, label=FaceLabel.SMILING, person=person)
        return self.if_supported(replace(smile, is_denied=True))

    def no_speech(self, person: str | None, span: Timed) -> Claim | None:
        return self.if_supported(
            Claim(span.start, span.end, modality="voice", cue=Cue.TURN, person=person, is_denied=True)
        )

    def move(
        self,
        move: Move,
        span: Timed,
        person: str | None,
        *,
        toward: str | None = None,
        quote: str | None = None,
        label: str | None = None,
    ) -> Claim:
        return Claim(
            span.start, span.end, modality="voice", cue=move, label=label, person=person, toward=toward, quote=quote
        )

    def seen_saying(self, remark: Evidence) -> Ground:
        """For an answer that names the speaker, which takes the voice and the face as well as the words."""
        own = [item for item in self.evidence if item.person == remark.person and item.overlap(remark) > 0]
        tying = {item.cue: item.id for item in own if item.cue in (Cue.TURN, Cue.PRESENCE)}
        anywhere = [presence.id for presence in self.staging.presences.get(remark.person, [])[:1]]
        seen = [] if Cue.PRESENCE in tying else anywhere
        return Ground(claim_of(remark), [remark.id, *tying.values(), *seen])

    def sight_reference(self, person: str | None) -> str | None:
        """The words that pick the person out in the picture. None if the clip does not show them."""
        return next((presence.place for presence in self.staging.presences.get(person, []) if person), None)

    def quote(self, remark: Evidence) -> str:
        """To stand within a sentence."""
        return quoted((remark.quote or "").removesuffix("."))

    def is_marked(self, item: Evidence) -> bool:
        return item.label not in (Emotion.NEUTRAL, Emotion.CALM)

    def does(self, act: Evidence) -> str:
        return predicates(claim_of(act), self.references.of(act.toward))[0]

    def do(self, act: Evidence) -> str:
        return predicates(claim_of(act), self.references.of(act.toward), is_plural=True)[0]

    def they_do(self, acts: Sequence[Evidence]) -> str:
        return f"They {listed([self.do(act) for act in acts])}."

    def who(self, item: Evidence) -> str:
        return self.references.subject(item)

    def random(self, *about: object) -> random.Random:
        return seeded(self.clip_id, about)

    def question(
        self,
        kind: Kind,
        task: str,
        wordings: Sequence[str],
        cited: Sequence[Evidence | Claim | Ground],
        *,
        answer: str | None = None,
        label: str | None = None,
        twin_key: str | None = None,
        may_also_be: Collection[str] = (),
        target: Timed | None = None,
        modalities: list[ModelInput] | None = None,
        annotation: Annotation | None = None,
    ) -> Question:
        """The wording is drawn by the clip and the time alone, so that it can tell nothing of the answer."""
        grounds = [self.ground(item) for item in cited]
        evidence_ids = list(dict.fromkeys(name for ground in grounds for name in ground.evidence_ids))
        return Question(
            kind=kind,
            task=task,
            text=self.random(task, grounds[0].claim.start if grounds else 0).choice(wordings),
            modalities=modalities or self.inputs_for([self.by_id[name] for name in evidence_ids]),
            evidence_ids=evidence_ids,
            answer=answer,
            grounds=grounds,
            label=label,
            twin_key=twin_key,
            may_also_be=sorted(may_also_be),
            target=Span(target.start, target.end) if target else None,
            annotation=annotation,
        )

    def ground(self, cited: Evidence | Claim | Ground) -> Ground:
        if isinstance(cited, Evidence):
            return Ground(claim_of(cited), [cited.id])
        if isinstance(cited, Claim):
            return Ground(cited, list(dict.fromkeys(item.id for item in look_up(cited, self.perceived).evidence)))
        return cited

    def inputs_for(self, cited: Sequence[Evidence]) -> list[ModelInput]:
        inputs: set[ModelInput] = {"image" if self.media == "image" else _INPUTS[item.modality] for item in cited}
        if any(item.label == Absence.NO_SPEECH for item in cited):
            inputs.add("audio")
        return sorted(inputs, reverse=True)


def facts_of(clip: ClipView) -> Facts:
    ref, perceived = clip.ref, clip.perceived
    return Facts(ref.clip_id, ref.media, ref, perceived, clip.timeline.shots, perceived.words(clip.scene.transcript))


def _utterance(item: Evidence) -> tuple[float, float, str | None, str | None]:
    """All the evidence on one line has its times and its voice."""
    return item.start, item.end, item.person, item.speaker


def _is_quotable(text: str) -> bool:
    return _SHORTEST_QUOTE <= len(text) <= _LONGEST_QUOTE
