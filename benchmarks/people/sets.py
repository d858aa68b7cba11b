"""The scenes to tune on and those to report on. Each set is a function that gives (path, truth) pairs."""

from collections.abc import Callable

from benchmarks.people import conversations, sitcoms, traps
from benchmarks.people.truth import LABELS, Scene, labelled
from tests.shared_data import MEDIA

LONG = "long"
LONG_SECONDS = 600

TUNING_TALK = (
    "drama-reverse-shots",
    "film-group",
    "lecture-1",
    "lecture-2",
    "split-screen-interview",
    "stage-duo",
    "talk-show-small",
    "vertical-interview",
)
_TUNING_VIDEOS = ("address-two-people", "conversation-portrait", "debate", "home-two-people")


def _held_out_talk() -> list[Scene]:
    """Held out for the first measurement only: the faults that it showed were then mended on them."""
    return [labelled(video) for video in sorted((MEDIA / "talk").glob("*.mp4")) if video.stem not in TUNING_TALK]


def _held_out_lines() -> list[Scene]:
    """The 30 longest MUStARD lines of shows other than BBT, each from a different scene."""
    names = sorted(labels.stem for labels in (LABELS / "mustard").glob("*.json"))
    return [labelled(MEDIA / "mustard" / f"{name}.mp4") for name in names]


def _fresh() -> list[Scene]:
    """Model-labelled from frames and words, without gift's output, and chosen by rule before any was seen.

    The lines are `random.Random("fresh").sample(names, 30)`, of the sorted names of the 33 MUStARD lines that are not
    BBT's, are not in "lines", and last 2.5 s or more. Those of Friends also play in the long source.
    The videos are all ten `drama-*` that have no labels in `labels/videos`.
    """
    root = LABELS / "fresh"
    videos = [MEDIA / labels.parent.name / f"{labels.stem}.mp4" for labels in sorted(root.glob("*/*.json"))]
    return [labelled(video, root) for video in videos]


TUNING: dict[str, Callable[[], list[Scene]]] = {
    "talk": lambda: [labelled(MEDIA / "talk" / f"{name}.mp4") for name in TUNING_TALK],
    "videos": lambda: [labelled(MEDIA / "videos" / f"{name}.mp4") for name in _TUNING_VIDEOS],
    "composed": traps.tuning,
    "audio": conversations.composed,
    LONG: lambda: [sitcoms.mustard_show("BBT")],
}
HELD_OUT: dict[str, Callable[[], list[Scene]]] = {
    "talk": _held_out_talk,
    "lines": _held_out_lines,
    "fresh": _fresh,
    "meld": lambda: [sitcoms.meld_dialogue()],
    "composed": traps.held_out,
    "audio": conversations.recorded,
    LONG: lambda: [sitcoms.mustard_show("FRIENDS", LONG_SECONDS)],
}
