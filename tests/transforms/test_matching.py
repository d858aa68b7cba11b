import sys

import pytest

from gift.transforms.elements import Annotation
from gift.transforms.ingest.importers import annotation_file, read_annotations
from gift.transforms.ingest.matching import match_annotations
from gift.transforms.ingest.sidecars import pair_sidecars

ROOT = "/nowhere/study"


def landing(rows, files, root=ROOT):
    """The file that each row lands on, or None."""
    rows = [Annotation(media=row, origin="test") if isinstance(row, str) else row for row in rows]
    matches = match_annotations(rows, [f"{root}/{file}" for file in files], root, lambda uris: False)
    landed = {row.media: uri.removeprefix(f"{root}/") for uri, own in matches.found.items() for row in own}
    assert {row.media for own in matches.missing.values() for row in own} == {row.media for row in rows} - set(landed)
    return [landed.get(row.media) for row in rows]


@pytest.mark.parametrize(
    ("row", "files"),
    [
        ("videos/a.mp4", ["a.mp4"]),
        ("old/a.mp4", ["a.mp4", "b.mp4"]),
        ("D:\\data\\a.mp4", ["a.mp4"]),
        ("/home/amy/thesis/a.mp4", ["a.mp4"]),
        ("s3://bucket/old/a.mp4", ["a.mp4"]),
        ("videos/a.mp4", ["clips/a.mp4"]),
        ("videos/3.mp4", ["3.mp4"]),
        ("../P01/./a", ["P01/a.mp4", "P02/a.mp4"]),
        ("C:\\thesis\\p01\\A.MP4", ["videos/P01/a.mp4", "videos/P02/a.mp4"]),
        ("P01/a.mp4", ["P01/video/a.mp4"]),
        (f"{ROOT}/a.mp4", ["a.mp4", "study/a.mp4"]),
        ("a.flv", ["P01/a.mp4"]),
        ("a", ["a.mp4", "a.wav", "a.jpg", "a.json"]),
        ("a", ["a.wav", "a.txt"]),
        ("a", ["a.unusual"]),
        ("T.v2.wav", ["t.v2.wav", "t.v2.mp4", "t.mp4"]),
        ("t.v2", ["t.v2.mp4", "t.mp4"]),
        ("y/3", ["y/3.mp4", "x/3.mp4"]),
        ("A", ["A.mp4", "a.mp4"]),
        ("p1\\a.mp4", ["p1/a.mp4", "P1/a.mp4"]),
        ("Zo\u00eb/caf\u00e9.mp4", ["Zoe\u0308/cafe\u0301.mp4", "Zoe/caf\u00e9.mp4"]),
    ],
)
def test_a_name_finds_its_file(row, files):
    assert landing([row], files) == files[:1]


@pytest.mark.parametrize(
    ("row", "files"),
    [
        ("bob/a.mp4", ["amy/a.mp4"]),
        ("bob/a", ["amy/a.wav"]),
        ("E:\\study\\BOB\\a.mov", ["amy/a.mp4"]),
        ("/mnt/study/bob/a.mp4", ["amy/a.mp4"]),
        ("bob/front/a.mp4", ["amy/front/a.mp4"]),
        ("bob/videos/a.mp4", ["amy/clips/a.mp4"]),
        ("Zo\u00eb/a.mp4", ["Zoe/a.mp4"]),
        ("bob/a.mp4", ["a.mp4", "bob/b.mp4"]),
        ("bob/a.mp4", ["a.mp4", "amy/a.mp4"]),
        ("videos/a.mp4", ["clips/a.mp4", "videos/b.mp4"]),
        ("a.mp4", ["amy/a.mp4", "bob/a.mp4"]),
        ("a.mp4", ["a.jpg"]),
        ("z/3", ["3.mp4"]),
        ("/", ["a.mp4"]),
    ],
)
def test_a_name_does_not_find_another_file(row, files):
    assert landing([row], files) == [None]


