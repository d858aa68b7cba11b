"""Proposers of questions on people in relation, a file each. They say what happened, and never why."""

from collections.abc import Callable, Iterable

from gift.schemas.tasks import Task
from gift.transforms.questions.facts import Facts
from gift.transforms.questions.joint import (
    addressee,
    agreement,
    attention,
    change,
    contrast,
    cutaway,
    delivery,
    emphasis,
    hesitation,
    interruption,
    laugh_line,
    leading,
    left_out,
    listener,
    manner,
    next_move,
    order,
    questioner,
    reply,
    said_when,
    silence,
    smile_returned,
    sound_reaction,
    who_reacts,
)
from gift.transforms.questions.proposal import Proposal

Propose = Callable[[Facts], Iterable[Proposal]]
# Where several ask about one act, the earlier have it.
PROPOSERS: dict[str, Propose] = {
    Task.LISTENER: listener.propose,
    Task.SMILE_RETURNED: smile_returned.propose,
    Task.CONTRAST: contrast.propose,
    Task.INTERRUPTION: interruption.propose,
    Task.LAUGH_LINE: laugh_line.propose,
    Task.SOUND_REACTION: sound_reaction.propose,
    Task.AGREEMENT: agreement.propose,
    Task.NEXT_MOVE: next_move.propose,
    Task.DELIVERY: delivery.propose,
    Task.CHANGE: change.propose,
    Task.WHO_REACTS: who_reacts.propose,
    Task.SAID_WHEN: said_when.propose,
    Task.ORDER: order.propose,
    Task.REPLY: reply.propose,
    Task.HESITATION: hesitation.propose,
    Task.QUESTIONER: questioner.propose,
    Task.SILENCE: silence.propose,
    Task.CUTAWAY: cutaway.propose,
    Task.ADDRESSEE: addressee.propose,
    Task.ATTENTION: attention.propose,
    Task.LEFT_OUT: left_out.propose,
    Task.LEADING: leading.propose,
    Task.EMPHASIS: emphasis.propose,
    Task.MANNER: manner.propose,
}
