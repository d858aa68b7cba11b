"""A model proposes and the scene decides, through an endpoint that plays back replies."""

import pytest
from msgspec.structs import replace

from gift import Dataset
from gift.pipelines.plan import work_store
from gift.pipelines.settings import Settings
from gift.transforms.elements import Annotation
from gift.transforms.settings import EndpointSettings, ProposeSettings, VerifySettings
from tests.chat_server import chat_server, completed
from tests.synthetic.datasets import finished, perceived_clip, shard_and_publish
from tests.transforms.proposals import CLIP, proposal, scene_of, sound_reply, with_observation

NOTHING = {"records": []}
WAVING = {"start": 66.0, "end": 67.0, "person": "P2", "action": "waves a hand"}


@pytest.fixture
def server():
    with chat_server(lambda request: NOTHING) as running:
        yield running


@pytest.fixture
def build(server, tmp_path):
    def built(*replies, images=False, reread=True, sightings="confirmed", annotations=()):
        server.script += [(200, {}, completed(reply)) for reply in replies]
        settings = Settings(
            propose=ProposeSettings(route="endpoint", model="m", images=images, reread=reread),
            endpoint=EndpointSettings(url=server.url),
            verify=VerifySettings(sightings=sightings),
        )
        out, store = str(tmp_path), work_store(str(tmp_path))
        ref = finished(replace(perceived_clip(CLIP, store, light=True), annotations=list(annotations)), store, settings)
        shard_and_publish(lambda: [ref], out, settings)
        return Dataset(out)

    return built


def kept(dataset):
    return [own for own in dataset.records("joint") if own.provenance.asked_by == "model" and not own.options]


def set_aside(dataset):
    return [own for own in dataset.rejected() if own.provenance.asked_by == "model"]


def test_a_sound_proposal_is_kept_with_its_interpretation_marked(build, server):
    dataset = build(sound_reply(), reread=False)
    [record] = kept(dataset)
    *observed, inference = record.steps
    assert [(step.verdict, step.inferred) for step in observed] == [("supported", False)] * 2
    assert inference.inferred and inference.verdict == "unverified" and inference.evidence_ids == record.evidence_ids
    assert record.task == "attitude" and record.answer == "They take it lightly."
    assert "P2" not in record.instruction + record.response and len(server.requests) == 1
    assert {own.provenance.asked_by for own in dataset.records()} == {"model", "rules"}


def who_pair(**changes):
    return [
        proposal(question="Who takes a complaint lightly?", answer="P2"),
        proposal(question="Who is fed up with the weather?", answer="P1", topic="intent") | changes,
    ]


def choice_forms(dataset):
    return [own for own in dataset.records("joint") if own.provenance.asked_by == "model" and own.options]


def test_who_questions_of_two_people_become_each_others_options(build):
    one, other = choice_forms(build({"records": [*who_pair(), proposal()]}))
    assert one.options == other.options and {one.answer_index, other.answer_index} == {0, 1}


@pytest.mark.parametrize(
    "changes",
    [{"answer": "P2"}, {"question": "Who complains to P2?"}, {"inferences": ["P1 nods, so they mind it."]}],
    ids=["the same person", "it names someone", "it fails a check"],
)
def test_a_who_question_without_a_sound_twin_stays_open(build, changes):
    dataset = build({"records": who_pair(**changes)})
    assert kept(dataset) and not choice_forms(dataset)


def test_a_record_in_which_the_model_then_finds_an_error_is_set_aside(build, server):
    doubt = NOTHING | {"doubts": [{"number": 2, "error": "P1 does not mind."}, {"number": 9, "error": "None such."}]}
    dataset = build({"records": who_pair()}, doubt)
    [rejected] = set_aside(dataset)
    assert [own.task for own in kept(dataset)] == ["attitude"] and "P1 does not mind." in rejected.detail
    assert not choice_forms(dataset) and len(server.requests) == 2


