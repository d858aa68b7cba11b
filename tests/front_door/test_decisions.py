"""People's decisions, through rebuilds that change their records, and where no build can run."""

import json
from collections import defaultdict

import pytest
from msgspec.structs import replace

from gift import Dataset, export
from gift.building.applying_reviews import apply_reviews
from gift.integrity import find_faults
from gift.review.ledger import Ledger
from gift.review.standing import Standing
from gift.schemas.ids import choice_form_id, clip_id_of, source_of
from gift.schemas.reviews import Decision, Subject
from gift.schemas.types import Evidence, Provenance, Record, Span
from gift.transforms.decisions.likeness import subject_of
from gift.transforms.decisions.placing import place, with_lookalikes
from gift.transforms.perceive.merge import merge_evidence
from tests.front_door.small_corpus import decide, without_twins
from tests.synthetic import scene
from tests.synthetic.datasets import synthetic_dataset


def rebuild(out):
    synthetic_dataset(out, 40)


def apply_alone(out):
    apply_reviews(str(out), "this is a test", lambda: None)


both_ways = pytest.mark.parametrize("apply", [rebuild, apply_alone])


def by_id(out):
    return {record.id: record for record in Dataset(out).records()}


def twin_groups(records):
    groups = defaultdict(list)
    for record in records:
        if record.options:
            groups[record.twin_group].append(record)
    return groups


def assert_every_option_is_right_once(records):
    for twins in twin_groups(records).values():
        assert sorted(twin.options[twin.answer_index] for twin in twins) == sorted(twins[0].options)


@both_ways
def test_rejecting_a_multiple_choice_record_withdraws_its_open_form_and_mends_its_group(own_copy, apply):
    before = by_id(own_copy)
    groups = sorted(twin_groups(before.values()).values(), key=len)
    chosen = [groups[0][0], groups[-1][0]]
    assert (len(groups[0]), len(groups[-1])) == (2, 4)
    open_ids = {name for name in before if choice_form_id(name) in {record.id for record in chosen}}
    for record in chosen:
        decide(own_copy, record, "rejected")
    apply(own_copy)
    after = by_id(own_copy)
    assert len(open_ids) == 2 and not (open_ids | {record.id for record in chosen}) & set(after)
    assert_every_option_is_right_once(after.values())
    standing = Standing(Dataset(own_copy))
    assert standing.counts() == {"applied": 2, "followed": 0, "unplaced": 0} and not standing.pending
    assert not list(find_faults(Dataset(own_copy)))

    shown = Ledger(own_copy, standing.homes).decisions
    assert {name: decision.verdict for name, decision in shown.items()} == dict.fromkeys(open_ids, "rejected")
    for name in open_ids:
        decide(own_copy, before[name], "cleared")
    apply(own_copy)
    assert open_ids <= set(by_id(own_copy))


@both_ways
def test_an_edit_can_be_taken_back_whole(own_copy, apply):
    record = without_twins(Dataset(own_copy))[0]
    decide(own_copy, record, "edited", response="Otherwise.")
    apply(own_copy)
    assert (by_id(own_copy)[record.id].response, by_id(own_copy)[record.id].label) == ("Otherwise.", None)
    decide(own_copy, record, "cleared")
    apply(own_copy)
    assert by_id(own_copy)[record.id] == record


def test_an_export_applies_decisions_that_the_shards_do_not_show(own_copy, tmp_path):
    records = list(by_id(own_copy).values())
    dropped, edited = next(record for record in records if record.options), records[0]
    decide(own_copy, dropped, "rejected")
    decide(own_copy, edited, "edited", response="Otherwise.")
    checksum = Dataset(own_copy).manifest.checksum
    export(own_copy, "jsonl", tmp_path / "export", media=False)
    assert Dataset(own_copy).manifest.checksum == checksum
    rows = [json.loads(line) for path in tmp_path.glob("export/*.jsonl") for line in path.read_text().splitlines()]
    apply_alone(own_copy)
    exported = {row["id"]: (row["response"], row["options"]) for row in rows}
    assert exported == {name: (record.response, record.options) for name, record in by_id(own_copy).items()}
    assert dropped.id not in exported and exported[edited.id][0] == "Otherwise."


def test_a_dataset_that_came_without_its_log_keeps_its_rejections(own_copy):
    first, second = [record for record in Dataset(own_copy).records("traits") if not record.options][:2]
    assert first.clip_id == second.clip_id
    decide(own_copy, first, "rejected")
    apply_alone(own_copy)
    (own_copy / "reviews.jsonl").unlink()
    decide(own_copy, second, "rejected")
    apply_alone(own_copy)
    assert not {first.id, second.id} & set(by_id(own_copy))


def renumbered(perceived):
    """What linking people anew does: other ids and other words for the same faces, with their times a frame off."""

    def new_id(person):
        return person and f"p{9 - int(person[-1])}"

    def reworded(reference):
        return reference and reference.replace("red top", "scarf").replace("63.0", "64.5")

    evidence = []
    for item in perceived.evidence:
        start = item.start + 0.08 if item.modality == "face" else item.start
        evidence.append(replace(item, start=start, person=new_id(item.person), place=reworded(item.place)))
    people = [
        replace(p, id=new_id(p.id), reference=reworded(p.reference), sight_reference=reworded(p.sight_reference))
        for p in perceived.people
    ]
    return replace(perceived, evidence=merge_evidence(evidence, [], scene.SPAN), people=people)


