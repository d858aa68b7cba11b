import csv
import json
import shlex
from collections import Counter
from pathlib import Path

import av
import datasets
import pytest
from msgspec.structs import replace

from gift import Dataset, GiftError, export
from gift.exports.samples import Sample
from gift.exports.tables import spreadsheet_cell
from gift.exports.wording import inert, timed_from_start
from gift.schemas.types import Span
from gift.transforms.wording.terms import times_in
from tests.making import gift_json
from tests.synthetic.datasets import synthetic_dataset

CONTROL_TOKENS = ["<|im_end|>", "<end_of_utterance>", "</s>", "[/INST]", "<think>", "<｜User｜>", "{{idx}}"]
SPAN = {"start": 61.5, "end": 73.5}


def ids(records):
    return {record.id for record in records}


@pytest.fixture(scope="module")
def small(tmp_path_factory):
    lines = ["Put <video> here now.", "Or <image> and <audio> there.", f"Say {' '.join(CONTROL_TOKENS)} now."]
    return Dataset(synthetic_dataset(tmp_path_factory.mktemp("small"), 4, lines=lines))


def loaded(path, tmp_path):
    return datasets.load_dataset("json", data_files=str(path), cache_dir=tmp_path / "cache")["train"]


def test_llava(small, tmp_path):
    count = export(small.location, "llava", tmp_path / "out")
    rows = [row for path in (tmp_path / "out").glob("*.json") for row in json.loads(path.read_text())]
    assert len(rows) == count == sum("audio" not in record.modalities for record in small.records())
    for row in rows:
        assert [turn["from"] for turn in row["conversations"]] == ["human", "gpt"]
        assert json.dumps(row["conversations"]).count("<image>") == ("video" in row)
    with av.open(tmp_path / "out" / rows[0]["video"]) as video:
        assert video.streams.audio and video.duration / 1e6 == pytest.approx(12, abs=0.3)


@pytest.mark.parametrize("name", ["llama-factory", "ms-swift"])
def test_each_media_tag_has_its_file(small, tmp_path, name):
    export(small.location, name, tmp_path / "out", inputs=["video", "audio"])
    rows = loaded(tmp_path / "out/train.jsonl", tmp_path)
    assert len(rows) == small.count(split="train")
    records = {record.id: record for record in small.records()}
    for row in rows:
        for medium in ("video", "image", "audio"):
            assert len(row[f"{medium}s"]) == (medium in records[row["id"]].modalities)
            assert json.dumps(row["messages"]).count(f"<{medium}>") == len(row[f"{medium}s"])
            assert all((tmp_path / "out" / file).is_file() for file in row[f"{medium}s"])
    if name == "llama-factory":
        entry = json.loads((tmp_path / "out/dataset_info.json").read_text())["gift_train"]
        assert entry["formatting"] == "sharegpt" and {"id", *entry["columns"].values()} == set(rows.column_names)


def rows_of(folder):
    return [json.loads(line) for path in sorted(folder.glob("*.jsonl")) for line in path.read_text().splitlines()]


def text_of(turn):
    return turn["content"][-1]["text"]


def test_trl_gets_the_chosen_frames_with_their_times(small, tmp_path):
    export(small.location, "trl", tmp_path / "out", kinds=["joint"])
    row = loaded(tmp_path / "out/train.jsonl", tmp_path)[0]
    record = next(record for record in small.records() if record.id == row["id"])
    clip, (user, assistant) = small.clip(record.clip_id), row["messages"]
    assert [Path(path).read_bytes() for path in row["images"]] == [clip.frames[at] for at in record.relevance.selected]
    assert [part["type"] for part in user["content"]] == ["text", "image"] * len(row["images"]) + ["text"]
    first = clip.frame_times[record.relevance.selected[0]] - clip.start
    assert user["content"][0]["text"] == f"Frame at {first:.1f} s:" and text_of(assistant).startswith(record.answer)


@pytest.mark.parametrize("name", ["llama-factory", "ms-swift", "trl"])
def test_a_model_that_cannot_hear_gets_no_record_that_needs_sound(small, tmp_path, name):
    done = gift_json("export", small.location, "--format", name, "--to", tmp_path / "my export")
    heard = {record.id for record in small.records(modality="audio")}
    assert heard and {row["id"] for row in rows_of(tmp_path / "my export")} == ids(small.records()) - heard
    assert done["left_out"] == {"need audio, which the model does not take in": len(heard)}
    configuration = Path(shlex.split(done["command"])[-1])
    assert "Qwen3-VL" in configuration.read_text() and done["command"] in (tmp_path / "my export/README.md").read_text()


