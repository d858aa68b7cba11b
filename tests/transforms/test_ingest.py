import errno
import os
import shutil
import subprocess
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from gift.building.lease import leased
from gift.pipelines.plan import Plan, work_store
from gift.pipelines.settings import Settings
from gift.runtime import ffmpeg as programs
from gift.runtime import storage
from gift.runtime.errors import BugError, InputError
from gift.transforms.decode.stage import decode_or_fail
from gift.transforms.engine import counters
from gift.transforms.engine.failures import guarded
from gift.transforms.ingest.globs import compile_glob
from gift.transforms.ingest.identify import content_id, identify, seen_sources
from gift.transforms.ingest.importers import annotation_file
from gift.transforms.ingest.inventory import take_inventory
from gift.transforms.ingest.listing import list_files
from gift.transforms.ingest.sources import examine, merge_into_sources
from gift.transforms.ingest.splits import SplitClaims, assign_splits, choose_split
from gift.transforms.settings import IngestSettings
from tests.making import GIFT, clips_of, failures, gift, gift_json, pattern

FIXTURES = Path(__file__).parents[1] / "fixtures"
CUE = "1\n00:00:00,100 --> 00:00:00,900\nHello there.\n"
NAMES = [
    "a b.mp4",
    'it\'s "so".mp4',
    "12:30 [take 2].mp4",
    "100%d.mp4",
    "-dash.mp4",
    "видео 视频.mp4",
    "concat:a|b.mp4",
]


@pytest.fixture
def videos(tmp_path):
    (folder := tmp_path / "in [1]").mkdir()
    pattern(folder / "good.mp4")
    return folder


def decode(source, out, *more):
    return gift_json("build", source, "--out", out, "--until", "decode", *more)["stages"]


def test_any_name_works(videos, tmp_path):
    for tone, name in enumerate(NAMES):
        pattern(videos / name, 1, 200 + tone)
    assert decode(videos, tmp_path / "out")["decode"]["clips"] == len(NAMES) + 1
    assert failures(tmp_path / "out") == []


def test_a_copy_or_a_rename_is_one_source_and_no_new_work(videos, tmp_path):
    decode(videos, tmp_path / "out")
    shutil.copy(videos / "good.mp4", videos / "copy.mp4")
    (videos / "good.mp4").rename(videos / "renamed.mov")
    stages = decode(videos, tmp_path / "out")
    assert (stages["ingest"]["sources"], stages["ingest"]["copies"]) == (1, 1) and "computed" not in stages["decode"]


