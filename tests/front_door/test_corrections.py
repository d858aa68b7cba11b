"""Corrections to a scene, from the request that the page makes to the records that a build then writes."""

import json

import msgspec
import pytest
from msgspec.structs import replace

from gift import Dataset, export, forget
from gift.integrity import find_faults
from gift.review.corrected import CorrectedDataset
from gift.review.routes import Routes
from gift.review.standing import Standing
from gift.transforms.corrections.anchors import track_mark
from tests.front_door.small_corpus import decide
from tests.front_door.test_decisions import renumbered
from tests.synthetic import scene
from tests.synthetic.datasets import synthetic_dataset

LEFT, RIGHT, NARRATOR = "person 1", "person 2", "person 3"


class Desk:
    """One made-up conversation, in which all three speak."""

    def __init__(self, out):
        self.out = out
        self.build()

    def build(self):
        self.dataset = Dataset(synthetic_dataset(self.out, 1))
        assert not list(find_faults(self.dataset))
        (self.clip,) = self.dataset.clips()
        self.records = {record.id: record for record in self.dataset.records()}
        self.text = " ".join(f"{record.instruction} {record.response}" for record in self.records.values())

    def post(self, path, **fields):
        """Each request is to a server that has just started."""
        return Routes(self.out, "tester").post(path, msgspec.json.encode(fields))

    def correct(self, action, **fields):
        return self.post("/api/corrections", clip_id=self.clip.clip_id, action=action, **fields)

    def apply(self, action, **fields):
        """Every record that it was said to touch is rewritten or withdrawn."""
        before = self.records
        touches = self.correct(action, **fields)["touches"]
        outdated = CorrectedDataset(self.dataset).outdated_records()
        self.build()
        assert 0 < touches <= len(outdated) and [own.action for own in self.clip.corrections][-1] == action
        assert not [name for name in outdated if not before[name].options and self.records.get(name) == before[name]]

    def items(self, cue, **fields):
        own = [item for item in self.clip.evidence if item.cue == cue]
        return [item for item in own if all(getattr(item, name) == value for name, value in fields.items())]

    def person(self, name):
        return next((person for person in self.clip.people if person.id == name), None)


@pytest.fixture
def desk(tmp_path):
    return Desk(tmp_path / "dataset")


def test_a_turn_goes_to_another_speaker_with_its_words_and_evidence(desk):
    turn = desk.clip.turns[1]
    desk.apply("speaker", item=turn.id, person=RIGHT)
    moved, following = desk.clip.turns[1:3]
    assert (moved.person, moved.speaker, moved.replies_to) == (RIGHT, following.speaker, "turn 1") and moved.corrections
    assert following.replies_to is None
    assert {word.person for word in desk.clip.words if turn.overlap(word) > 0} == {RIGHT}
    (line,) = desk.items("line", quote=turn.text)
    assert (line.person, line.place) == (RIGHT, desk.person(RIGHT).sight_reference)
    claims = [claim for record in desk.records.values() for step in record.steps for claim in step.claims]
    assert {claim.person for claim in claims if claim.quote and claim.quote[:10] == turn.text[:10]} == {RIGHT}
    assert all(record.provenance.corrections for record in desk.records.values() if line.id in record.evidence_ids)


def test_mended_words_reach_the_subtitles_and_the_quotes(desk):
    turn, kept = desk.clip.turns[1], [word for word in desk.clip.words if desk.clip.turns[1].overlap(word) > 0][-1]
    said = f"Well {{x}} <b>nobody</b> {kept.text}"
    desk.apply("words", item=turn.id, text=said)
    words = [word for word in desk.clip.words if turn.overlap(word) > 0]
    assert desk.clip.turns[1].text == " ".join(word.text for word in words) == said and words[-1] == kept
    assert desk.items("line", quote=said, labelled_by="reviewer") and said[:-1] in desk.text
    assert turn.text[:-1] not in desk.text and not [own for own in desk.dataset.rejected() if own.reason == "quotes"]