@pytest.mark.parametrize("has_subjects", [True, False], ids=["format 2", "format 1"])
def test_decisions_follow_a_renumbering_of_people(tmp_path, monkeypatch, has_subjects):
    def about(out):
        """By id: the task, and where and what its first two pieces of evidence are."""
        dataset = Dataset(out)
        evidence = {clip.clip_id: {item.id: item for item in clip.evidence} for clip in dataset.clips()}
        found = {}
        for record in (*dataset.records(), *dataset.rejected()):
            cited = [evidence[record.clip_id][name] for name in record.evidence_ids]
            found[record.id] = record.clip_id, record.task, frozenset((i.cue, i.end, tuple(i.box)) for i in cited)
        return found

    synthetic_dataset(tmp_path, 4)
    old = about(tmp_path)
    judged = [record for record in Dataset(tmp_path).records() if not record.options][::2]
    verdicts = {record.id: ("rejected", "accepted", "edited")[at % 3] for at, record in enumerate(judged)}
    for record in judged:
        text = {"response": "Otherwise."} if verdicts[record.id] == "edited" else {}
        if has_subjects:
            decide(tmp_path, record, verdicts[record.id], **text)
        else:
            fields = {"record_id": record.id, "source_id": source_of(record.clip_id), "verdict": verdicts[record.id]}
            Ledger(tmp_path).decide(format_version=1, **fields, **text)

    as_perceived = scene.perceived
    monkeypatch.setattr(scene, "perceived", lambda *given: renumbered(as_perceived(*given)))
    synthetic_dataset(tmp_path, 4)
    new, dataset = about(tmp_path), Dataset(tmp_path)
    applied = {new[r.id]: r.review.verdict for r in (*dataset.records(), *dataset.rejected()) if r.review}
    assert applied == {old[name]: verdict for name, verdict in verdicts.items() if old[name] in new.values()}
    counts = Standing(dataset).counts()
    assert counts["followed"] > 15 and counts["unplaced"] == len(verdicts) - len(applied)


def question(text, answer="At noon.", start=0.0, writer="composer@1"):
    fields = {"kind": "joint", "task": "imported", "is_imported": True, "label": None, "evidence": []}
    return Subject(start, start + 5, instruction=text, response=answer, answer=answer, writer=writer, **fields)


def heir(verdict, before, after):
    """Which record of `after` gets a decision on the first of `before`."""
    subject = with_lookalikes(0, dict(enumerate(before)))
    decision = Decision(record_id="old", source_id="s", verdict=verdict, time="", subject=subject)
    subjects = {str(at): new for at, new in enumerate(after)}
    return [int(name) for name, own in place([decision], list(subjects), lambda: subjects).items() if own.decisions]


def test_a_decision_does_not_pass_to_a_neighbour_or_to_another_moment():
    she, he = question("When does she leave?"), question("When does he leave?")
    assert heir("rejected", [she, he], [replace(he, start=0.1), replace(she, start=0.1)]) == [1]
    assert heir("rejected", [she, he], [replace(he, start=0.1)]) == []
    assert heir("rejected", [she], [question("When does she leave?", start=20)]) == []
    assert heir("rejected", [she], [question("When does he leave?", "Much later on.")]) == []


def test_an_acceptance_does_not_cover_another_answer_but_a_rejection_does():
    old = question("When does she leave?")
    for new in (question("When does she leave?", "After dark."), replace(old, writer="endpoint:any")):
        assert (heir("accepted", [old], [new]), heir("rejected", [old], [new])) == ([], [0])


def made(task, label, *cited, span=(0, 12)):
    """The subject of a record that gift made from this evidence."""
    evidence = {str(at): item for at, item in enumerate(cited)}
    texts = {"id": "r", "instruction": "Who?", "response": "Them.", "label": label, "evidence_ids": list(evidence)}
    fields = {"kind": "joint", "split": "train", "modalities": ["video"], "provenance": Provenance("composer@1", [])}
    return subject_of(Record(task=task, clip_id=clip_id_of("s", Span(*span)), **texts, **fields), evidence)


def in_view(left, place):
    box = [left, 0.2, left + 0.3, 0.7]
    return Evidence(0, 12, modality="face", cue="presence", label="visible", box=box, place=place, origin="t")


def said(start, end, quote=None):
    modality, cue = ("words", "line") if quote else ("voice", "turn")
    return Evidence(start, end, modality=modality, cue=cue, label="said", quote=quote, origin="t")


def test_an_accepted_person_is_known_by_their_face_whatever_they_are_now_called():
    left, red, blue = "the person on the left", "the person in the red top", "the person in the blue top"
    old = made("leading", left, said(0, 4), in_view(0.6, "the person on the right"), in_view(0.1, left))
    faces = in_view(0.1, red), in_view(0.6, blue)
    assert heir("accepted", [old], [made("leading", red, said(7, 9), *faces)]) == [0]
    assert heir("accepted", [old], [made("leading", blue, said(7, 9), *faces)]) == []
    assert heir("rejected", [old], [made("leading", red, said(7, 9), *faces, span=(9, 21))]) == []


def test_a_decision_on_a_line_that_is_now_split_goes_to_its_main_part():
    old = made("emphasis", "louder", said(1, 4, "Well I never did like that coat, no way"))
    parts = [said(1, 3.3, "Well I never did like that coat,"), said(3.3, 4, "no way")]
    assert heir("accepted", [old], [made("emphasis", "louder", part) for part in parts]) == [0]