@pytest.mark.parametrize(
    "spoiled",
    [
        with_observation(0, person="P2"),
        with_observation(1, person="P1"),
        with_observation(0, quote="It snowed all week."),
        with_observation(1, start=61.0, end=62.0),
        with_observation(1, event="face: nodding"),
        proposal(inferences=["P1 smiles at their own complaint, so it is light."]),
        proposal(inferences=["P2 nods, so they agree."]),
        proposal(inferences=['P2 says "It rained all week", so they mind it.']),
        proposal(question="How does P2 react after P2 says “It rained all week”?"),
        proposal(question="How does P1 take what P2 says about the weather?"),
        proposal(inferences=['P2 smiles before the words "It rained all week", so it is light.']),
        proposal(inferences=['P2 follows up with "It rained all week", so they mind it.']),
        proposal(answer="The young woman takes it lightly."),
        proposal(observations=proposal()["observations"][:1], inferences=["It is only small talk."]),
        proposal(inferences=[]),
        proposal(question="Who is amused?", answer="P1", observations=proposal()["observations"][1:]),
    ],
)
def test_a_fault_is_set_aside_after_one_repair(build, server, spoiled):
    dataset = build({"records": [spoiled]}, {"records": [spoiled]})
    [rejected] = set_aside(dataset)
    [repair] = scene_of(server.requests[1])["repair"]
    assert not kept(dataset) and len(server.requests) == 2 and repair["fault"] == rejected.detail


def test_a_repair_that_is_sound_is_kept(build):
    dataset = build({"records": [with_observation(1, person="P1")]}, sound_reply())
    assert len(kept(dataset)) == 1 and [own.reason for own in set_aside(dataset)] == ["claims"]


@pytest.mark.parametrize(
    ("sightings", "seen_again", "verdicts"),
    [
        ("confirmed", "P2", ["supported"]),
        ("confirmed", "P1", []),
        ("confirmed", None, []),
        ("any", None, ["unverified"]),
        ("none", "P2", []),
    ],
)
def test_what_only_the_model_saw_needs_a_second_look(build, server, sightings, seen_again, verdicts):
    look = NOTHING | {"looks": [{"number": 1, "person": seen_again}]}
    dataset = build({"records": [proposal(sightings=[WAVING])]}, look, images=True, sightings=sightings)
    assert [step.verdict for own in kept(dataset) for step in own.steps if "waves" in step.text] == verdicts
    assert "P2" not in str(scene_of(server.requests[1]).get("look_again"))


def test_one_malformed_record_costs_only_itself(build):
    dataset = build({"records": [{"topic": "attitude"}, proposal()]})
    [rejected] = set_aside(dataset)
    assert len(kept(dataset)) == 1 and "record 1 of the reply does not fit its schema" in rejected.detail


def test_a_reply_that_is_no_json_leaves_the_rules_records(build):
    dataset = build("I would rather not.")
    assert [own.reason for own in set_aside(dataset)] == ["unwritten"] and dataset.count("joint")


def test_a_rerun_pays_for_nothing(build, server):
    first = build(sound_reply()).manifest.checksum
    assert build().manifest.checksum == first and len(server.requests) == 2


def imported(dataset):
    return [own for own in dataset.records() if own.provenance.asked_by == "people"]


@pytest.mark.parametrize(("given", "answered_by"), [("As a joke.", "people"), (None, "model")])
def test_an_imported_question_is_explained_and_its_own_answer_stands(build, given, answered_by):
    asked = Annotation(media="", origin="questions.csv", question="How is the grumbling received?", answer=given)
    [record] = imported(build({"records": [proposal(given=1)]}, annotations=[asked]))
    assert record.instruction == asked.question and record.answer == (given or "They take it lightly.")
    assert record.provenance.answered_by == answered_by and record.steps[0].verdict == "supported"


def test_a_question_that_the_model_cannot_answer_is_set_aside_with_its_reason(build):
    asked = Annotation(media="", origin="questions.csv", question="Who owns the car?")
    dataset = build(NOTHING | {"unanswerable": [{"given": 1, "reason": "No car comes up."}]}, annotations=[asked])
    [rejected] = [own for own in dataset.rejected() if own.instruction == asked.question]
    assert not imported(dataset) and "No car comes up." in rejected.detail
