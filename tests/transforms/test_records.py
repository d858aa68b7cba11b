"""Questions, the composer and the verifier, on made-up evidence."""

from collections import Counter

import numpy as np
import pytest
from msgspec.structs import replace

from gift import Dataset
from gift.auditing.findings import wording
from gift.integrity import find_faults
from gift.pipelines.plan import work_store
from gift.schemas.tasks import Task
from gift.schemas.types import Evidence, Provenance, Reaction, Record, Span
from gift.transforms.clip import ClipView
from gift.transforms.elements import Annotation, Question, Utterance, Verified
from gift.transforms.score.relevance import ClipContent, fuse
from gift.transforms.score.selection import select_frames
from gift.transforms.score.stage import hint
from gift.transforms.verify.case import Case
from gift.transforms.verify.checks import verify_record
from tests.synthetic.datasets import finished, perceived_clip, synthetic_dataset

LEFT, RIGHT = "the person on the left", "the person on the right"
EVIDENCE = [
    Evidence(1, 3, id="f", modality="face", cue="emotion", label="happy", person="person 1", place=LEFT, origin="t"),
    Evidence(1, 8, id="g", modality="face", cue="emotion", label="sad", person="person 2", place=RIGHT, origin="t"),
    Evidence(
        1, 2, id="w", modality="words", cue="line", label="said", quote="I won. Really!", person="person 1", origin="t"
    ),
]


def judged(response, instruction="What happens?", entailment=0.0, **fields):
    common = {"kind": "joint", "task": Task.WHY, "modalities": ["video", "text"], "evidence_ids": ["f", "g", "w"]}
    known = {"id": "r", "split": "train", "clip_id": "c", "provenance": Provenance("test", [])}
    record = Record(instruction=instruction, response=response, **known, **common | fields)
    case = Case(record, Span(0, 10), {item.id: item for item in EVIDENCE}, "Look. I won. Really! Go home.", [])
    return verify_record(
        case, Question(text=instruction, **common), lambda a, b: np.array([[entailment, 0]] * len(b)), 0.5
    )


def verdict(*texts, **fields):
    return getattr(judged(*texts, **fields), "reason", None)


@pytest.mark.parametrize(
    ("response", "reason"),
    [
        (f"From 1.0 s to 3.0 s, {LEFT} looks happy. From 1.0 s to 2.0 s, {LEFT} says “I won. Really!”", None),
        (f"From 1.0 s to 3.0 s, {LEFT} looks angry.", "claims"),
        (f"From 1.0 s to 3.0 s, {RIGHT} looks happy.", "claims"),
        (f"From 5.0 s to 8.0 s, {LEFT} looks happy.", "claims"),
        (f"{LEFT} sounds happy.", "claims"),
        (f"{RIGHT} says “I won.”", "claims"),
        ("There is laughter.", "claims"),
        (f"{LEFT} looks happy at 7 s.", "times"),
        (f"From 5.0 s to 8.0 s, {RIGHT} looks sad.", "times"),
        ("The person in the middle is in view.", "people"),
        (f'{LEFT} says "I lost".', "quotes"),
        (f"{LEFT} says “Go home.”", "quotes"),
        ("The young woman looks happy.", "personal"),
        (f"{LEFT} does not look happy.", "entailment"),
        (f"{LEFT} holds a trophy.", "entailment"),
        ("", "schema"),
    ],
)
def test_each_kind_of_error_is_caught(response, reason):
    assert verdict(response) == reason


def test_what_the_entailment_model_supports_is_kept():
    assert verdict(f"{LEFT} has won something.", entailment=0.9) is None


def test_a_record_lists_its_checks_under_their_stored_names():
    rules = ["references", "quotes", "people", "claims", "times", "personal", "giveaway", "modalities"]
    kept = judged(f"{LEFT} has won something.", entailment=0.9)
    assert [check.name for check in kept.checks] == ["schema", *rules, "entailment"]
    refused = judged(f"{LEFT} looks angry.")
    assert [(check.name, check.passed) for check in refused.checks[-2:]] == [("people", True), (refused.reason, False)]


def test_giveaways_and_single_modalities_are_dropped():
    assert verdict(f"{LEFT} looks happy.", "How happy does the speaker look?", label="happy") == "giveaway"
    assert verdict(f"{LEFT} looks happy.", evidence_ids=["f"]) == "modalities"


def test_the_composer_writes_every_kind_and_the_verifier_keeps_it(synthetic):
    dataset = Dataset(synthetic)
    assert not list(find_faults(dataset))
    assert {record.reason for record in dataset.rejected()} <= {"no_partners"}
    tasks = {record.task for record in dataset.records()}
    assert tasks >= {
        "face",
        "voice",
        "delivery",
        "listener",
        "change",
        "agreement",
        "contrast",
        "leading",
        "why",
        "manner",
    }
    assert tasks >= {"descriptive", "causal", "nuanced", "moment", "sound_reaction", "said_when"}
    clips = {clip.clip_id: {item.id: item for item in clip.evidence} for clip in dataset.clips()}
    for record in dataset.records():
        used = {clips[record.clip_id][name].modality for name in record.evidence_ids}
        if record.kind == "joint":
            assert len(used) > 1 and "Observed:" in record.response and "Inferred:" in record.response
        elif record.kind == "traits":
            assert len(used) == len(record.modalities) == 1
        elif record.kind == "reactions":
            assert len({reaction.view for reaction in record.reactions}) == 3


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
        Annotation(
            media="m", origin="corpus", caption="A flood", reactions=[Reaction("awed", "He is so young.", "viewer 1")]
        ),
    ]
    ref = finished(replace(perceived_clip(3, store), annotations=annotations, is_cut=False), store)
    verified = ClipView(ref, store).result("verify", Verified)
    expanded, answered, reactions = verified.kept
    assert expanded.response.startswith(f"{given_answer} Observed: ") and expanded.options is None
    assert expanded.provenance.labelled_by == "corpus" and len(expanded.evidence_ids) >= 2
    assert "“" in answered.response and reactions.reactions[0].reason == "He is so young."
    assert [(record.instruction, record.reason) for record in verified.rejected] == [
        (annotations[2].question, "unwritten")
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
    clip = ClipContent(times, np.zeros((32, 4)), lines, [replace(EVIDENCE[0], start=20, end=28, label="angry")])
    chosen = select_frames(fuse(clip, text, np.zeros(32), np.zeros(2)), times, 8)
    assert chosen == sorted(chosen) and sum(20 <= at <= 28 for at in chosen) >= 7


def test_with_nothing_to_prefer_frames_cover_the_clip():
    assert max(np.diff(select_frames(np.zeros(32), np.arange(32.0), 8))) <= 8
