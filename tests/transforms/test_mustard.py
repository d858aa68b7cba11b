from collections import Counter

import pytest

from gift.runtime.errors import UsageError
from gift.schemas.types import Evidence, Failure, Span
from gift.transforms.engine.notices import Notice
from gift.transforms.ingest.importers import annotation_file, read_annotations
from gift.transforms.ingest.matching import match_annotations
from gift.transforms.perceive.merge import merge_evidence

HEADER = (
    "SCENE,KEY,SENTENCE,END_TIME,SPEAKER,SHOW,Sarcasm,Sarcasm_Type,Implicit_Emotion,Explicit_Emotion,Valence,Arousal\n"
)
# The published layout, with invented lines.
ROWS = """1_7,1_7_c_00,"The bus has left.
We have to walk.",0:06,BOB,ONE,,,,,,
1_7,1_7_u,"-Oh, <i>good</i>.&nbsp;(sighs)
I'’ve missed the rain.",0:1,ANN,ONE,1,PRO,Frustration,Excitement,3,7
3_S01E02_030,3_S01E02_030_c_0,Tea?,0:01.700000,-,TWO,,,,,,
3_S01E02_030,3_S01E02_030_u,Thank you.,0:2.583,ANN,TWO,0,NONE,Happiness,Happiness,6,5
2_9,2_9_u,Nice hat.,0:02,PERSON1,TWO,1.0,ILL,Ridicule,Neutral,,
"""


def read(folder, text, columns=None):
    (folder / "table.csv").write_text(text)
    rows = read_annotations(annotation_file(str(folder / "table.csv"), "csv", columns))
    return [row for row in rows if not isinstance(row, Notice)]


def labels_of(row):
    return {label.cue: label.quote or label.label for label in row.labels}


def test_each_rated_line_keeps_its_raters_labels(tmp_path):
    first, second, third = read(tmp_path, HEADER + ROWS)
    assert labels_of(first) == {
        "emotion": "excited",
        "implied emotion": "frustrated",
        "sarcasm": "sarcastic",
        "valence": "3 of 9",
        "arousal": "7 of 9",
        "line": "Oh, good. I've missed the rain.",
    }
    assert (labels_of(second)["emotion"], labels_of(second)["sarcasm"]) == ("happy", "not sarcastic")
    assert labels_of(third) == {
        "emotion": "neutral",
        "implied emotion": "mocking",
        "sarcasm": "sarcastic",
        "line": "Nice hat.",
    }
    assert all(label.labelled_by == "corpus" and "Ray et al." in label.origin for label in first.labels)
    assert [row.person for row in (first, second, third)] == ["mustard-one-ann", "mustard-two-ann", None]


@pytest.mark.parametrize(
    ("cells", "cause"),
    [
        (",PRO,Anger,Anger,3,7", "`Sarcasm` is empty"),
        ("2,PRO,Anger,Anger,3,7", "`Sarcasm` should be 0 or 1, not '2'"),
        ("1,PRO,4,Anger,3,7", "`Implicit_Emotion` should be an emotion, not '4'"),
        ("1,PRO,Anger,Anger,0,7", "`valence` should be between 1 and 9, not 0"),
        ("1,PRO,Anger,Anger,3,high", "`arousal` should be a whole number, not 'high'"),
    ],
)
def test_a_bad_row_costs_one_line(tmp_path, cells, cause):
    failure, *rest = read(tmp_path, f"{HEADER}1_1,1_1_u,Hello.,0:01,ANN,ONE,{cells}\n{ROWS}")
    assert failure == Failure(str(tmp_path / "table.csv"), "import", f"line 2: {cause}") and len(rest) == 3


def test_a_table_that_names_no_videos_is_refused(tmp_path):
    with pytest.raises(UsageError, match="no column `KEY`"):
        read(tmp_path, "Sarcasm,Implicit_Emotion,Explicit_Emotion\n1,Anger,Anger\n")


@pytest.mark.parametrize(
    ("line", "context"),
    [
        ("final_utterance_videos/1_7_u.mp4", "final_context_videos/1_7_c.mp4"),
        ("utterances_final/1_7.mp4", "context_final/1_7.mp4"),
        ("1_7_u.wav", "1_7_c.wav"),
        ("mine/1_7.mp4", "mine/1_70.mp4"),
        (None, "context_final/1_7.mp4"),
    ],
)
def test_a_line_finds_its_video_and_never_its_context(tmp_path, line, context):
    rows = read(tmp_path, HEADER + ROWS)[:1]
    uris = [f"{tmp_path}/{name}" for name in (line, context) if name]
    found = match_annotations(rows, uris, str(tmp_path), lambda _: False).found
    assert found == ({f"{tmp_path}/{line}": rows} if line else {})


def test_a_table_that_fits_the_users_own_layout_is_still_theirs(tmp_path):
    table = "video,sarcasm,explicit_emotion,implicit_emotion,{}\na.mp4,1,Anger,Fear,calm\n"
    assert labels_of(*read(tmp_path, table.format("label"))) == {"emotion": "calm"}
    assert labels_of(*read(tmp_path, table.format("x"), {"label": "implicit_emotion"})) == {"emotion": "fearful"}
    assert labels_of(*read(tmp_path, table.format("x"), {"label": "mood"}))["sarcasm"] == "sarcastic"


def test_the_shown_emotion_outranks_a_models(tmp_path):
    guess = Evidence(0, 2, modality="voice", cue="emotion", label="sad", origin="test")
    merged = merge_evidence([guess], read(tmp_path, HEADER + ROWS)[0].labels, Span(0, 3))
    assert [item.label for item in merged if item.cue == "emotion"] == ["excited"]
    assert len({item.id for item in merged}) == 6


def test_a_copy_with_one_row_a_video(media):
    file = annotation_file(str(media / "mustard.csv"), "csv")
    rows = list(read_annotations(file))
    assert file.format == "mustard++"
    assert Counter(labels_of(row)["sarcasm"] for row in rows) == {"sarcastic": 80, "not sarcastic": 84}
    videos = [str(path) for path in (media / "mustard").iterdir()]
    matches = match_annotations(rows, videos, str(media / "mustard"), lambda _: False)
    assert len(matches.found) == 164 and not matches.missing
