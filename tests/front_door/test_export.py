import csv
import json

import av
import datasets
import pytest

from gift import Dataset, GiftError, export
from gift.exports.samples import Sample
from gift.exports.tables import spreadsheet_cell
from tests.synthetic.datasets import synthetic_dataset


@pytest.fixture(scope="module")
def small(tmp_path_factory):
    lines = ["Put <video> here now.", "Or <image> and <audio> there."]
    return Dataset(synthetic_dataset(tmp_path_factory.mktemp("small"), 4, lines=lines))


def loaded(path, tmp_path):
    return datasets.load_dataset("json", data_files=str(path), cache_dir=tmp_path / "cache")["train"]


def test_llava(small, tmp_path):
    count = export(small.location, "llava", tmp_path / "out")
    rows = [row for path in (tmp_path / "out").glob("*.json") for row in json.loads(path.read_text())]
    assert len(rows) == count == sum(record.modalities != ["audio"] for record in small.records())
    for row in rows:
        assert [turn["from"] for turn in row["conversations"]] == ["human", "gpt"]
        assert json.dumps(row["conversations"]).count("<image>") == ("video" in row)
    with av.open(tmp_path / "out" / rows[0]["video"]) as video:
        assert video.streams.audio and video.duration / 1e6 == pytest.approx(12, abs=0.3)


@pytest.mark.parametrize("name", ["llama-factory", "ms-swift"])
def test_each_media_tag_has_its_file(small, tmp_path, name):
    export(small.location, name, tmp_path / "out")
    rows = loaded(tmp_path / "out/train.jsonl", tmp_path)
    assert len(rows) == small.count(split="train")
    for row in rows:
        for medium in ("video", "image", "audio"):
            assert json.dumps(row["messages"]).count(f"<{medium}>") == len(row[f"{medium}s"])
            assert all((tmp_path / "out" / file).is_file() for file in row[f"{medium}s"])
    if name == "llama-factory":
        entry = json.loads((tmp_path / "out/dataset_info.json").read_text())["gift_train"]
        assert entry["formatting"] == "sharegpt" and set(entry["columns"].values()) == set(rows.column_names)


def test_trl(small, tmp_path):
    export(small.location, "trl", tmp_path / "out", kinds=["joint"])
    user, assistant = loaded(tmp_path / "out/train.jsonl", tmp_path)[0]["messages"]
    assert user["content"][-1]["type"] == "text" and (tmp_path / user["content"][0]["path"]).is_file()
    assert assistant["role"] == "assistant" and " s, " in assistant["content"][0]["text"]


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
    prompt = Sample(record, {"start": 0, "words": words}).prompt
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
