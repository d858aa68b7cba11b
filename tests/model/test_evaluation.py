"""`gift eval` and `gift ask`."""

import json
from collections import Counter

import pytest
from msgspec.structs import replace
from PIL import Image

from gift import Dataset, GiftError, ask, build, evaluate
from gift.learning import metrics
from gift.learning.cases import CONDITIONS, FOR_ANY_MODEL
from gift.learning.scores import Scored, chosen_option, summarised
from gift.model import checkpoint
from gift.runtime.errors import SetupError
from tests.chat_server import chat_server, completed
from tests.making import gift_json, pattern
from tests.synthetic.scene import LINES

models = pytest.mark.models
CHOICES = {"split": "train", "kind": "all", "choices": 12, "open_answers": 0}


@pytest.mark.parametrize(
    ("answer", "chosen"),
    [
        *[
            (text, 1)
            for text in ("B", "b", "(B)", "B. sad", "**B**", "The answer is B.", "Sad.", "They look sad to me.")
        ],
        *[(text, None) for text in ("A person is there.", "happy or sad", "D", "")],
    ],
)
def test_an_answer_names_its_option_by_letter_or_text(answer, chosen):
    assert chosen_option(answer, ["happy", "sad", "angry"]) == chosen


def test_scores_are_paired_split_by_task_and_drawn_by_source():
    def rows(sources):
        for at in range(40):
            fields = f"record {at}", f"source {at * sources // 40}", "face" if at < 10 else "voice", "video"
            yield Scored(*fields, "all", "", 4, {"multiple choice": float(at < 20)})
            yield Scored(*fields, "question alone", "", 4, {"multiple choice": float(at < 5)})

    result = summarised(list(rows(40)))
    score, gain = result.scores["multiple choice"]["all"], result.gains["multiple choice"]["question alone"]
    assert (score.value, score.count, gain.value, result.chance) == (0.5, 40, 15 / 40, 0.25)
    assert (score.low, score.high) == pytest.approx((0.345, 0.655), abs=0.03)
    by_task = {task: own["multiple choice"]["all"].value for task, own in result.by_task.items()}
    assert by_task == pytest.approx({"face": 1, "voice": 1 / 3})
    of_two_sources = summarised(list(rows(2))).scores["multiple choice"]["all"]
    assert (of_two_sources.low, of_two_sources.high) == (0, 1)


def test_an_endpoint_gets_the_ablation_and_a_failed_reply_is_asked_for_again(synthetic, tmp_path):
    with chat_server(lambda request: "A") as server:
        server.script = [(404, {}, {"error": "gone"}), (200, {}, completed("", finish_reason="length"))]
        first = evaluate(server.url, synthetic, model="m", to=tmp_path, **CHOICES)
        assert len(first.failures) == 2 and len(first.answers) == 12 * 6 - 2
        asked = len(server.requests)
        result = evaluate(server.url, synthetic, model="m", to=tmp_path, **CHOICES)
        assert len(server.requests) - asked <= 2 and not result.failures
        evaluate(server.url, synthetic, model="m", to=tmp_path, with_sound=True, **CHOICES)
    contents = [request["messages"][0]["content"] for request in server.requests]
    kinds = [Counter(part["type"] for part in content) for content in contents if isinstance(content, list)]
    assert {own["image_url"] for own in kinds} == {0, 8} and {own["input_audio"] for own in kinds} == {0, 1}
    assert not any("input_audio" in json.dumps(request) for request in server.requests[:asked])
    records = {record.id: record for record in Dataset(synthetic).records()}
    share = sum(records[row["id"]].answer_index == 0 for row in result.answers) / len(result.answers)
    assert [score.value for score in result.scores["multiple choice"].values()] == pytest.approx([share] * 6)


def test_an_endpoint_that_only_fails_is_an_error_with_its_cause(synthetic, tmp_path):
    with chat_server(lambda request: "A") as server, pytest.raises(GiftError, match="HTTP 401"):
        server.script = [(401, {}, {"error": "wrong key"})] * 100
        evaluate(server.url, synthetic, model="m", to=tmp_path, **CHOICES)
    assert len(server.requests) < 20


