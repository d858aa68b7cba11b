"""How records refer to linked people, and how the verifier and the scorer follow those references."""

import re

import numpy as np
import pytest
from msgspec.structs import replace

from gift import Dataset
from gift.schemas.types import Evidence, Person, Provenance, Record, Span
from gift.transforms.elements import Perceived
from gift.transforms.generate.writer import free_steps
from gift.transforms.score.relevance import ClipContent, fuse
from gift.transforms.score.selection import select_frames
from gift.transforms.verify.case import Case
from gift.transforms.verify.checks import verify_record
from gift.transforms.wording.references import References

TIMED, BY_LINE = "the person on the left at 9.5 s", "the person who says “I am so sad”"
RED, FIRST, NARRATOR = "the person in the red top", "the person who speaks first", "the person who says “Long ago”"
BOXED = "the person 40% across and 20% down the picture"
PEOPLE = [
    Person("person 1", BY_LINE, FIRST, True, TIMED),
    Person("person 2", RED, None, True, RED),
    Person("person 3", NARRATOR, NARRATOR),
]


def face(start, end, label, person, place):
    return Evidence(start, end, modality="face", cue="emotion", label=label, person=person, place=place, origin="t")


def line(start, end, quote, person, place=None):
    voice = {"person": person, "place": place, "speaker": "speaker 2"}
    return Evidence(start, end, modality="words", cue="line", label="said", quote=quote, origin="t", **voice)


EVIDENCE = {
    "happy": face(1, 3, "happy", "person 1", TIMED),
    "angry": face(1, 8, "angry", "person 2", RED),
    "boxed": replace(face(0, 10, "fearful", None, BOXED), labelled_by="corpus"),
    "won": line(1, 2, "I won.", "person 1", TIMED),
    "told": line(4, 5, "Long ago, it rained.", "person 3"),
    "unsure": line(6, 7, "Ask the person on the right.", None),
}
TONE = replace(EVIDENCE["told"], modality="voice", cue="emotion", label="sad", quote=None)


@pytest.mark.parametrize(
    ("item", "inputs", "who"),
    [
        (EVIDENCE["happy"], ["video"], TIMED),
        (EVIDENCE["won"], ["video", "text"], TIMED),
        (EVIDENCE["won"], ["text", "audio"], FIRST),
        (TONE, ["audio"], NARRATOR),
        (EVIDENCE["told"], ["video", "text"], "someone"),
        (EVIDENCE["unsure"], ["video", "text"], "someone"),
        (replace(EVIDENCE["happy"], person="person 3", place=None), ["video"], "someone"),
    ],
)
def test_a_reference_suits_the_records_inputs(item, inputs, who):
    assert References(PEOPLE, EVIDENCE.values(), inputs).subject(item) == who


def test_a_lone_voice_is_the_speaker_even_if_it_is_nobodys():
    assert References([], [EVIDENCE["unsure"]]).subject(EVIDENCE["unsure"]) == "the speaker"


def verdict(response, instruction="What happens?", cited=tuple(EVIDENCE), **fields):
    common = {"kind": "joint", "task": "listener", "modalities": ["video", "text"], "evidence_ids": list(cited)}
    known = {"id": "r", "split": "train", "clip_id": "c", "provenance": Provenance("test", [])}
    record = Record(instruction=instruction, response=response, steps=free_steps(response), **known, **common | fields)
    transcript = " ".join(item.quote or "" for item in EVIDENCE.values())
    scene = Perceived([replace(item, id=name) for name, item in EVIDENCE.items()], people=PEOPLE)
    verified = verify_record(Case(record, Span(0, 10), scene, transcript, []), never_entailed, 0.5)
    return getattr(verified, "reason", None)


def never_entailed(premises, hypotheses):
    return np.zeros((len(premises), 2))


@pytest.mark.parametrize(
    ("response", "reason"),
    [
        (f"From 1.0 s to 3.0 s, {TIMED} looks happy.", None),
        (f"From 1.0 s to 3.0 s, {BY_LINE} looks happy.", None),
        ('The person who says "I am so sad" looks happy.', None),
        (f"{FIRST} says “I won.”", None),
        ("Someone says “Ask the person on the right.”", None),
        (f"From 5.0 s to 8.0 s, {TIMED} looks happy.", "entailment"),
        (f"{BY_LINE} looks angry.", "entailment"),
        (f"{BOXED} looks happy.", "entailment"),
        (f"{NARRATOR} looks happy.", "entailment"),
        (f"{RED} says “I won.”", "claims"),
        (f"{RED} says “Ask the person on the right.”", "entailment"),
        ("The person on the left looks happy.", "people"),
        ("The person in the blue top looks angry.", "people"),
        ("The person on screen looks angry.", "people"),
        ("The second person from the left looks angry.", "people"),
        ("Speaker 2 says “I won.”", "people"),
        ("Person 1 looks happy.", "people"),
    ],
)
def test_a_reference_is_an_opaque_name(response, reason):
    assert verdict(response) == reason


def test_a_reference_must_be_to_someone_cited_and_work_with_the_inputs():
    face_only = {"cited": ["happy"], "kind": "traits", "modalities": ["video"]}
    assert verdict(f"{TIMED} looks happy.", **face_only) is None
    assert verdict(f"{RED} is in view.", **face_only) == "people"
    assert verdict("The person who speaks first looks happy.", **face_only) == "people"


def test_a_reference_that_quotes_the_answer_gives_it_away():
    answer = "“Long ago, it rained.”"
    assert verdict(f"{NARRATOR} says {answer}", f"What is heard from {NARRATOR}?", answer=answer) == "giveaway"


def test_frames_follow_the_person_and_not_what_their_reference_says():
    times = np.arange(32.0)
    evidence = [face(0, 8, "happy", "person 2", RED), face(20, 28, "happy", "person 1", TIMED)]
    clip = ClipContent(times, np.zeros((32, 4)), [], evidence, PEOPLE)

    def chosen(who):
        return select_frames(fuse(clip, f"When is {who} happy?", np.zeros(32), np.zeros(0)), times, 8)

    assert all(20 <= at <= 28 for at in chosen(BY_LINE))
    assert [at for at in chosen(TIMED) if not 20 <= at <= 28] == [9]  # The frame that the reference needs.


def test_no_record_uses_an_id_or_a_reference_that_its_inputs_cannot_resolve(synthetic):
    dataset = Dataset(synthetic)
    people = {clip.clip_id: clip.people for clip in dataset.clips()}
    used = set()
    for record in dataset.records():
        text = f"{record.instruction} {record.response}".lower()
        assert not re.search(r"(person|speaker) \d|on screen", text)
        assert "person who says" not in record.instruction
        for person in people[record.clip_id]:
            for name in ("sight_reference", "voice_reference"):
                if (reference := getattr(person, name)) and reference != "the speaker" and reference.lower() in text:
                    used.add((name, tuple(record.modalities)))
    assert {("sight_reference", ("video",)), ("voice_reference", ("audio",))} <= used
    assert not {("sight_reference", ("audio",)), ("voice_reference", ("video",))} & used


def test_each_of_a_twins_options_is_someone_in_its_own_clip(synthetic):
    dataset = Dataset(synthetic)
    twins = [record for record in dataset.records("joint") if record.task == "leading" and record.options]
    assert twins
    for record in twins:
        references = {person.sight_reference for person in dataset.clip(record.clip_id).people}
        assert {option.lower().rstrip(".") for option in record.options} <= references