def test_one_of_two_like_lines_is_mended_alone(desk):
    for text in ("Let me speak. Let me speak.", "Let me speak. Let me sleep."):
        desk.correct("words", item="turn 2", text=text)
        desk.build()
        assert " ".join(line.quote for line in desk.items("line", labelled_by="reviewer")) == text


def test_a_voice_is_merged_with_a_face(desk):
    desk.apply("merge", person=RIGHT, other=NARRATOR)
    assert desk.person(NARRATOR) is None and desk.person(RIGHT).in_view
    assert len({(turn.person, turn.speaker) for turn in desk.clip.turns[2:]}) == 1


def test_a_split_takes_its_tracks_evidence_and_a_merge_gives_it_back(desk):
    before = desk.items("emotion", modality="face", person=RIGHT)
    close_up = track_mark([track for track in desk.clip.tracks if track.person == RIGHT][-1])
    desk.correct("split", person=RIGHT, tracks=[close_up])
    desk.build()
    (moved,) = desk.items("emotion", modality="face", person="person 4")
    assert (moved.start, moved.label) == (before[-1].start, before[-1].label)
    assert moved.place == desk.person("person 4").sight_reference not in (None, desk.person(RIGHT).sight_reference)
    desk.correct("merge", person=RIGHT, other="person 4")
    desk.build()
    assert len(desk.items("emotion", modality="face", person=RIGHT)) == len(before) and not desk.person("person 4")


def test_what_is_no_person_loses_its_face_and_keeps_no_words(desk):
    reference = desk.person(RIGHT).sight_reference
    desk.apply("not a person", person=RIGHT)
    assert not desk.person(RIGHT) and reference not in desk.text.lower()
    assert desk.clip.turns[2].person is None and desk.clip.turns[2].text


def test_a_reference_is_reworded_in_every_record_and_outlives_other_corrections(desk):
    old, new = desk.person(RIGHT).sight_reference, "the guest in the {green} scarf"
    desk.apply("reword", person=RIGHT, text=new)
    assert new in desk.text and old not in desk.text.lower()
    desk.apply("speaker", item="turn 2", person=RIGHT)
    assert desk.person(RIGHT).reference == new


def test_evidence_is_relabelled_retimed_and_removed(desk):
    face = next(record for record in desk.records.values() if record.task == "face" and record.label != "sad")
    desk.apply("relabel", item=face.evidence_ids[0], text="sad")
    (item,) = desk.items("emotion", labelled_by="reviewer")
    (told,) = [own for own in desk.records.values() if own.task == "face" and own.evidence_ids[0] == item.id]
    assert (told.label, told.provenance.labelled_by, item.confidence) == ("sad", "reviewer", None)
    desk.apply("retime", item=item.id, span={"start": item.start + 0.5, "end": item.end})
    (item,) = desk.items("emotion", labelled_by="reviewer", start=item.start + 0.5)
    desk.apply("remove", item=item.id)
    assert not desk.items("emotion", labelled_by="reviewer")


@pytest.mark.parametrize(
    ("action", "fields", "why"),
    [
        ("merge", {"person": LEFT, "other": RIGHT}, "in view at the same time"),
        ("split", {"person": LEFT, "tracks": []}, "Tick the pictures"),
        ("speaker", {"item": "turn 1", "person": LEFT}, "changes nothing"),
        ("reword", {"person": LEFT, "text": " "}, "Give up to"),
        ("not a person", {"person": "person 9"}, "seen or heard"),
    ],
)
def test_a_correction_that_cannot_be_is_refused_with_its_reason(desk, action, fields, why):
    with pytest.raises(ValueError, match=why):
        desk.correct(action, **fields)
    assert not (desk.out / "corrections.jsonl").exists()