def test_each_bad_file_costs_one_line(videos, tmp_path):
    whole = pattern(tmp_path / "whole.mp4", 6).read_bytes()
    (videos / "empty.mp4").touch()
    (videos / "notes.mp4").write_text("Not a video.\n" * 50)
    (videos / "cut.mp4").write_bytes(whole[: len(whole) // 2])
    (videos / "list.mp4").write_text(
        f"#EXTM3U\n#EXT-X-TARGETDURATION:6\n#EXTINF:6,\n{tmp_path}/whole.mp4\n#EXT-X-ENDLIST\n"
    )
    (videos / "script.mp4").write_text("ffconcat version 1.0\nfile good.mp4\n")
    (videos / "gone.mp4").symlink_to(tmp_path / "nowhere")
    os.mkfifo(videos / "pipe.mp4")
    assert decode(videos, tmp_path / "out")["decode"]["clips"] == 1
    lines = failures(tmp_path / "out")
    causes = {os.path.basename(line["source_uri"]): line["error"] for line in lines}
    assert len(lines) == len(causes) == 7
    assert "empty" in causes["empty.mp4"] and "truncated" in causes["cut.mp4"] and "playlists" in causes["script.mp4"]


def test_a_hung_ffmpeg_is_ended(videos, tmp_path, monkeypatch):
    (tmp_path / "hang").write_text("#!/bin/sh\nexec sleep 600\n")
    (tmp_path / "hang").chmod(0o755)
    monkeypatch.setattr("gift.transforms.decode.command.program", lambda name: str(tmp_path / "hang"))
    with pytest.raises(InputError, match="hung"):
        clips_of(videos / "good.mp4", tmp_path, **{"ingest.timeout": 3})


@pytest.mark.parametrize("limit", [{"ingest.max_hours": 0.0001}, {"ingest.max_side": 100}])
def test_limits_are_named(videos, tmp_path, limit):
    with pytest.raises(InputError, match=next(iter(limit))):
        clips_of(videos / "good.mp4", tmp_path, **limit)


def test_a_file_a_glob_and_a_manifest_are_sources(tmp_path):
    (folder := tmp_path / "in" / "deep").mkdir(parents=True)
    pattern(folder / "a.mp4"), pattern(folder.parent / "b.mp4", tone=300), pattern(folder / "c.mov", tone=200)
    (tmp_path / "list.csv").write_text("Video;Split\nin/deep/a.mp4;val\nin/lost.mp4;\n")
    expected = {folder / "a.mp4": 1, tmp_path / "in/*.mp4": 1, tmp_path / "in/**/*.mp4": 2, tmp_path / "list.csv": 1}
    for source, count in expected.items():
        assert gift_json("ingest", source, "--out", tmp_path / "out")["stages"]["ingest"]["sources"] == count
    assert failures(tmp_path / "out")[0]["source_uri"].endswith("lost.mp4")


def test_missing_media_is_counted_and_named(videos, tmp_path):
    (tmp_path / "q.csv").write_text(
        "video,question,start\ngood,Who?,\nlost.mp4,Who?,\nlost.mp4,Why?,\ngood.mp4,When?,soon\n"
    )
    assert decode(videos, tmp_path / "out", "--questions", tmp_path / "q.csv")["import"]["missing_media"] == 1
    bad_row, lost = failures(tmp_path / "out")
    assert "line 5" in bad_row["error"] and lost["source_uri"] == "lost.mp4" and "2 rows" in lost["error"]


def test_exit_codes(videos, tmp_path):
    (tmp_path / "none").mkdir()
    assert gift("ingest", tmp_path / "none", "--out", tmp_path / "out").exit_code == 1
    assert gift("ingest", tmp_path / "absent", "--out", tmp_path / "out").exit_code == 2
    assert gift("decode", "--out", tmp_path / "new").exit_code == 2
    result = gift("ingest", videos, "--out", tmp_path / "out", "--set", "decode.frmes=8")
    assert result.exit_code == 2 and "`decode.frames`" in result.output


def test_someone_elses_folder_is_not_overwritten(videos, tmp_path):
    (tmp_path / "README.md").write_text("Mine.")
    assert gift("ingest", videos, "--out", tmp_path).exit_code == 2
    (tmp_path / "project").mkdir()
    (tmp_path / "project/README.md").write_text("Mine.")
    assert "did not write" in gift("ingest", videos, "--out", tmp_path / "project").output


def test_a_second_run_on_one_output_is_refused(videos, tmp_path):
    with leased(work_store(str(tmp_path / "out"))):
        second = subprocess.run([*GIFT, "ingest", videos, "--out", tmp_path / "out"], capture_output=True, text=True)
    assert second.returncode == 1 and "Another run" in second.stderr


def test_help_imports_nothing_heavy():
    code = "import sys, gift.cli; print([m for m in ('numpy', 'apache_beam', 'torch', 'pyarrow') if m in sys.modules])"
    assert subprocess.check_output([GIFT[0], "-c", code], text=True).strip() == "[]"


def test_a_named_ffmpeg_folder_must_hold_it(tmp_path, monkeypatch):
    monkeypatch.setenv("GIFT_FFMPEG", str(tmp_path))
    with pytest.raises(Exception, match="GIFT_FFMPEG"):
        programs.installed_folder()


def test_seen_sources_are_listed_in_both_formats(videos, tmp_path):
    out = shutil.copytree(FIXTURES / "format-1-work/out", tmp_path / "out")
    store = work_store(str(out))
    identity = identify(str(videos / "good.mp4"), store, IngestSettings())
    seen = list(seen_sources(store))
    assert {(entry.source_id, entry.uri) for entry in seen} == {
        ("36f3a1ab5cd61927d2ac", None),
        ("8c39f84f3787f6a83ca8", None),
        (identity.source_id, str(videos / "good.mp4")),
    }
    assert all((out / "work" / entry.entry_name).is_file() for entry in seen)


def ingested(source, out, table=None, forgotten=()):
    """The sources by their paths from the source's folder, and the failures, without Beam."""
    files = []
    if table:
        (path := out.parent / ("labels.jsonl" if table.startswith("{") else "labels.csv")).write_text(table)
        files = [annotation_file(str(path), "csv")]
    intake = Plan(str(source), files, Settings()).intake(str(out), frozenset(forgotten))
    inventory = take_inventory(intake)
    examined = [examine(candidate, intake) for candidate in inventory.candidates]
    sources = merge_into_sources((one.file for one in examined if one.file), intake.settings)
    lines = inventory.failures + [line for one in examined for line in one.failures]
    return {os.path.relpath(found.uri, source): found for found in sources}, lines


@pytest.mark.parametrize("fate", ["absent", "damaged", "forgotten"])
def test_a_label_never_lands_on_another_video(tmp_path, fate):
    for number, person in enumerate(["P01", "P02"]):
        (tmp_path / "in" / person).mkdir(parents=True)
        second = pattern(tmp_path / "in" / person / "interview.mp4", 1, 200 + number)
    (tmp_path / "in/P02/interview.srt").write_text(CUE)
    forgotten = [content_id(str(second))] if fate == "forgotten" else []
    rows = ["P02/interview.mp4", "D:\\study\\p02\\Interview.MOV"]
    if fate == "absent":
        second.unlink()
    else:
        rows.append("interview")
    if fate == "damaged":
        second.write_bytes(b"Not a video.")
    table = "media,label,split\n" + "".join(f"{row},happy,test\n" for row in rows)
    sources, lines = ingested(tmp_path / "in", tmp_path / "out", table, forgotten)
    assert sources == ingested(tmp_path / "in", tmp_path / "out", None, forgotten)[0]
    assert list(sources) == ["P01/interview.mp4"] and not sources["P01/interview.mp4"].subtitles
    assert sorted(line.source_uri for line in lines if line.error.startswith("missing media")) == sorted(rows)


def test_a_bare_name_may_mean_several_copies(videos, tmp_path):
    (videos / "backup").mkdir()
    shutil.copy(videos / "good.mp4", videos / "backup")
    sources, lines = ingested(videos, tmp_path / "out", "media,label\ngood.mp4,happy\n")
    assert len(sources["good.mp4"].annotations) == 1 and not lines


def test_videos_that_share_a_person_share_a_split(tmp_path):
    (tmp_path / "in").mkdir()
    for tone, name in enumerate("abc"):
        pattern(tmp_path / f"in/{name}.mp4", 1, 200 + tone)
    shutil.copy(tmp_path / "in/b.mp4", tmp_path / "in/copy-of-b.mp4")
    table = "media,label,person,split\na,sad,amy,train\nb,sad,amy,\ncopy-of-b,sad,bob,\nc,sad,bob,test\n"
    sources, _ = ingested(tmp_path / "in", tmp_path / "out", table)
    assert [source.split for source in sources.values()] == ["test"] * 3
    counted = gift_json("ingest", tmp_path / "in", "--out", tmp_path / "out", "--labels", tmp_path / "labels.csv")
    assert counted["stages"]["ingest"]["split_overruled"] == 1


def test_a_chain_of_any_depth_is_one_group():
    claims = {f"s{n}": SplitClaims(set(), {f"p{n}", f"p{n + 1}"}) for n in range(5000)}
    assert len(set(assign_splits(claims, IngestSettings()).values())) == 1


@given(st.lists(st.sets(st.sampled_from("abcdefghijklmnop"), max_size=3), max_size=12))
def test_no_person_is_in_two_splits_and_the_unlinked_keep_their_own(casts):
    settings = IngestSettings(test_share=0.3, validation_share=0.3)
    splits = assign_splits({f"s{n}": SplitClaims(set(), cast) for n, cast in enumerate(casts)}, settings)
    for n, cast in enumerate(casts):
        linked = [m for m, other in enumerate(casts) if other & cast]
        assert all(splits[f"s{m}"] == splits[f"s{n}"] for m in linked)
        if all(casts[m] == cast for m in linked):
            assert splits[f"s{n}"] == choose_split(f"s{n}", [], cast, settings)


def listed_below(root):
    items, counts = counters.with_counts(lambda source: list(list_files(source)), root)
    return sorted(item.uri.removeprefix(f"{root}/") for item in items), counts["ingest/skipped_own"]


def check_own_folders_are_skipped(root, scratch):
    scratch.mkdir()
    shutil.copytree(FIXTURES / "format-1-work/out", scratch / "dataset")
    shutil.copytree(FIXTURES / "format-1-work/out/work", scratch / "begun/work")
    shutil.copytree(FIXTURES / "format-1-run", scratch / "deep/run")
    assert gift("export", FIXTURES / "format-1", "--format", "llava", "--to", scratch / "export").exit_code == 0
    for path in filter(Path.is_file, scratch.rglob("*")):
        storage.write(f"{root}/{path.relative_to(scratch)}", path.read_bytes())
    mine = ["mine/README.md", "mine/a.mp4", "mine/checkpoint.safetensors", "mine/manifest.json", "mine/work/plan.json"]
    for name in mine:
        storage.write(f"{root}/{name}", b'Mine, to become "# A GIFT dataset" one day.')
    assert listed_below(root) == (mine, 4)
    media = sorted(os.listdir(scratch / "export/media"))
    assert media and listed_below(f"{root}/export/media") == (media, 0)
    assert f"media/{media[0]}" in listed_below(f"{root}/export")[0]


def test_what_gift_wrote_is_no_source(tmp_path):
    check_own_folders_are_skipped(str(tmp_path / "in"), tmp_path / "scratch")


def test_what_gift_wrote_in_a_bucket_is_no_source(bucket, tmp_path):
    check_own_folders_are_skipped(f"{bucket.root}/with own", tmp_path / "scratch")


@pytest.mark.parametrize("how", [["--until", "decode"], ["--dry-run"]])
def test_nothing_of_a_forgotten_source_is_stored(videos, tmp_path, how):
    (videos / "good.srt").write_text(CUE)
    (out := tmp_path / "out").mkdir()
    source_id = content_id(str(videos / "good.mp4"))
    identify(str(videos / "good.mp4"), work_store(str(out)), IngestSettings())
    (out / "forgotten.txt").write_text(f"{source_id}\n")
    for _ in ("from the cache", "afresh"):
        assert "Nothing usable" in gift("build", videos, "--out", out, *how).output
        for path in (out / "work").rglob("*"):
            stored = path.read_bytes() if path.is_file() else b""
            assert source_id not in str(path) and source_id.encode() not in stored and b"good." not in stored


def test_a_dry_run_takes_subtitles_and_rows_as_a_build_does(videos, tmp_path, monkeypatch):
    (videos / "good.srt").write_text(CUE)
    gone = pattern(videos / "gone.mp4", 1, 200)
    (tmp_path / "out").mkdir()
    (tmp_path / "out/forgotten.txt").write_text(content_id(str(gone)))
    table = "media,label,end\ngood,happy,1\nP02/good.wav,sad,0.5\nP01/good.wav,sad,0.5\n"
    built, _ = ingested(videos, tmp_path / "out", table, [content_id(str(gone))])
    decoded = []
    monkeypatch.setattr("gift.building.estimate.decode_or_fail", lambda source, *_: decoded.append(source) or [])
    gift("build", videos, "--out", tmp_path / "out", "--labels", tmp_path / "labels.csv", "--dry-run")
    assert decoded == [built["good.mp4"]] and len(decoded[0].subtitles) == len(decoded[0].annotations) == 1


@pytest.mark.parametrize("number", [errno.EACCES, errno.EIO, errno.ENOENT, errno.ESTALE])
@pytest.mark.parametrize("call", ["os.stat", "PIL.Image.open", "gift.transforms.ingest.identify.checksum"])
def test_a_file_that_cannot_be_read_costs_one_line(videos, tmp_path, monkeypatch, call, number):
    intake = Plan(str(videos), [], Settings()).intake(str(tmp_path / "out"), frozenset())
    (candidate,) = take_inventory(intake).candidates

    def refuse(*_, **__):
        raise OSError(number, os.strerror(number))

    with monkeypatch.context() as patch:
        patch.setattr(call, refuse)
        (line,) = examine(candidate, intake).failures
    assert line.source_uri.endswith("good.mp4") and os.strerror(number)[1:12] in line.error


def test_a_folder_that_cannot_be_entered_costs_one_line(videos, tmp_path, monkeypatch):
    (videos / "locked").mkdir()

    def refusing(call):
        def refuse(path):
            if str(path).endswith("locked"):
                raise PermissionError(errno.EACCES, "Permission denied", path)
            return call(path)

        return refuse

    for name in ("scandir", "listdir"):
        monkeypatch.setattr(os, name, refusing(getattr(os, name)))
    sources, (line,) = ingested(videos, tmp_path / "out")
    assert list(sources) == ["good.mp4"] and line.source_uri.endswith("locked") and "Permission denied" in line.error


def test_a_missing_ffprobe_is_no_fault_of_the_file(videos, tmp_path, monkeypatch):
    monkeypatch.setattr("gift.transforms.ingest.probe.program", lambda name: str(tmp_path / name))
    with pytest.raises(BugError, match="ffprobe"):
        guarded("good.mp4", "ingest", lambda: ingested(videos, tmp_path / "out"))


@pytest.mark.parametrize("name", ["a.mp4", "a.png"])
def test_a_file_that_vanishes_before_decoding_costs_one_line(bucket, tmp_path, name):
    path = tmp_path / name
    pattern(path, 1) if name.endswith("mp4") else Image.new("RGB", (8, 8)).save(path)
    storage.upload(path, remote := f"{bucket.root}/vanishing/{name}")
    settings = Settings()
    for uri in (str(path), remote):
        (source,) = ingested(uri, tmp_path / "out")[0].values()
        storage.delete([uri])
        (line,) = decode_or_fail(source, work_store(str(tmp_path / "out")), settings.decode, settings.ingest)
        assert line.source_uri == uri and "no such file" in line.error.lower()


def test_half_a_character_in_a_table_costs_one_line(videos, tmp_path):
    (videos / "list.jsonl").write_text('{"video": "good.mp4"}\n{"video": "a\\ud800"}\n{"video": "a\\u0000"}\n')
    table = '{"media": "good", "label": "sad"}\n{"media": "\\ud800", "label": "sad"}\n'
    sources, lines = ingested(videos / "list.jsonl", tmp_path / "out", table)
    assert [len(source.annotations) for source in sources.values()] == [1] and len(lines) == 3


@pytest.mark.parametrize(
    ("glob", "matched"),
    [
        ("/*.mp4", ["/a.mp4", "/[.mp4"]),
        ("/**.mp4", ["/a.mp4", "/[.mp4", "/x/a.mp4", "/x/y/b.mp4"]),
        ("/x/**/?.mp4", ["/x/a.mp4", "/x/y/b.mp4"]),
        ("/**/[!a[].mp4", ["/x/y/b.mp4"]),
        ("/[a-c].mp4", ["/a.mp4"]),
        ("/[.mp4", ["/[.mp4"]),
        ("/[z-a].mp4", []),
    ],
)
def test_globs(glob, matched):
    paths = ["/a.mp4", "/[.mp4", "/a_mp4", "/a.mp4.txt", "/x/a.mp4", "/x/y/b.mp4"]
    assert list(filter(compile_glob(glob).fullmatch, paths)) == matched


def test_ingest_imports_no_reader_until_it_needs_one():
    heavy = ("PIL", "av", "cv2", "h5py", "pysubs2", "charset_normalizer", "pyarrow", "numpy", "apache_beam")
    code = f"import sys, gift.transforms.ingest.sources; print([m for m in {heavy} if m in sys.modules])"
    assert subprocess.check_output([GIFT[0], "-c", code], text=True).strip() == "[]"