def test_a_file_of_answers_tells_a_model_that_looks(synthetic, tmp_path):
    file, records = tmp_path / "answers.jsonl", {record.id: record for record in Dataset(synthetic).records()}
    options = ["--split", "train", "--choices", "8", "--open-answers", "0"]
    assert gift_json("eval", file, synthetic, "--prepare", *options)["cases"] == 8 * len(FOR_ANY_MODEL)
    rows = [json.loads(line) for line in file.read_text().splitlines()]
    right = {row["id"]: row for row in rows if row["condition"] == "all"}
    for row in rows:
        record, has_own_frames = records[row["id"]], row["frames"] == right[row["id"]]["frames"]
        row["answer"] = record.options[record.answer_index - (not has_own_frames)]
        assert all(Image.open(tmp_path / frame["path"]).width for frame in row["frames"])
        assert any(line in row["prompt"].partition(record.instruction)[0] for line in LINES) == (
            row["condition"] not in ("question alone", "audio", "video")
        )
    rows[0]["answer"] = None
    file.write_text("\n".join(map(json.dumps, rows)))
    result = evaluate(file, synthetic)
    looks = {name for name, score in result.scores["multiple choice"].items() if score.value == 1}
    assert looks == {"video", "all"} and result.gains["multiple choice"]["another clip's inputs"].value == 1
    assert len(result.failures) == 1 and (tmp_path / "answers-evaluation/evaluation.png").exists()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("id,answer\nnobody,A\n", "has no record nobody"),
        ("id,answer\nx,A\nx,B\n", "repeats"),
        ("id,condition,answer\nx,blind,A\n", "condition 'blind'"),
        ("id,reply\nx,A\n", "answer"),
    ],
)
def test_a_bad_file_of_answers_is_named_with_its_cause(synthetic, tmp_path, text, message):
    (tmp_path / "answers.csv").write_text(text)
    with pytest.raises(GiftError, match=rf"answers\.csv.*{message}"):
        evaluate(tmp_path / "answers.csv", synthetic)


@models
def test_open_answers_are_checked_against_the_scene_and_outlast_a_failing_judge(data):
    def judge(question, reference, answer):
        raise SetupError("it is gone")

    dataset, notices = Dataset(data), []
    record = next(dataset.records("joint"))
    line = next(item for item in dataset.clip(record.clip_id).evidence if item.cue == "line")
    answer = f"Someone says “{line.quote}” Someone says “Bring me the purple trombone.”"
    scores = {name: metric(record, answer) for name, metric in metrics.open_metrics(dataset, judge, notices).items()}
    assert (scores["steps supported"], scores["judge"]) == (0.5, None) and "it is gone" in notices[0]


@models
def test_a_run_is_evaluated_in_every_condition(data, run):
    result = evaluate(run, data, kind="all", split="train", choices=4, open_answers=0)
    assert tuple(result.scores["multiple choice"]) == CONDITIONS and (run / "evaluation.png").exists()
    records = {record.id: record for record in Dataset(data).records()}
    right = [row["answer"] == records[row["id"]].answer for row in result.answers if row["condition"] == "all"]
    assert result.scores["multiple choice"]["all"].value == sum(right) / 4 and not result.notices


@models
def test_ask_perceives_checks_its_steps_and_says_that_a_run_is_unfinished(run, tmp_path, monkeypatch):
    from gift.learning import asking

    state = checkpoint.read_state(run)
    state = replace(state, finished=["sampler"], step=3)
    checkpoint.save_checkpoint(tmp_path, state, {"model": checkpoint.read_section(run, "model")})
    video, generate, given = pattern(tmp_path / "bars.mp4", 2), asking.generate_answer, []
    (tmp_path / "bars.srt").write_text("1\n00:00:00,200 --> 00:00:01,800\nWe leave at noon.\n")

    def generated(model, example):
        given.append(example)
        return generate(model, example)._replace(text="Someone says “We leave at noon.” A dog barks.")

    monkeypatch.setattr(asking, "generate_answer", generated)
    answer = ask(tmp_path, video, "What costs $5 or $6?", picture=tmp_path / "why.png")
    assert [word.text for word in given[0].words] == ["We", "leave", "at", "noon."]
    assert [step.verdict == "supported" for step in answer.steps] == [True, False]
    assert "step 3 of its traits stage" in answer.notices[0]
    assert len(answer.selected) == 8 and len(answer.relevance) == len(answer.frame_times)
    assert Image.open(answer.picture).width > 1000


@models
def test_a_trained_sampler_scores_a_build(run, tmp_path):
    (tmp_path / "q.csv").write_text("video,question,answer\nbars,What is shown?,Colour bars.\n")
    settings = {f"perceive.{name}.enabled": False for name in ("faces", "voice", "words", "sounds", "scene")}
    settings["score.sampler"] = str(run)
    video = pattern(tmp_path / "bars.mp4", 0.5)
    build(video, tmp_path / "out", questions=tmp_path / "q.csv", settings=settings, progress=False)
    scored = Dataset(tmp_path / "out")
    assert scored.manifest.models["sampler"].startswith("vegas-sampler@")
    assert len(next(scored.records()).relevance.selected) == 8