def test_a_correction_is_taken_back_after_a_restart_and_all_is_as_it_was(desk):
    checksum = desk.dataset.manifest.checksum
    desk.apply("speaker", item="turn 2", person=RIGHT)
    assert desk.post("/api/corrections/take-back", id=desk.clip.corrections[0].id)["waiting"] == 1
    assert CorrectedDataset(desk.dataset).outdated_records()
    desk.build()
    assert desk.dataset.manifest.checksum == checksum


def test_corrections_outlive_a_rebuild_that_renumbers_people(desk, monkeypatch):
    desk.correct("reword", person=RIGHT, text="the guest")
    desk.correct("speaker", item="turn 2", person=RIGHT)
    as_perceived = scene.perceived

    def anew(*given):
        own = renumbered(as_perceived(*given))
        tracks = [replace(track, person=f"p{9 - int(track.person[-1])}") for track in own.tracks]
        return replace(own, tracks=tracks, turns=[replace(t, person=f"p{9 - int(t.person[-1])}") for t in own.turns])

    monkeypatch.setattr(scene, "perceived", anew)
    (clip,) = Dataset(synthetic_dataset(desk.out, 1)).clips()
    assert clip.turns[1].person == "p7" and {person.id: person.reference for person in clip.people}["p7"] == "the guest"


@pytest.mark.parametrize(("verdict", "text"), [("accepted", {}), ("edited", {"response": "My own words."})])
def test_an_approved_record_that_has_changed_comes_back_for_review(desk, verdict, text):
    reference = desk.person(RIGHT).sight_reference
    faces = [record for record in desk.records.values() if record.task == "face" and not record.options]
    touched, untouched = (next(r for r in faces if (reference in r.instruction) == has) for has in (True, False))
    for record in (touched, untouched):
        decide(desk.out, record, verdict, **text)
    desk.apply("reword", person=RIGHT, text="the guest")
    (changed,) = Standing(desk.dataset).changed
    assert desk.records[changed].review is None and desk.records[untouched.id].review.verdict == verdict
    shown = Routes(desk.out, "tester").get(f"/api/records/{changed}", {})
    assert shown["approved_as"].endswith(text.get("response", touched.response))
    listed = Routes(desk.out, "tester").get("/api/records", {"status": "changed"})["records"]
    assert [row["id"] for row in listed] == [changed] and "the guest" in listed[0]["instruction"]


def test_an_export_leaves_out_what_a_waiting_correction_touches(desk, tmp_path):
    desk.correct("not a person", person=RIGHT)
    assert 0 < export(desk.out, "jsonl", tmp_path / "export", media=False) < len(desk.records)
    rows = [json.loads(line) for path in tmp_path.glob("export/*.jsonl") for line in path.read_text().splitlines()]
    assert not [row for row in rows if desk.person(RIGHT).sight_reference in (row["prompt"] + row["reply"]).lower()]
    assert "a correction touches them" in (tmp_path / "export/README.md").read_text()


def test_forgetting_a_source_removes_its_corrections(desk):
    desk.correct("words", item="turn 1", text="A secret.")
    forget(desk.out, desk.clip.source_id)
    assert not (desk.out / "corrections.jsonl").read_text()


def test_the_least_sure_come_first(tmp_path, monkeypatch):
    as_perceived = scene.perceived

    def unsure(number, *given):
        own = as_perceived(number, *given)
        tracks = [replace(own.tracks[0], link_confidence=[0.9, 0.3, 0.99][number]), *own.tracks[1:]]
        return replace(
            own, tracks=tracks, turns=[replace(turn, confidence=0.85) for turn in own.turns[:1]] + own.turns[1:]
        )

    monkeypatch.setattr(scene, "perceived", unsure)
    synthetic_dataset(tmp_path, 3)
    routes = Routes(tmp_path, "tester")
    first = routes.get("/api/clips", {})["clips"][0]
    doubts = routes.get(f"/api/clips/{first['id']}", {})["doubts"]
    assert first["name"] == "clip-1.mp4" and [(own["confidence"], own["turn"]) for own in doubts] == [
        (0.3, None),
        (0.85, "turn 1"),
    ]
