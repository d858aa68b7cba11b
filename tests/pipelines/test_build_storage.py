"""Builds over object stores, and over storage that fails."""

import errno
import io
import shutil
import threading

import pytest

from gift import Dataset, GiftError, build, forget
from gift.building.lease import leased
from gift.integrity import find_faults
from gift.pipelines.plan import work_store
from gift.runtime import storage
from gift.transforms.ingest.listing import list_files
from tests.making import gift, pattern
from tests.synthetic.datasets import synthetic_dataset


def test_a_folder_in_a_bucket_is_named_plainly_or_by_a_pattern(bucket):
    uris = [f"{bucket.root}/many [1]/{number:02d}.mp4" for number in range(12)]
    for uri in uris:
        storage.write(uri, b"x")
    assert [item.uri for item in list_files(f"{bucket.root}/many [1]")] == uris
    assert [item.uri for item in list_files(f"{bucket.root}/many*/1?.mp4") if not item.is_companion] == uris[10:]


def test_a_dataset_in_a_bucket_is_the_same_as_on_disk(s3, tmp_path):
    made = f"{s3.root}/made"
    remote, local = (Dataset(synthetic_dataset(out, 2)) for out in (made, tmp_path))
    assert remote.manifest == local.manifest and not list(find_faults(remote)) and not list(remote.failures())
    forget(made, "clip-0.mp4")
    assert Dataset(made).count("clips") == 1


def test_a_datasets_files_never_reach_arrows_threads(synthetic, monkeypatch):
    """Where they did, a command that had finished its work would now and then abort as it exited."""
    readers = set()

    class Watched(io.FileIO):
        def read(self, *size):
            readers.add(threading.get_ident())
            return super().read(*size)

    monkeypatch.setattr(storage, "open_file", Watched)
    dataset = Dataset(synthetic)
    assert dataset.clip(next(dataset.records()).clip_id) and dataset.table(dataset.shards("clips")[0]).num_rows
    assert readers == {threading.get_ident()}


def test_one_run_at_a_time_holds_a_bucket(bucket):
    store = work_store(f"{bucket.root}/held")
    with leased(store), pytest.raises(GiftError, match="Another run"), leased(store):
        pass
    assert not list(storage.walk(f"{bucket.root}/held"))


def test_a_build_finds_nothing_cached_in_a_new_bucket_and_everything_the_second_time(bucket, tmp_path):
    storage.upload(pattern(tmp_path / "a.mp4"), f"{bucket.root}/videos/a b.mp4")
    first, second = (
        build(f"{bucket.root}/videos", f"{bucket.root}/out", until="decode", progress=False) for _ in range(2)
    )
    assert (first.stages["decode"]["computed"], second.stages["decode"]["cached"], first.failures) == (1, 1, 0)


def test_a_full_disk_stops_the_run_and_a_rerun_finishes_it(tmp_path, monkeypatch):
    (tmp_path / "in").mkdir()
    for tone in (200, 300):
        pattern(tmp_path / f"in/{tone}.mp4", tone=tone)
    copy, room = shutil.copyfileobj, [1]

    def filling(source, target, length):
        if len(source.getvalue()) > 50_000 and not (room and room.pop()):
            target.write(source.read(100))
            raise OSError(errno.ENOSPC, "No space left on device")
        copy(source, target, length)

    with monkeypatch.context() as patch:
        patch.setattr(shutil, "copyfileobj", filling)
        result = gift("build", tmp_path / "in", "--out", tmp_path / "out", "--until", "decode")
    assert result.exit_code == 1 and "No space left" in result.output and not list(tmp_path.rglob("*.partial"))
    decode = build(tmp_path / "in", tmp_path / "out", until="decode", progress=False).stages["decode"]
    assert (decode["cached"], decode["computed"], decode["clips"]) == (1, 1, 2)


@pytest.mark.parametrize("flags", [["--dry-run"], ["--runner", "flink"]])
def test_someone_elses_folder_is_refused_before_anything_starts(flags, tmp_path):
    (tmp_path / "mine").mkdir()
    (tmp_path / "mine/README.md").write_text("Mine.")
    result = gift("build", pattern(tmp_path / "a.mp4"), "--out", tmp_path / "mine", *flags)
    assert "gift did not write" in result.output and [path.name for path in (tmp_path / "mine").iterdir()] == [
        "README.md"
    ]
