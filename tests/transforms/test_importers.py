import json
from collections import Counter

import h5py
import pytest
from PIL import Image

from gift.runtime.errors import UsageError
from gift.schemas.types import Evidence, Failure, Share, Span
from gift.transforms.engine.notices import Notice
from gift.transforms.ingest.frame_folders import as_videos
from gift.transforms.ingest.importers import annotation_file, read_annotations
from gift.transforms.perceive.merge import merge_evidence
from tests.making import clips_of, ffmpeg


def imported(path, default="questions", columns=None):
    file = annotation_file(str(path), default, columns)
    rows = [row for row in read_annotations(file) if not isinstance(row, Notice)]
    assert not [row for row in rows if isinstance(row, Failure)]
    return file.format, rows


def written(path, text):
    path.write_text(text)
    return path


def test_ravdess(media):
    name, rows = imported(media / "ravdess")
    assert (name, len(rows), len({row.person for row in rows})) == ("ravdess", 1080, 18)
    assert Counter(row.labels[0].label for row in rows)["neutral"] == 72 and rows[0].licence == "CC BY-NC-SA 4.0"


def test_crema_d_keeps_each_modalitys_votes(formats):
    name, rows = imported(formats / "crema-d/processedResults/tabulatedVotes.csv")
    voice, face = (row.labels[0] for row in rows if row.media == "1001_IEO_HAP_LO")
    assert (name, len(rows), voice.modality, face.modality) == ("crema-d", 2 * 7442, "voice", "face")
    assert voice.distribution == [Share("neutral", 0.667), Share("happy", 0.333)]
    summary = imported(formats / "crema-d/processedResults/summaryTable.csv")[1]
    assert [label.label for label in summary[1].labels] == ["neutral", "happy"]


def test_meld(formats):
    name, rows = imported(formats / "meld/dev_sent_emo.csv")
    assert (name, len(rows), rows[0].media, rows[0].split) == (
        "meld",
        1109,
        "dev_splits_complete/dia0_utt0",
        "validation",
    )
    assert [label.label for label in rows[0].labels] == ["sad", "negative", "said"]


def test_audiocaps_takes_a_cut_file_whole(formats, tmp_path):
    name, rows = imported(formats / "audiocaps/val.csv")
    assert (name, rows[0].start, rows[0].end) == ("audiocaps", 130, 140) and "YvfY_TJq7n_U" in rows[0].other_names
    (clip,) = clips_of(ffmpeg("-f lavfi -i sine=d=10", tmp_path / "cut.wav"), tmp_path, annotations=rows[:1])
    assert clip.annotations[0].labels[0].label.startswith("Rustling")


def test_social_iq_2(formats):
    name, rows = imported(formats / "social-iq-2/qa/qa_val.json")
    assert (name, len(rows), rows[0].end, rows[0].split) == ("social-iq-2", 943, 60.019, "validation")
    assert (
        rows[0].answer == rows[0].options[0] and imported(formats / "social-iq-2/qa/qa_test.json")[1][0].answer is None
    )


def test_next_qa(formats):
    choice, open_ended = (imported(formats / "next-qa" / name)[1] for name in ("val.csv", "open-ended-val.csv"))
    assert (choice[1].answer, choice[1].role, len(choice[1].options)) == ("unwrap it", "causal", 5)
    assert (open_ended[0].question, open_ended[0].answer) == (
        "How is the bulldozer controlled?",
        "from the drivers cabin",
    )


def test_tvqa(tmp_path):
    row = {
        "qid": 1,
        "q": "Who?",
        "answer_idx": 4,
        "ts": "NaN-NaN",
        "vid_name": "s01e01_seg01_clip_00",
        "show_name": "x",
    }
    row |= {f"a{n}": f"option {n}" for n in range(5)}
    name, rows = imported(
        written(tmp_path / "tvqa_train.jsonl", json.dumps(row) + "\n" + json.dumps(row | {"ts": "1.5-9"}))
    )
    assert (name, rows[0].answer, rows[0].end, rows[1].start, rows[1].end) == ("tvqa", "option 4", None, 1.5, 9)


def test_social_iq_1(tmp_path):
    written(
        tmp_path / "abc_trimmed.txt",
        "q1: Are they friends?\na1: Yes, close ones.\na2: Yes.\ni1: No.\n\nq2 Why?\na: Fun.\n",
    )
    written(tmp_path / "socialiq_std_folds.py", "standard_train_fold = ['x']\nstandard_valid_fold = [\n'abc']")
    name, (first, second) = imported(tmp_path)
    assert (first.split, len(first.options), second.question) == ("validation", 2, "Why?")
    assert (name, first.options[first.answer_index], second.answer) == ("social-iq-1", "Yes, close ones.", "Fun.")
    assert "abc_trimmed-out" in first.other_names


def test_video_chatgpt(tmp_path):
    name, (row,) = imported(
        written(tmp_path / "v.json", json.dumps([{"q": "What?", "a": "A race.", "video_id": "v_x"}]))
    )
    assert (name, row.media, row.role) == ("video-chatgpt", "v_x", "descriptive")
    benchmark = written(tmp_path / "b.json", json.dumps([{"Q": "What?", "A": "A race.", "video_name": "v_y"}]))
    assert imported(benchmark)[1][0].media == "v_y"


