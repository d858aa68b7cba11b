"""Who holds the floor."""

from collections.abc import Iterator

from gift.schemas.cues import Move
from gift.transforms.claims.moves import talking_time
from gift.transforms.questions.facts import Facts
from gift.transforms.questions.proposal import Proposal
from gift.transforms.wording.statements import sentence

_QUESTION = "Of the people in view, who does most of the talking?"
_LEAST_TALK_SECONDS, _LEAST_RIVAL_SECONDS = 3, 1
_LEAST_LEAD = 1.3  # Over the next speaker, were all unsure speech theirs.


def propose(facts: Facts) -> Iterator[Proposal]:
    def seconds_of(person: str | None) -> float:
        return talking_time(facts.perceived, person, facts.span)

    people = sorted(filter(facts.sight_reference, facts.staging.presences), key=seconds_of, reverse=True)
    if len(people) < 2 or seconds_of(people[0]) < _LEAST_TALK_SECONDS or seconds_of(people[1]) < _LEAST_RIVAL_SECONDS:
        return
    if seconds_of(people[0]) < _LEAST_LEAD * (seconds_of(people[1]) + seconds_of(None)):
        return
    talkers = [person for person in people[:3] if round(seconds_of(person))]
    grounds = [
        facts.move(Move.TALKING_TIME, facts.span, person, label=str(round(seconds_of(person)))) for person in talkers
    ]
    silences = [facts.no_speech(person, facts.span) for person in people[:3] if person not in talkers]
    who = facts.sight_reference(people[0]) or ""
    # Twins swap answers, so each one's answer must pick someone out in all the others.
    key = " | ".join([_QUESTION, *sorted(facts.sight_reference(person) or "" for person in people)])
    yield Proposal(_QUESTION, sentence(who), [*grounds, *filter(None, silences)], who, asked_elsewhere=key)