@pytest.mark.parametrize(
    ("rows", "landed"),
    [
        (["amy/a.mp4", "bob/a.mp4", "a"], [None, None, "a.mp4"]),
        (["study/a.mp4", "pilot/a.mp4"], ["a.mp4", None]),
        (["study/b.mp4", "pilot/a.mp4"], [None, None]),
        (["a.mp4", "a.mov", "a.wav"], ["a.mp4", None, "a.mp4"]),
        (["a", "videos/a.mp4", "all/videos/a.mp4", "D:\\data\\a.mp4", "/old/a.mp4"], ["a.mp4"] * 5),
    ],
)
def test_the_other_rows_tell(rows, landed):
    assert landing(rows, ["a.mp4"]) == landed


def test_one_persons_folder_as_the_source(tmp_path):
    assert landing(["P02/a.mp4"], ["a.mp4"], "/nowhere/P01") == [None]
    assert landing(["/disk1/study/a.mp4"], ["a.mp4"], "/disk2/study") == ["a.mp4"]
    for folder, content in {"amy": "one", "bob": "another", "backup": "one"}.items():
        (tmp_path / folder).mkdir()
        (tmp_path / folder / "a.mp4").write_text(content)
    assert landing(["bob/a.mp4"], ["a.mp4"], f"{tmp_path}/amy") == [None]
    assert landing(["backup/a.mp4"], ["a.mp4"], f"{tmp_path}/amy") == ["a.mp4"]


def test_melds_splits_keep_to_their_folders(tmp_path):
    rows = []
    for split in ("dev", "train"):
        path = tmp_path / f"{split}_sent_emo.csv"
        path.write_text("Utterance,Emotion,Sentiment,Dialogue_ID,Utterance_ID\nHi.,joy,positive,0,0\n")
        rows += read_annotations(annotation_file(str(path), "csv"))

    def folders(rows, *present, root=ROOT):
        files = [f"{folder}/dia0_utt0.mp4" for folder in present]
        return [file and file.partition("/")[0] for file in landing(rows, files, root)]

    assert folders(rows, "train_splits", "dev_splits_complete") == ["dev_splits_complete", "train_splits"]
    assert folders(rows, "train", "dev", "test") == ["dev", "train"]
    assert folders(rows, "train") == [None, "train"]
    assert folders(rows[:1], "train_splits") == [None]
    assert folders(rows[:1], "sample") == ["sample"]
    assert landing(rows[:1], ["dia0_utt0.mp4"]) == ["dia0_utt0.mp4"]
    assert landing(rows[:1], ["dia0_utt0.mp4"], "/nowhere/train_splits") == [None]
    assert landing(rows, ["dia0_utt0.mp4"]) == [None, None]


def test_subtitles_go_to_their_own_video():
    expected = {
        "a/t.mp4": [("a/t.srt", None), ("a/T.en-US.vtt", "en-us"), ("a/t.mp4.srt", None), ("a/t.de.sdh.srt", "de")],
        "a/t.two.mp4": [("a/t.two.srt", None)],
        "a/U.mp4": [("a/U.srt", None)],
        "a/caf\u00e9.mp4": [("a/cafe\u0301.srt", None)],
    }
    others = ["a/u.mp4", "A/t.mp4", "a/t.jpg", "b/t.srt", "a/t.part2.srt", "a/t.forced.srt", "a/t.mov.srt"]
    assert pair_sidecars([*expected, *others, *(uri for own in expected.values() for uri, _ in own)]) == expected


def test_files_of_one_name_take_linear_work():
    def steps(count):
        """Every comparison is made in a line of Python, so this counts the lines run."""
        files = [f"p{number}/video.mp4" for number in range(count)]
        strays = ["video", *(f"q{number}/video.mp4" for number in range(count))]
        beside = [f"{ROOT}/p{number}/video.{suffix}" for number in range(count) for suffix in ("mp4", "en.srt")]
        lines = 0

        def trace(*_):
            nonlocal lines
            lines += 1
            return trace

        before = sys.gettrace()
        sys.settrace(trace)
        try:
            landed, paired = landing(files + strays, files), pair_sidecars(beside)
        finally:
            sys.settrace(before)
        assert landed == files + [None] * len(strays)
        assert [paired[video] for video in beside[::2]] == [[(sidecar, "en")] for sidecar in beside[1::2]]
        return lines

    assert steps(3000) < 11 * steps(300)
