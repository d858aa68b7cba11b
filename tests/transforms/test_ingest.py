import os
import shutil
import subprocess
from pathlib import Path

import pytest

from gift.building.lease import leased
from gift.pipelines.plan import work_store
from gift.runtime import ffmpeg as programs
from gift.runtime.errors import InputError
from gift.transforms.ingest.identify import identify, seen_sources
from gift.transforms.ingest.matching import best_match, sidecar_language
from gift.transforms.settings import IngestSettings
from tests.making import GIFT, clips_of, failures, gift, gift_json, pattern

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


def test_names_find_their_files():
    files = [
        ("/a/x/3.mp4", "1", True),
        ("/a/y/3.mp4", "2", True),
        ("/a/t.v2.wav", "3", False),
        ("/a/t.v2.mp4", "4", True),
    ]
    assert [best_match(name, files) for name in ("y/3", "z/3", "t.v2", "T.v2.wav")] == [
        "/a/y/3.mp4",
        None,
        "/a/t.v2.mp4",
        "/a/t.v2.wav",
    ]
    with pytest.raises(InputError, match="could be"):
        best_match("3.mp4", files)
    subtitles = ["/a/t.srt", "/a/t.en-US.vtt", "/a/t.mp4.srt", "/a/t.part2.srt", "/b/t.srt"]
    assert [sidecar_language("/a/t.mp4", name) for name in subtitles] == ["", "en-us", "", None, None]


def test_seen_sources_are_listed_in_both_formats(videos, tmp_path):
    out = shutil.copytree(Path(__file__).parents[1] / "fixtures/format-1-work/out", tmp_path / "out")
    store = work_store(str(out))
    identity = identify(str(videos / "good.mp4"), store, IngestSettings())
    seen = list(seen_sources(store))
    assert {(entry.source_id, entry.uri) for entry in seen} == {
        ("36f3a1ab5cd61927d2ac", None),
        ("8c39f84f3787f6a83ca8", None),
        (identity.source_id, str(videos / "good.mp4")),
    }
    assert all((out / "work" / entry.entry_name).is_file() for entry in seen)
