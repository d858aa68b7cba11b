"""A mistyped cue, label or task is an error, and never a match with nothing."""

import ast
import json
from pathlib import Path

import pytest

from gift import transforms
from gift.schemas.cues import Cue
from gift.schemas.labels import Emotion, Sentiment, SoundEvent, VoiceLabel
from gift.schemas.tasks import Task
from gift.schemas.types import Evidence, Span
from gift.transforms.elements import Perceived
from gift.transforms.questions.facts import Facts
from gift.transforms.wording.terms import EVENTS

TRANSFORMS = Path(transforms.__file__).parent
HAPPY = Evidence(0, 2, id="e", modality="face", cue="emotion", label="happy", place="the person on screen", origin="t")
FACTS = Facts("clip", "video", Span(0, 2), Perceived([HAPPY]))


def test_plain_text_in_stored_evidence_matches_its_name():
    assert FACTS.of("face", Cue.EMOTION) == [HAPPY]
    assert FACTS.question("traits", Task.FACE, ["How?"], [HAPPY]).task == "face"


@pytest.mark.parametrize(
    ("typo", "ask"),
    [
        ("emotions", lambda typo: FACTS.of("face", typo)),
        ("faces", lambda typo: FACTS.of(typo, Cue.EMOTION)),
        ("keyword", lambda typo: FACTS.during(HAPPY, "words", typo)),
        ("no faces", FACTS.absence),
    ],
)
def test_a_typo_is_an_error(typo, ask):
    with pytest.raises(ValueError, match=typo):
        ask(typo)


def spelled_out(source):
    """Lines that compare a cue, a label or a task with bare text, or set one to it."""
    fields = ("cue", "label", "task")

    def is_text(node):
        if isinstance(node, ast.Tuple | ast.List | ast.Set):
            return any(map(is_text, node.elts))
        return isinstance(node, ast.Constant) and isinstance(node.value, str)

    for node in ast.walk(ast.parse(source)):
        compares = isinstance(node, ast.Compare) and getattr(node.left, "attr", None) in fields
        sets = isinstance(node, ast.keyword) and node.arg in fields
        if (compares and is_text(node.comparators[0])) or (sets and is_text(node.value)):
            yield node.lineno


def test_the_stages_spell_out_no_cue_label_or_task():
    """The stored fields are open text, so a type checker cannot see a typo in these places."""
    assert list(spelled_out('e.cue == "emotions"\ne.task in ("a", "b")\nf(label="x")\ne.cue == Cue.LINE')) == [1, 2, 3]
    rooms = ("perceive", "questions", "claims", "wording", "score", "generate", "verify")
    paths = [path for room in rooms for path in (TRANSFORMS / room).rglob("*.py")]
    assert paths and not [f"{path}:{line}" for path in paths for line in spelled_out(path.read_text("utf-8"))]


def test_the_built_in_heads_give_known_labels():
    cards = [json.loads(path.read_text()) for path in TRANSFORMS.glob("perceive/heads/*/head.json")]
    assert len(cards) >= 4
    assert {label for card in cards for label in card["labels"]} <= {*Emotion, *Sentiment, *VoiceLabel}


def test_every_sound_event_can_be_recognised():
    assert set(EVENTS) == set(SoundEvent)
