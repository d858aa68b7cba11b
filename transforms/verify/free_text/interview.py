"""Who of two people is the host, and who the guest, by how they talk."""

from gift.runtime.text import plain_words
from gift.schemas.types import Turn
from gift.transforms.elements import Perceived
from gift.transforms.wording.acts import is_question

HOSTS = ("host", "hostess", "interviewer", "presenter", "anchor", "reporter", "moderator")
GUESTS = ("guest", "interviewee")
_OF_ONESELF = {"i", "i'm", "i've", "i'd", "i'll", "my"}
_LEAST_LEAD_IN_WORDS = 2


def in_role(noun: str, scene: Perceived) -> str | None:
    talkers = list(dict.fromkeys(turn.person for turn in scene.turns if turn.person and turn.text))
    if noun not in (*HOSTS, *GUESTS) or len(talkers) != 2 or not (host := _host(talkers, scene)):
        return None
    return host if noun in HOSTS else next(person for person in talkers if person != host)


def _host(talkers: list[str], scene: Perceived) -> str | None:
    """The only one whose questions get longer answers; or else the one who opens, and says "I" less."""
    by_id = {turn.id: turn for turn in scene.turns}
    pairs = [(by_id[turn.replies_to], turn) for turn in scene.turns if turn.replies_to in by_id and turn.replies_to]
    if askers := {asked.person for asked, answer in pairs if _is_answered(asked, answer)}:
        return askers.pop() if len(askers) == 1 else None
    opener, other = (_words_of_oneself(person, scene) for person in talkers)
    return talkers[0] if other - opener >= _LEAST_LEAD_IN_WORDS else None


def _is_answered(asked: Turn, answer: Turn) -> bool:
    return is_question(asked.text) and answer.role == "turn" and answer.seconds > asked.seconds


def _words_of_oneself(person: str, scene: Perceived) -> int:
    return sum(word in _OF_ONESELF for turn in scene.turns if turn.person == person for word in plain_words(turn.text))
