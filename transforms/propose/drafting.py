"""Turns what a model proposed into a question with its steps.

What was observed is worded by gift, from the claim that is looked up. So no sentence can say more than its claim.
"""

from collections.abc import Collection, Mapping

from msgspec.structs import replace

from gift.runtime.hashing import seeded
from gift.runtime.text import join_words, plain_words
from gift.schemas.cues import Cue
from gift.schemas.labels import Emotion, FaceLabel
from gift.schemas.types import Claim, Modality, Span, Step
from gift.transforms.elements import Ground, Question, Told
from gift.transforms.generate.narration import Narration, in_telling_order
from gift.transforms.propose.cast import Cast
from gift.transforms.propose.events import SAYS, event_name
from gift.transforms.propose.replies import Observation, Proposed, Sighting
from gift.transforms.questions.clip_twins import IN_ITS_CLIP
from gift.transforms.questions.facts import Facts
from gift.transforms.wording import terms
from gift.transforms.wording.acts import predicates
from gift.transforms.wording.statements import between, sentence

_INCOMPLETE = "the model left out its question, its answer or its inference"
_TIME_SLACK = 0.3  # Seconds.
# What the scene can rule out, although no event of the clip has that name.
_DENIABLE: dict[str, tuple[Modality, str, str | None]] = {
    SAYS: ("words", Cue.LINE, "said"),
    f"face: {FaceLabel.SMILING}": ("face", Cue.SMILE, FaceLabel.SMILING),
    f"face: {FaceLabel.LAUGHING}": ("face", Cue.LAUGH, FaceLabel.LAUGHING),
    **{f"face: {label}": ("face", Cue.EMOTION, label) for label in Emotion},
}