def test_socratis_leaves_demographics_behind(tmp_path):
    pair = [["i/1.jpg", "A flood", ["Sad", "awed"], ["Homes are lost.", "So much water."], ["secret"]]]
    name, (row,) = imported(written(tmp_path / "s.json", json.dumps({"7": pair})))
    assert (name, [reaction.emotion for reaction in row.reactions]) == (
        "socratis",
        ["sad", "awed"],
    ) and "secret" not in repr(row)


def test_cmu_moseis_intensities_are_no_votes(tmp_path):
    scores = [[-1, 0, 1, 3], [0, 0, 0.33, 0], [1, 0.67, 0, 0.67], [1, 2, 2, 0], [0, 0, 0, 0]]
    with h5py.File(path := tmp_path / "CMU_MOSEI_Labels.csd", "w") as file:
        file["All Labels/metadata/dimension names"] = [json.dumps(["sentiment", "happy", "sad", "anger"])]
        file["All Labels/data/-v1/features"], file["All Labels/data/-v1/intervals"] = scores, [[-0.4, 5.5]] * 5
    notices = [own for own in read_annotations(annotation_file(str(path), "csv")) if isinstance(own, Notice)]
    assert "cmu_mosei_std_folds.py" in notices[0].error and notices[1].error.startswith("2 stretches")
    written(tmp_path / "cmu_mosei_std_folds.py", "standard_train_fold=['a']\nstandard_test_fold=['b', '-v1']")
    rows = imported(path)[1]
    assert (rows[0].start, rows[0].end, rows[0].split, rows[0].labels[0].label) == (0, 5.5, "test", "negative")
    emotions = [[label.label for label in row.labels[1:]] for row in rows]
    assert emotions == [["angry"], [], [], ["happy or sad"], ["neutral"]] and rows[0].labels[1].confidence is None


def test_cmu_moseis_clips_are_quoted_without_marks(tmp_path):
    table = "video_id,clip_id,text,label,mode\n-v1,3,[A Host:] (umm) It's ^fine (stutter) too.,0.67,valid\n"
    name, (row,) = imported(written(tmp_path / "label.csv", table))
    assert (name, row.media, row.other_names, row.split) == ("cmu-mosei", "-v1/3", ["-v1_3"], "validation")
    assert (row.labels[0].label, row.labels[1].quote) == ("positive", "It's fine too.")


def test_the_published_tables_of_cmu_mosei_expw_and_tvqa(formats):
    quotes = [label.quote for row in imported(formats / "cmu-mosei/label.csv")[1] for label in row.labels[1:]]
    assert len(quotes) > 500 and not any(sign in quote for quote in quotes for sign in "()[]^")
    boxes = [row.labels[0].box for row in imported(formats / "expw/label.lst")[1]]
    squares = [abs((right - left) - (bottom - top)) <= 0.1 * (right - left) for left, top, right, bottom in boxes]
    assert sum(squares) > 0.8 * len(boxes)  # As its detector's are, if the four sides are read in their order.
    names = {
        json.loads(line)["vid_name"] for line in (formats / "tvqa/tvqa_test_public.jsonl").read_text().splitlines()
    }
    assert len(as_videos(f"/frames/{name}/{at:05}.jpg" for name in names for at in (1, 2))) == len(names)


def test_expw_boxes_become_fractions(tmp_path):
    Image.new("RGB", (1000, 500)).save(tmp_path / "a b.jpg")
    name, rows = imported(written(tmp_path / "label.lst", "a b.jpg 0 50 100 300 250 22.9 3\n"))
    label = clips_of(tmp_path / "a b.jpg", tmp_path, annotations=rows)[0].annotations[0].labels[0]
    assert (name, label.label, label.box) == ("expw", "happy", [0.1, 0.1, 0.3, 0.5])


def test_a_plain_file_with_a_column_mapping(tmp_path):
    path = written(tmp_path / "mine.csv", "clip,mood\na.wav,Joy|joy|anger\nb.wav,\n")
    (row,) = imported(path, "csv", {"media": "clip", "label": "mood", "modality": "=voice"})[1]
    assert (row.labels[0].modality, row.labels[0].distribution[0]) == ("voice", Share("happy", 0.667))
    with pytest.raises(UsageError, match="mine.csv.*no column"):
        imported(path, "csv")


def test_a_corpus_label_outranks_a_models():
    def emotion(modality, label, **fields):
        return Evidence(0, 2, modality=modality, cue="emotion", label=label, origin="test", **fields)

    merged = merge_evidence(
        [emotion("voice", "sad"), emotion("face", "happy")],
        [emotion("voice", "angry", labelled_by="corpus")],
        Span(0, 3),
    )
    assert {(item.modality, item.label, item.labelled_by) for item in merged} == {
        ("voice", "angry", "corpus"),
        ("face", "happy", "model"),
    }
