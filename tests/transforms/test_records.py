"""Records from the composer, on made-up evidence."""

from collections import Counter

import numpy as np
import pytest
from msgspec.structs import replace

from gift import Dataset
from gift.auditing.findings import wording
from gift.integrity import find_faults
from gift.pipelines.plan import work_store
from gift.schemas.tasks import Task
from gift.schemas.types import Evidence, Reaction
from gift.transforms.clip import ClipView
from gift.transforms.elements import Annotation, Question, Utterance, Verified
from gift.transforms.score.relevance import ClipContent, fuse
from gift.transforms.score.selection import select_frames
from gift.transforms.score.stage import hint
from tests.synthetic.datasets import finished, perceived_clip, synthetic_dataset


def test_the_composer_writes_every_kind_and_the_verifier_keeps_it(synthetic):
    dataset = Dataset(synthetic)
    assert not list(find_faults(dataset))
    assert {record.reason for record in dataset.rejected()} <= {"no_partners", "blind"}
    tasks = {record.task for record in dataset.records()}
    assert tasks >= {"face", "voice", "delivery", "listener", "leading", "manner", "sound_reaction", "said_when"}
    assert tasks >= {"laugh_line", "who_reacts", "descriptive", "causal", "nuanced", "moment"}
    clips = {clip.clip_id: {item.id: item for item in clip.evidence} for clip in dataset.clips()}
    for record in dataset.records():
        used = {clips[record.clip_id][name].modality for name in record.evidence_ids}
        assert record.answer and all(step.verdict == "supported" and not step.inferred for step in record.steps)
        assert {name for step in record.steps for name in step.evidence_ids} == set(record.evidence_ids)
        if record.kind == "joint":
            assert len(used) > 1 and record.response == " ".join([record.answer, *(step.text for step in record.steps)])
        elif record.kind == "traits":
            assert len(used) == len(record.modalities) == 1
        elif record.kind == "reactions":
            assert len({reaction.view for reaction in record.reactions}) == 2


def test_a_record_on_two_people_names_each_as_the_made_up_scene_has_them(synthetic):
    """Against the scene's own making, and not against the verifier."""
    dataset, checked = Dataset(synthetic), 0
    for record in (record for record in dataset.records(task="who_reacts") if not record.options):
        people = {person.id: person.sight_reference for person in dataset.clip(record.clip_id).people}
        talker, listener = people["person 1"], people["person 2"]  # Only the listener's face ever changes.
        said = next(step.text.lower() for step in record.steps if "“" in step.text)
        assert record.answer.lower() == f"{listener}." and talker in said and listener not in said
        checked += 1
    assert checked > 2


def test_wording_varies_and_the_instruction_tells_nothing_of_the_label(tmp_path):
    from sklearn.feature_extraction.text import CountVectorizer
    from sklearn.model_selection import cross_val_score
    from sklearn.naive_bayes import MultinomialNB

    dataset = Dataset(synthetic_dataset(tmp_path, 130, light=True))
    for kind in ("traits", "joint"):
        wordings = Counter(wording(record.response) for record in dataset.records(kind))
        assert wordings.total() > 500 and max(wordings.values()) / wordings.total() < 0.02
    voices = [record for record in dataset.records("traits") if record.task == "voice"]
    words, labels = CountVectorizer().fit_transform(wording(r.instruction) for r in voices), [r.label for r in voices]
    assert (
        cross_val_score(MultinomialNB(), words, labels, cv=3).mean()
        <= max(Counter(labels).values()) / len(labels) + 0.03
    )


def test_imported_questions(tmp_path):
    store = work_store(str(tmp_path))
    given_answer = "She is upset that he lost the keys, so she frowns at 0:55."
    annotations = [
        Annotation(
            media="m",
            origin="corpus",
            question="Why is the woman cross?",
            answer=given_answer,
            options=["x", given_answer],
            answer_index=1,
        ),
        Annotation(media="m", origin="mine", question="What do they say?"),
        Annotation(media="m", origin="mine", question="Why did they move to Paris?"),
        Annotation(media="m", origin="mine", question="How do they feel about the wedding?"),
        Annotation(
            media="m", origin="corpus", caption="A flood", reactions=[Reaction("awed", "He is so young.", "viewer 1")]
        ),
    ]
    ref = finished(replace(perceived_clip(3, store), annotations=annotations, is_cut=False), store)
    verified = ClipView(ref, store).result("verify", Verified)
    expanded, answered, reactions = verified.kept
    assert expanded.response.startswith(f"{given_answer} {expanded.steps[0].text}") and expanded.options is None
    assert expanded.provenance.labelled_by == "corpus" and len(expanded.evidence_ids) >= 2
    assert "“" in answered.answer and reactions.reactions[0].reason == "He is so young."
    assert [(record.instruction, record.reason) for record in verified.rejected] == [
        (annotation.question, "unanswered") for annotation in annotations[2:4]
    ]


def test_only_training_hints_hold_the_answer():
    question = Question(kind="joint", task=Task.WHY, text="Who?", answer="Left.", modalities=[], evidence_ids=[])
    assert [hint(question, split) for split in ("train", "validation", "test")] == ["Who? Left.", "Who?", "Who?"]


@pytest.mark.parametrize(
    "text", ["What follows “the cheque bounced”?", "What happens from 20.0 s to 28.0 s?", "Who is angry?"]
)
def test_words_times_and_evidence_each_draw_the_frames(text):
    times = np.arange(32.0)
    lines = [Utterance(0, 9, "Good morning all.", None, 1, 3), Utterance(20, 28, "The cheque bounced.", None, 1, 3)]
    clip = ClipContent(
        times, np.zeros((32, 4)), lines, [Evidence(20, 28, modality="face", cue="emotion", label="angry", origin="t")]
    )
    chosen = select_frames(fuse(clip, text, np.zeros(32), np.zeros(2)), times, 8)
    assert chosen == sorted(chosen) and sum(20 <= at <= 28 for at in chosen) >= 7


def test_with_nothing_to_prefer_frames_cover_the_clip():
    assert max(np.diff(select_frames(np.zeros(32), np.arange(32.0), 8))) <= 8