class Drafting:
    def __init__(self, facts: Facts, cast: Cast, events: Mapping[str, Ground], writer: str) -> None:
        self._facts, self._cast, self._events, self._writer = facts, cast, events, writer

    def question(
        self, proposed: Proposed, given: Question | None, confirmed: Collection[Sighting], doubt: str | None
    ) -> Question:
        steps = self._observed(proposed) + [self._sighted(seen, seen in confirmed) for seen in proposed.sightings]
        cited = list(dict.fromkeys(name for step in steps for name in step.evidence_ids))
        inferences = [self._cast.rendered(text) for text in proposed.inferences if plain_words(text)]
        claims = [claim for step in steps for claim in step.claims]
        steps += [Step(sentence(text), cited, "unverified", inferred=True) for text in inferences]
        answer = sentence(self._cast.rendered(proposed.answer)) if plain_words(proposed.answer) else None
        if given and given.annotation:
            answer = given.annotation.answer or answer
            labels = [name for name in given.evidence_ids if self._facts.by_id[name].cue == Cue.SARCASM]
            told = Told(self._writer, steps, None if answer else "the model gave no answer", doubt)
            return replace(given, answer=answer, evidence_ids=[*labels, *cited], grounds=[], told=told)
        is_whole = bool(answer and inferences and plain_words(proposed.question))
        return Question(
            kind="joint",
            task=proposed.topic,
            text=self._cast.rendered(proposed.question) or "(none)",
            modalities=self._facts.inputs_for(self._facts.evidence),
            evidence_ids=cited,
            answer=answer,
            target=Span(min(c.start for c in claims), max(c.end for c in claims)) if claims else None,
            twin_key=IN_ITS_CLIP if self._asks_who(proposed) else None,
            told=Told(self._writer, steps, None if is_whole else _INCOMPLETE, doubt),
        )

    def _asks_who(self, proposed: Proposed) -> bool:
        """If it names someone, a reader could rule them out."""
        return proposed.answer.rstrip(".") in self._cast.people and not self._cast.is_named_in(proposed.question)

    def _observed(self, proposed: Proposed) -> list[Step]:
        found = {observation: self._event_for(observation) for observation in proposed.observations}
        grounds = list({repr(ground): ground for ground in found.values() if ground}.values())
        draw = seeded(self._facts.clip_id, proposed.question)
        is_timed = self._facts.media != "image"
        narration = Narration(self._facts.by_id, self._facts.references, draw, is_timed=is_timed)
        unfounded = [self._as_stated(observation) for observation, ground in found.items() if ground is None]
        return narration.steps(in_telling_order(grounds)) + unfounded

    def _event_for(self, observation: Observation) -> Ground | None:
        """The one that it cites, or another that it describes rightly under a mistaken id."""
        cited_first = sorted(self._events, key=lambda name: name != observation.id)
        ground = next((self._events[name] for name in cited_first if self._is(observation, self._events[name])), None)
        if ground is None or ground.claim.cue != Cue.LINE:
            return ground
        line = self._facts.by_id[ground.evidence_ids[0]]
        part = self._part_of(ground.claim, observation.quote or "")
        tied = self._facts.seen_saying(line).evidence_ids if line.person else ground.evidence_ids
        return Ground(part, tied)

    def _is(self, observation: Observation, ground: Ground) -> bool:
        claim = ground.claim
        return (
            event_name(claim) == observation.event
            and self._cast.person(observation.person) in (None, claim.person)
            and (claim.cue == Cue.LINE or self._cast.person(observation.toward) in (None, claim.toward))
            and all(claim.holds(time, _TIME_SLACK) for time in (observation.start, observation.end))
            and (claim.cue != Cue.LINE or not observation.quote or terms.contains(claim.quote or "", observation.quote))
        )

    def _part_of(self, line: Claim, quote: str) -> Claim:
        """The words quoted, with their own times and as they were heard."""
        words = [word for word in self._facts.words if line.holds(word.start) and line.holds(word.end)]
        words = [word for word in words if word.person == line.person]
        wanted = plain_words(quote)
        for first in range(len(words) if wanted else 0):
            for last in range(first, min(len(words), first + len(wanted) + 1)):
                run = words[first : last + 1]
                text = join_words(word.text for word in run)
                if plain_words(text) == wanted and len(run) < len(words):
                    return replace(line, start=run[0].start, end=run[-1].end, quote=text)
        return line

    def _as_stated(self, observation: Observation) -> Step:
        """It matches no event, so it cites nothing. The verifier tells whether the scene contradicts it."""
        alike = [ground.claim for ground in self._events.values() if event_name(ground.claim) == observation.event]
        modality, cue, label = _DENIABLE.get(observation.event, ("scene", "unknown", None))
        if alike:
            modality, cue, label = alike[0].modality, alike[0].cue, alike[0].label
        claim = Claim(
            max(0.0, observation.start),
            max(0.0, observation.start, observation.end),
            modality=modality,
            cue=cue,
            label=label,
            person=self._cast.person(observation.person) or None,
            toward=self._cast.person(observation.toward) or None,
            quote=observation.quote if cue == Cue.LINE else None,
            is_denied=bool(alike) and alike[0].is_denied,
        )
        who = self._cast.reference(observation.person) if observation.person else "someone"
        other = self._cast.reference(observation.toward) if observation.toward else None
        deed = next(iter(predicates(claim, other)), f"shows ({observation.event})")
        return Step(sentence(f"{between(claim)}, {who} {deed}"), [], "unverified", inferred=False, claims=[claim])

    def _sighted(self, seen: Sighting, is_confirmed: bool) -> Step:
        start, action = max(0.0, seen.start), self._cast.rendered(seen.action).rstrip(".") or "is seen"
        person = self._cast.person(seen.person) or None
        claim = Claim(start, max(start, seen.end), modality="face", cue=Cue.SIGHTING, label=action, person=person)
        in_view = [item.id for item in self._facts.staging.presences.get(person, []) if item.overlap(claim) >= 0]
        text = sentence(f"{between(claim)}, {self._cast.reference(seen.person)} {action[:1].lower()}{action[1:]}")
        return Step(text, in_view, "unverified", False, [claim], seen_by=self._writer if is_confirmed else None)
