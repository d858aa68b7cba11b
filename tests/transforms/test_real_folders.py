"""Folders as downloaders and the corpora's own scripts leave them. The commands are those of docs/sources.md."""

import json
import shutil

import pytest
from PIL import Image

from gift.pipelines.plan import Plan
from gift.pipelines.settings import Settings
from gift.transforms.engine.notices import Notice
from gift.transforms.ingest.importers import annotation_file
from gift.transforms.ingest.inventory import take_inventory
from tests.making import clips_of, failures, ffmpeg, gift_json, pattern, pixels

CUE = "WEBVTT\n\n00:00.100 --> 00:00.900\nHello there.\n"
TVQA_CLIP = "friends_s01e02_seg01_clip_03"


def laid_out(folder, *names):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(CUE)
    return folder


def inventory(source, *tables):
    """(candidates by name, notices)"""
    files = [annotation_file(str(table), "questions") for table in tables]
    found = take_inventory(Plan(str(source), files, Settings()).intake("/nowhere", frozenset()))
    assert all(isinstance(line, Notice) for line in found.failures), found.failures
    return {own.listed.uri.rpartition("/")[2]: own for own in found.candidates}, found.failures


def test_a_downloaders_leftovers_are_no_sources(tmp_path):
    ends = ["mp4", "f137.mp4", "f140-drc.m4a", "temp.mp4", "webp", "info.json", "description", "m4a"]
    others = ["next.mp4.part", "unmerged.f137.mp4", "photo.jpg", "own.mp4", "own.wav"]
    sources, notices = inventory(laid_out(tmp_path, *(f"talk [a1].{end}" for end in ends), *others))
    assert set(sources) == {"talk [a1].mp4", *others[1:]} and len(notices) == 8
    (tmp_path / "q.csv").write_text("video,question\ntalk [a1].webp,Who?\n")
    assert "talk [a1].webp" in inventory(tmp_path, tmp_path / "q.csv")[0]


@pytest.mark.parametrize(
    ("video", "subtitles", "language"),
    [
        ("talk.mp4", "talk.transcript.vtt", None),
        ("talk.mp4", "talk_en.srt", "en"),
        ("talk.mp4", "Talk-captions.srt", None),
        ("talk.mp4", "transcript/talk.vtt", None),
        ("videos/talk.mp4", "Subs/talk.fr.vtt", "fr"),
    ],
)
def test_subtitles_nearby_are_used_and_strays_are_named(tmp_path, video, subtitles, language):
    laid_out(tmp_path, video, subtitles, video.replace("talk.mp4", "talk_two.srt"))
    for source in (tmp_path, tmp_path / video, (tmp_path / video).parent):
        sources, (notice,) = inventory(source)
        assert sources["talk.mp4"].sidecars == [(str(tmp_path / subtitles), language)]
        assert notice.source_uri.endswith("talk_two.srt")


def test_social_iq_2_gives_its_videos_transcripts_and_splits(tmp_path):
    corpus = tmp_path / "siq2"
    for name in ("-a1", "b2"):
        frames = [f"frames/{name}/{name}_{at:03}.jpg" for at in range(3)]
        laid_out(corpus, f"transcript/{name}.vtt", f"audio/mp3/{name}.mp3", f"audio/wav/{name}.wav", *frames)
        pattern(laid_out(corpus, f"video/{name}.mp4") / f"video/{name}.mp4", tone=100 * len(name))
    row = {"qid": "1", "q": "Why?", "vid_name": "-a1", "ts": "0.00-2.00", "a0": "Joy", "a1": "Fear", "answer_idx": 0}
    laid_out(corpus, "download_all.py", "trims.json", "qa/qa_val.json")
    (corpus / "qa/qa_val.json").write_text(json.dumps(row))
    (corpus / "original_split.json").write_text(json.dumps({"subsets": {"clips": {"val": ["-a1"], "test": ["b2"]}}}))
    for source in (corpus, corpus / "video"):
        sources, _ = inventory(source, corpus / "qa")
        found = {name: (own.listed.split, len(own.sidecars), len(own.annotations)) for name, own in sources.items()}
        assert found == {"-a1.mp4": ("validation", 1, 1), "b2.mp4": ("test", 1, 0)}
    summary = gift_json("build", corpus, "--questions", corpus / "qa", "--out", tmp_path / "out", "--until", "decode")
    assert (summary["stages"]["decode"]["clips"], summary["noticed"], summary["failures"]) == (
        2,
        {"ignored": 13, "dropped": 1},
        0,
    )


