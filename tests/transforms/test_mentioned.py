import pytest

from gift.schemas.types import Claim
from gift.transforms.verify.mentioned import is_out_of_order

STATED = [
    Claim(1.0, 2.0, modality="words", cue="line", quote="We leave at noon."),
    Claim(2.5, 3.0, modality="face", cue="nod", label="nodding"),
    Claim(4.0, 5.0, modality="words", cue="line", quote="Then after lunch it is."),
    Claim(0.0, 6.0, modality="face", cue="smile", label="smiling"),
]


@pytest.mark.parametrize(
    ("text", "is_wrong"),
    [
        ("A says “at noon”, and then B nods.", False),
        ("B nods after “at noon”.", False),
        ("A says “at noon”, and just after the nod adds “after lunch”.", False),
        ("B nods and then smiles.", False),
        ("B nods at “Then after lunch”.", False),
        ("B nods, and then A says “at noon”.", True),
        ("B nods before “at noon”.", True),
        ("A says “at noon” only after B nods.", True),
    ],
)
def test_a_sentence_is_held_to_the_order_of_its_steps(text, is_wrong):
    assert is_out_of_order(text, STATED) == is_wrong