def test_any_stretch_of_a_file_opens_with_every_medium_that_it_holds(synthetic, tmp_path):
    export(synthetic, "ms-swift", tmp_path / "out", inputs="video,audio", split="train")
    shapes = [(bool(row["videos"]), bool(row["audios"])) for row in rows_of(tmp_path / "out")]
    assert len(set(shapes)) >= 3 and all(set(shapes[at : at + 4]) == set(shapes[at:]) for at in range(len(shapes)))


def test_preference_pairs_set_each_twins_answer_against_the_others(synthetic, tmp_path):
    export(synthetic, "trl-dpo", tmp_path / "out")
    rows, records = rows_of(tmp_path / "out"), {record.id: record for record in Dataset(synthetic).records()}
    pairs = [(records[row["id"]].twin_group, text_of(row["chosen"][0]), text_of(row["rejected"][0])) for row in rows]
    assert pairs and Counter(pairs) == Counter((group, wrong, right) for group, right, wrong in pairs)
    for row, (_, right, wrong) in zip(rows, pairs, strict=True):
        assert wrong != right == Sample(records[row["id"]], SPAN).wording.text(records[row["id"]].answer)
        assert "\nA. " not in text_of(row["prompt"][0])


def test_times_in_every_row_lie_within_its_exported_clip(small, tmp_path):
    export(small.location, "llama-factory", tmp_path / "out", inputs="video,audio")
    times = [
        time for row in rows_of(tmp_path / "out") for turn in row["messages"] for time in times_in(turn["content"])
    ]
    assert len(times) > 100 and max(times) <= 12 and min(clip.start for clip in small.clips()) > 60


@pytest.mark.parametrize(
    ("stored", "exported"),
    [
        (
            "From 62.0 s to 73.5 s, the person on the left at 61.5 s nods.",
            "From 0.5 s to 12.0 s, the person on the left at 0.0 s nods.",
        ),
        ("Why, at 1:05 and between 62 and 63 seconds?", "Why, at 3.5 s and between 0.5 and 1.5 seconds?"),
        ("They say “it took 65 seconds”, and talk for about 70 seconds in all.", None),
        ("They wait for 62 seconds, and leave 63 s later, or after 3 s.", None),
    ],
)
def test_only_moments_are_timed_anew(stored, exported):
    assert timed_from_start(stored, Span(61.5, 73.5)) == (exported or stored)


def test_the_response_has_three_styles(small):
    twin = next(record for record in small.records("joint") if record.steps and not record.options)
    record = replace(twin, options=["No.", twin.answer], answer_index=1)
    steps = inert(" ".join(step.text for step in record.steps))
    replies = {style: Sample(record, SPAN, style, with_media=False).reply for style in ("answer", "steps", "reasoning")}
    assert replies == {
        "answer": f"B. {record.answer}",
        "steps": f"B. {record.answer} {steps}",
        "reasoning": f"<think>\n{steps}\n</think>\n\nB. {record.answer}",
    }


@pytest.mark.parametrize("name", ["llava", "llama-factory", "ms-swift", "trl"])
def test_control_tokens_stay_text(small, tmp_path, name):
    export(small.location, name, tmp_path / "out")
    written = "".join(path.read_text() for path in (tmp_path / "out").glob("*.json*"))
    assert "< |im_end| >" in written and not [token for token in CONTROL_TOKENS if token in written]


def test_ordinary_signs_are_left_alone():
    assert inert("a<b, 3 > 2 and [0.5 s] [laughs] {x}") == "a<b, 3 > 2 and [0.5 s] [laughs] {x}"


def test_filters_choose_the_same_records_in_exports_and_in_python(synthetic, tmp_path):
    dataset = Dataset(synthetic)

    def is_sure(record):
        cited = [item for item in dataset.evidence(record.clip_id) if item.id in record.evidence_ids]
        return all(item.confidence is None or item.confidence >= 0.85 for item in cited)

    of_the_tasks = [record for record in dataset.records(split="train") if record.task in ("face", "voice")]
    expected = list(filter(is_sure, of_the_tasks))
    filters = {"task": ["face", "voice"], "split": "train", "min_confidence": 0.85}
    filters |= {"writer": "composer", "verdict": "supported", "review": "unreviewed"}
    assert list(dataset.records(**filters)) == expected != of_the_tasks
    assert export(synthetic, "jsonl", tmp_path / "out", media=False, **filters) == len(expected) > 0
    assert [row["id"] for row in rows_of(tmp_path / "out")] == [record.id for record in expected]
    assert {record.task for record in dataset.records("traits", modality="face")} == {"face"}
    assert not list(dataset.records(review="accepted")) and not list(dataset.records(task="sarcasm"))


