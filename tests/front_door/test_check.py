"""`gift check`, on a dataset of made-up scenes."""

import csv
import json
import shutil
import subprocess
from pathlib import Path

import pytest

import gift
from tests.making import GIFT, gift_json

FORMAT_1 = Path(__file__).parents[1] / "fixtures" / "format-1"


@pytest.fixture(scope="module")
def lines(synthetic):
    clip = next(clip for clip in gift.Dataset(synthetic).clips() if clip.source_uri.endswith("clip-2.mp4"))
    return [item for item in clip.evidence if item.cue == "line"]


def table(path, rows, encoding="utf-8-sig"):
    with path.open("w", newline="", encoding=encoding) as file:
        writer = csv.DictWriter(file, ["video", "question", "response", "start", "end"])
        writer.writeheader()
        writer.writerows(rows)
    return path


def test_each_row_gets_a_line_in_order_and_a_bad_one_says_why(synthetic, lines, tmp_path):
    first, reply = lines[0], lines[2]
    true, false = f"{first.place} says “{first.quote}”", f"{reply.place} says “{first.quote}”"
    rows = [
        {"video": "clip-2.mp4", "response": true},
        {"video": "clip-2", "response": f"{true} It is a trick."},
        {"video": "clip-2", "response": false},
        {"video": "clip-2", "response": true, "start": "1:10", "end": "1:12"},
        {"video": "clip-2", "response": true, "question": f"Why does {reply.place} say “{first.quote}”?"},
        {"video": "nowhere.mp4", "response": true},
        {"video": "clip-2", "response": ""},
        {"video": "clip-2", "response": true, "start": "soon"},
    ]
    summary = gift_json("check", synthetic, table(tmp_path / "rows.csv", rows), "--to", tmp_path / "verdicts.jsonl")
    written = [json.loads(line) for line in (tmp_path / "verdicts.jsonl").read_text("utf-8").splitlines()]
    verdicts = ["supported", "unverified", "contradicted", "contradicted", "contradicted", *["unverified"] * 3]
    assert [row["verdict"] for row in written] == verdicts and summary["supported"] == 1
    assert [step["verdict"] for step in written[1]["steps"]] == ["supported", "unverified"]
    assert written[0]["steps"][0]["evidence_ids"] == [first.id]
    assert [row["error"] for row in written if row["error"]] == summary["not_checked"]
    for problem, words in zip(
        summary["not_checked"], ("no source nowhere.mp4", "`response` is empty", "not a time"), strict=True
    ):
        assert "rows.csv, line" in problem and words in problem


def test_the_composers_own_steps_are_read_back(synthetic, tmp_path):
    dataset = gift.Dataset(synthetic)
    videos = {clip.clip_id: Path(clip.source_uri).name for clip in dataset.clips()}
    records = [record for record in dataset.records("joint") if record.task in ("listener", "said_when")]
    rows = [{"video": videos[r.clip_id], "response": " ".join(step.text for step in r.steps)} for r in records]
    assert rows and {row.verdict for row in gift.check(synthetic, table(tmp_path / "rows.csv", rows))} == {"supported"}


def test_it_overwrites_neither_its_table_nor_the_dataset(synthetic, tmp_path):
    rows = table(tmp_path / "rows.csv", [{"video": "clip-2", "response": "Someone smiles."}])
    for target in (rows, Path(synthetic) / "manifest.json"):
        with pytest.raises(gift.GiftError, match="write the verdicts to another"):
            gift.check(synthetic, rows, to=target)


def test_a_table_without_responses_and_a_dataset_without_people_are_named(synthetic, tmp_path):
    (bad := tmp_path / "bad.csv").write_text("video,answer\nclip-2,Yes.\n")
    done = subprocess.run([*GIFT, "check", synthetic, bad, "--to", tmp_path / "v"], capture_output=True, text=True)
    assert done.returncode == 1 and "bad.csv" in done.stderr and "no column `response`" in done.stderr
    old = shutil.copytree(FORMAT_1, tmp_path / "old")
    rows = [{"video": next(gift.Dataset(old).clips()).source_id, "response": "Someone smiles."}]
    with pytest.raises(gift.GiftError, match="without people"):
        gift.check(old, table(tmp_path / "rows.csv", rows))