def test_melds_folders_give_splits_to_unlabelled_files_too(tmp_path):
    names = [
        "train/dia0_utt0.mp4",
        "dev_splits_complete/dia1_utt0.mp4",
        "x/final_videos_testdia2_utt0.mp4",
        "test/a.mp4",
    ]
    splits = {name: own.listed.split for name, own in inventory(laid_out(tmp_path, *names))[0].items()}
    assert [splits[name.partition("/")[2]] for name in names] == ["train", "validation", "test", None]


def test_a_tvqa_folder_of_frames_is_a_video(tmp_path):
    corpus = laid_out(tmp_path / "tvqa", f"tvqa_subtitles/{TVQA_CLIP}.srt")
    (frames := corpus / "frames_hq/friends_frames" / TVQA_CLIP).mkdir(parents=True)
    for number in (1, 2, 3, 5, 6):
        Image.new("RGB", (64, 36), (40 * number,) * 3).save(frames / f"{number:05}.jpg")
    row = {"qid": 1, "q": "Who?", "a0": "A", "a1": "B", "ts": "0.5-1.5", "vid_name": TVQA_CLIP, "show_name": "Friends"}
    (table := corpus / "tvqa_val.jsonl").write_text(json.dumps(row))
    (source,) = inventory(corpus, table)[0].values()
    assert (source.listed.uri, len(source.sidecars), len(source.annotations)) == (str(frames), 1, 1)
    (clip,) = clips_of(frames, tmp_path)
    assert clip.ref.end == 2 and clip.timeline.frame_times == [0, 0.333, 0.667, 1.333, 1.667]
    assert [pixels(frame).mean() for frame in clip.frames] == pytest.approx([40, 80, 120, 200, 240], abs=3)
    assert clips_of(shutil.copytree(frames, tmp_path / TVQA_CLIP), tmp_path)[0].ref.source_id == clip.ref.source_id
    summary = gift_json("build", corpus, "--questions", table, "--out", tmp_path / "out", "--until", "decode")
    assert summary["stages"]["decode"]["clips"] == 2 and not failures(tmp_path / "out")


@pytest.mark.parametrize(
    ("flag", "table", "media"),
    [
        ("--labels", "meld/dev_sent_emo.csv", "dev_splits_complete/dia0_utt0.mp4"),
        ("--labels", "cmu-mosei/label.csv", "Segmented/Combined/-3g5yACwYnA_10.mp4"),
        ("--labels", "expw/label.lst", "origin/angry_actor_104.jpg"),
        ("--labels", "crema-d/processedResults/tabulatedVotes.csv", "VideoFlash/1001_IEO_HAP_LO.flv"),
        ("--labels", "audiocaps/val.csv", "YvfY_TJq7n_U.wav"),
        ("--questions", "next-qa/val.csv", "1106/4010069381.mp4"),
    ],
)
def test_a_published_table_finds_its_media(formats, tmp_path, flag, table, media):
    path = laid_out(tmp_path / "corpus", media) / media
    ffmpeg("-f lavfi -i testsrc2=d=0.2 " + ("-frames:v 1" if path.suffix == ".jpg" else "-f lavfi -i sine=d=0.2"), path)
    file = annotation_file(str(formats / table), "csv" if flag == "--labels" else "questions")
    found = take_inventory(
        Plan(str(tmp_path / "corpus"), [file], Settings()).intake(str(tmp_path / "out"), frozenset())
    )
    assert found.candidates[0].annotations
