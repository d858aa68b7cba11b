"""What a speaker's face does during a remark. A reply is asked about through what it answers."""

from collections.abc import Iterator

from gift.schemas.cues import PROSODY_CUES, Cue
from gift.schemas.labels import Absence, AnswerLabel
from gift.schemas.types import Evidence
from gift.transforms.questions.exchanges import exchanges
from gift.transforms.questions.facts import Facts
from gift.transforms.questions.proposal import Proposal
from gift.transforms.questions.responses import distinct, label_of, not_ruled_out, saying

_SHARE_OF_THE_SHORTER = 0.7
_BRIEFEST_SECONDS = 0.3
_BEATS = (Cue.NOD, Cue.HEAD_SHAKE, Cue.BROWS)  # They only stress a word, unless they open a reply.


def propose(facts: Facts) -> Iterator[Proposal]:
    told: set[str] = set()
    replies = [(exchange.opening, exchange.remark) for exchange in exchanges(facts) if exchange.opening]
    for remark, answered in [*replies, *((remark, None) for remark in facts.remarks)]:
        own = [act for act in facts.acts if act.id not in told and _goes_with(act, remark)]
        acts = distinct([act for act in own if answered or act.cue not in _BEATS])
        if acts and remark.person:
            told.update(act.id for act in acts)
            yield _shown(facts, remark, remark.person, acts, answered)
        elif absent := facts.absence(Absence.NO_FACE):
            answer = "The speaker's face is not shown."
            yield Proposal(
                _wordings("the speaker", facts.quote(remark)), answer, [remark, *absent], AnswerLabel.NOT_SHOWN
            )


def _goes_with(act: Evidence, remark: Evidence) -> bool:
    needed = max(_BRIEFEST_SECONDS, _SHARE_OF_THE_SHORTER * min(act.seconds, remark.seconds))
    return act.person == remark.person and act.overlap(remark) >= needed


def _shown(facts: Facts, remark: Evidence, person: str, acts: list[Evidence], earlier: Evidence | None) -> Proposal:
    who, line = facts.who(acts[0]), facts.by_id[remark.id]
    voice = facts.about_line(line, "voice", Cue.EMOTION, *PROSODY_CUES)
    marked = [item for item in voice if facts.is_marked(item)][:1]
    grounds = [remark, *acts, *marked]
    wordings = _wordings(who, facts.quote(remark))
    if earlier:
        grounds.append(earlier)
        wordings = [
            f"When {saying(facts, earlier)}, in what manner does {who} answer?",
            f"How does {who} deliver their answer after {saying(facts, earlier)}?",
        ]
    may_also_be = not_ruled_out(facts, person, remark)
    answer = facts.they_do([*acts, *marked])
    return Proposal(
        wordings, answer, grounds, label_of(acts), has_twins=not marked, may_also_be=may_also_be, target=remark
    )


def _wordings(who: str, quote: str) -> list[str]:
    return [
        f"What does {who} do while saying {quote}?",
        f"In what manner does {who} deliver the words {quote}?",
    ]