def test_a_limit_draws_from_the_whole_of_what_the_model_can_take(synthetic, tmp_path):
    done = gift_json("export", synthetic, "--format", "trl", "--to", tmp_path / "out", "--limit", 30)
    assert len(rows_of(tmp_path / "out")) == done["records"] == 30
    assert done["records"] + sum(done["left_out"].values()) == Dataset(synthetic).count()
    drawn = list(Dataset(synthetic).records(limit=30))
    assert len(drawn) == 30 and len({record.kind for record in drawn}) > 1


@pytest.mark.parametrize(
    ("filters", "named"),
    [
        ({"tusk": "face"}, "no filter 'tusk'"),
        ({"task": ["face", "fase"]}, "no task 'fase'"),
        ({"writer": "gpt"}, "no writer 'gpt'"),
        ({"modality": "smell"}, "no modality 'smell'"),
        ({"review": "rejected"}, "no review 'rejected'"),
        ({"min_confidence": 80}, "min_confidence"),
        ({"limit": -1}, "limit"),
    ],
)
def test_an_unknown_name_is_an_error(small, tmp_path, filters, named):
    with pytest.raises(GiftError, match=named):
        small.records(**filters)
    with pytest.raises(GiftError, match=named):
        export(small.location, "jsonl", tmp_path / "out", **filters)
    assert not (tmp_path / "out").exists()


def test_a_format_refuses_an_input_that_it_cannot_carry(small, tmp_path):
    with pytest.raises(GiftError, match="trl cannot carry audio"):
        export(small.location, "trl", tmp_path / "out", inputs="video,audio")


def test_webdataset(small, tmp_path):
    import webdataset

    export(small.location, "webdataset", tmp_path / "out")
    samples = list(webdataset.WebDataset([str(path) for path in (tmp_path / "out").glob("*.tar")], shardshuffle=False))
    assert {sample["__key__"] for sample in samples} == {record.id for record in small.records()}
    assert all(json.loads(sample["json"])["response"] and ("mp4" in sample or "wav" in sample) for sample in samples)


def test_croissant(small, tmp_path):
    import mlcroissant

    export(small.location, "croissant", tmp_path / "out", media=False)
    described = mlcroissant.Dataset(tmp_path / "out/croissant.json")
    assert not described.metadata.issues.errors and len(list(described.records("records"))) == small.count()


def test_without_media_there_are_only_references(small, tmp_path):
    export(small.location, "jsonl", tmp_path / "out", media=False)
    row = json.loads((tmp_path / "out/train.jsonl").read_text().splitlines()[0])
    assert {path.suffix for path in (tmp_path / "out").iterdir()} == {".jsonl", ".md"}
    assert row["media"] is None and row["source"].startswith("clip-") and row["end"] == 73.5 and row["evidence"]
    assert {item["person"] for item in row["evidence"]} <= {None, *(person["id"] for person in row["people"])}


def test_subtitles_in_a_prompt_break_where_another_person_speaks(small):
    record = next(record for record in small.records() if "text" in record.modalities)
    said = [("So", "person 1"), ("we", None), ("left", "person 1"), ("early", "person 2")]
    words = [{"start": at, "end": at + 1, "text": text, "person": person} for at, (text, person) in enumerate(said)]
    prompt = Sample(record, {"start": 0, "end": 4, "words": words}).prompt
    assert prompt.startswith("Subtitles:\n[0.0 s] Speaker 1: So we left\n[3.0 s] Speaker 2: early\n")


def test_csv_is_safe_in_a_spreadsheet(small, tmp_path):
    export(small.location, "csv", tmp_path / "out", media=False)
    with open(tmp_path / "out/records.csv", encoding="utf-8-sig", newline="") as file:
        assert len(list(csv.DictReader(file))) == small.count()
    assert [spreadsheet_cell(cell) for cell in ("=1+1", " @x", "-2", "12e3", "fine", -2.0)] == [
        "'=1+1",
        "' @x",
        "'-2",
        "'12e3",
        "fine",
        -2.0,
    ]


def test_an_export_never_overwrites(small, tmp_path):
    (tmp_path / "mine.txt").touch()
    with pytest.raises(GiftError, match="not empty"):
        export(small.location, "jsonl", tmp_path)
