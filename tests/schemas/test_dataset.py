"""The stored format, and those who read it."""

import json
from pathlib import Path

import duckdb
import jsonschema
import pandas
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from gift import Dataset, GiftError, audit, forget, show
from gift.integrity import find_faults
from gift.runtime import storage
from gift.runtime.hashing import checksum
from gift.schemas import json_schemas
from tests.making import gift, gift_json
from tests.synthetic.datasets import synthetic_dataset


@pytest.mark.parametrize("name", json_schemas.TYPES)
def test_the_schema_files_follow_from_the_types(name):
    jsonschema.Draft202012Validator.check_schema(json_schemas.schema(name))
    assert (json_schemas.FOLDER / f"{name}.json").read_text() == json_schemas.as_text(name), "run `make schemas`"


def test_a_mistyped_split_or_table_is_an_error(synthetic):
    with pytest.raises(GiftError, match="no split 'trian'"):
        Dataset(synthetic).records(split="trian")
    with pytest.raises(GiftError, match="no table 'joints'"):
        Dataset(synthetic).count("joints")


def test_datasets_duckdb_and_pandas_read_the_shards(synthetic, tmp_path):
    import datasets

    expected = Dataset(synthetic).count("joint")
    assert sum(map(len, datasets.load_dataset(synthetic, "joint", cache_dir=tmp_path).values())) == expected
    assert len(datasets.load_dataset(synthetic, "clips", cache_dir=tmp_path)["train"][0]["frames"]) == 32
    assert len(pandas.read_parquet(f"{synthetic}/records/joint")) == expected
    query = (
        f"select count(*) from '{synthetic}/records/joint/*.parquet' join '{synthetic}/clips/*.parquet' using (clip_id)"
    )
    assert duckdb.sql(query).fetchall() == [(expected,)]
    assert pq.ParquetFile(next(Path(synthetic).glob("clips/*"))).metadata.row_group(0).column(0).compression == "ZSTD"


def test_validate_finds_a_changed_a_missing_and_a_stray_file(own_copy):
    assert gift_json("validate", own_copy)["valid"]
    changed, missing = (own_copy / shard.path for shard in Dataset(own_copy).shards("joint")[:2])
    changed.write_bytes(changed.read_bytes()[:-1] + b"x")
    missing.rename(missing.with_name("stray.parquet"))
    result = gift("validate", own_copy)
    assert result.exit_code == 1 and all(word in result.output for word in ("checksum", "missing", "stray"))


@pytest.mark.parametrize(
    ("change", "message"),
    [({"evidence_ids": ["x"]}, "no evidence x"), ({"clip_id": "x"}, "no clip x"), ({"response": ""}, "$.response")],
)
def test_validate_reads_every_row(own_copy, change, message):
    assert any(message in fault for fault in faults_after(own_copy, "joint", change))


@pytest.mark.parametrize(
    ("people", "perceivers", "columns"),
    [([], [], ["words", "turns", "tracks", "evidence"]), ([], ["mine.py:Mine"], ["words", "turns"]), (None, [], [])],
)
def test_validate_looks_up_every_person(own_copy, people, perceivers, columns):
    faults = faults_after(own_copy, "clips", {"people": people}, perceivers)
    assert [fault.partition("): ")[2] for fault in faults if "people" in fault.partition("): ")[2]] == [
        f"person 1 is in its {column}, and not among its people" for column in columns
    ]


def faults_after(own_copy, table_name, change, perceivers=()):
    """Changes the table's first row, and keeps the file's checksum true."""
    manifest = json.loads((own_copy / "manifest.json").read_text())
    manifest["settings"]["perceive"]["extra"] = perceivers
    entry = next(entry for entry in manifest["files"] if entry["table"] == table_name)
    table = pq.read_table(own_copy / entry["path"])
    rows = table.to_pylist()
    pq.write_table(pa.Table.from_pylist([rows[0] | change, *rows[1:]], table.schema), own_copy / entry["path"])
    entry["sha256"] = storage.with_stream(str(own_copy / entry["path"]), checksum)
    (own_copy / "manifest.json").write_text(json.dumps(manifest))
    return list(find_faults(Dataset(own_copy)))


def test_a_newer_format_asks_for_an_upgrade(tmp_path):
    (tmp_path / "manifest.json").write_text('{"format_version": 3}')
    with pytest.raises(GiftError, match="Upgrade"):
        Dataset(tmp_path)


def test_a_reader_sees_a_whole_dataset_at_every_step_of_publishing(tmp_path, monkeypatch):
    synthetic_dataset(tmp_path, 6)
    seen = set()

    def watched(action):
        def act(*arguments):
            action(*arguments)
            seen.add(sum(1 for _ in Dataset(tmp_path).clips()))
            assert sum(1 for _ in Dataset(tmp_path).records()) == Dataset(tmp_path).count()

        return act

    for name in ("move", "delete"):
        monkeypatch.setattr(storage, name, watched(getattr(storage, name)))
    synthetic_dataset(tmp_path, 9)
    assert seen == {6, 9} and not list(find_faults(Dataset(tmp_path)))


def test_forget_leaves_no_trace(own_copy):
    before = Dataset(own_copy)
    clip = before.clip(next(record for record in before.records("joint", "train") if record.options).clip_id)
    name = clip.source_uri.rpartition("/")[2]
    assert forget(own_copy, name) == clip.source_id == (own_copy / "forgotten.txt").read_text().strip()
    after = Dataset(own_copy)
    assert not list(find_faults(after)) and after.count("clips") == 39 == after.manifest.counts["clips"]["video"]
    assert not any(clip.source_id in repr(row) for row in after.rows(after.shards() + after.shards("rejected")))
    assert not list(own_copy.rglob(f"*{clip.source_id}*")) and name not in (own_copy / "report/index.html").read_text()
    assert audit(own_copy, language_model=None).blind[0].accuracy.value == pytest.approx(
        audit(own_copy, language_model=None).blind[0].chance
    )
    with pytest.raises(GiftError, match="no source"):
        forget(own_copy, "never-there.mp4")


def test_the_card_and_the_report(synthetic):
    card, page = (Path(synthetic, name).read_text() for name in ("README.md", "report/index.html"))
    assert all(
        text in card for text in ("not felt emotion", "at work and in school", "model-labelled", "longest option")
    )
    assert "data:image/jpeg" in page and "<script" not in page and "http" not in page.replace("http-equiv", "")
    dataset = Dataset(synthetic)
    assert show(dataset, next(dataset.records("joint")))._repr_html_().count("<img") == 8


def test_no_blind_predictor_beats_chance_on_twins(synthetic):
    found = audit(synthetic, language_model=None)
    assert len(found.blind) == 3 and found.videos_in_two_splits == 0
    assert all(blind.accuracy.value == pytest.approx(blind.chance) for blind in found.blind)


def test_the_audit_exposes_social_iq_2(formats, tmp_path):
    found = gift_json(
        "audit", formats / "social-iq-2/qa/qa_val.json", "--language-model", "none", "--hard", tmp_path / "hard.jsonl"
    )
    scores = {blind["predictor"]: blind["accuracy"]["value"] for blind in found["blind"]}
    assert scores["longest option"] == pytest.approx(0.351, abs=0.005) and scores["trained text-only model"] >= 0.573
    again = audit(tmp_path / "hard.jsonl", language_model=None)
    assert 0 < again.multiple_choice < 400 and again.blind[0].accuracy.value < 0.05
