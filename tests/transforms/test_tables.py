"""Users' tables, as they are really saved."""

import contextlib
import csv
import datetime
import io
import json

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gift.pipelines.settings import Settings
from gift.runtime.errors import InputError, UsageError
from gift.schemas.types import Share
from gift.settings import resolve
from gift.transforms.elements import Annotation
from gift.transforms.engine.notices import Notice
from gift.transforms.ingest.importers import annotation_file, read_annotations
from gift.transforms.ingest.importers.options import choices
from gift.transforms.ingest.splits import SplitClaims, assign_splits
from gift.transforms.ingest.text.grids import delimited_rows
from gift.transforms.ingest.text.table_rows import Row
from gift.transforms.ingest.text.tables import Table
from gift.transforms.settings import IngestSettings
from tests.making import gift, pattern

OPTIONS = ["happy", "sad", "angry"]


def read(path, content=None, layout="questions", encoding=None):
    """(annotations, the failures' texts, the notices' texts)"""
    if content is not None:
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
    found = list(read_annotations(annotation_file(str(path), layout, None, encoding)))
    return (
        [own for own in found if isinstance(own, Annotation)],
        [own.error for own in found if not isinstance(own, Annotation | Notice)],
        [own.error for own in found if isinstance(own, Notice)],
    )


@pytest.mark.parametrize(
    ("suffix", "text"),
    [
        ("csv", 'video,question\na.mp4,"Who, then?"\n'),
        ("csv", 'video,question\n"a.mp4" , "Who, then?" \n'),
        ("CSV", "sep=;\r\nVIDEO ; Question\r\n;\r\na.mp4;Who, then?\r\n\r\n"),
        ("tsv", "My questions, 2026\n\nvideo\tquestion\t\na.mp4\tWho, then?\t"),
        ("txt", '"video"|"question"\ra.mp4|"Who,\rthen?"\r'),
        ("json", '\n{"Video": "a.mp4", "question": "Who, then?"}\r\n\r\n'),
        ("jsonl", '[\n {"video": "a.mp4",\n "question": "Who, then?"}\n]'),
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_tables_as_people_save_them(tmp_path, suffix, text, encoding):
    (row,), failures, notices = read(tmp_path / f"q.{suffix}", text.encode(encoding))
    assert (row.media, row.question, failures, notices) == ("a.mp4", "Who, then?", [], [])


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("q.csv", "video,query\na,b\n", "no column `question`"),
        ("q.csv", "video,question\na,Who, then?\n", "3 cells"),
        ("q.csv", 'video,question\na,"Who\nb,Why\n', "never closed"),
        ("q.json", '{"video": "a", "question": "b"}\n{"video": \n', "not valid JSON"),
        ("q.xlsx", "video,question\na,b\n", "not a whole spreadsheet"),
        ("q.csv", "PK\x03\x04\x14\0\0\0\x08\0\0\0", "not a text file"),
    ],
)
def test_table_faults_are_named(tmp_path, name, text, message):
    (tmp_path / name).write_text(text)
    with pytest.raises(InputError, match=message):
        [row.text("question") for row in Table(str(tmp_path / name), ["video", "question"])]


def test_broken_quoting_costs_its_own_line_alone(tmp_path):
    text = 'video,question,answer\na,What?,"Fine\nb,Who?,Ann\nc,And?,"No"\nd,"Fine" is said how?,"Fine" is flat\n'
    rows, failures, _ = read(tmp_path / "q.csv", text)
    assert failures == ["line 2: a quote opens here and is never closed"]
    assert [row.answer for row in rows] == ["Ann", "No", '"Fine" is flat'] and rows[2].question.startswith('"Fine" is')


@given(st.lists(st.text('ab,;"\n\t é', min_size=1).filter(str.strip), max_size=6), st.sampled_from(",;\t|"))
def test_what_a_csv_writer_writes_comes_back(cells, separator):
    file = io.StringIO()
    rows = [["video", "question"], *(["v", f"x{cell}"] for cell in cells)]
    csv.writer(file, delimiter=separator, lineterminator="\n").writerows(rows)
    assert [row.value("question") for row in delimited_rows(file.getvalue(), rows[0])] == [f"x{own}" for own in cells]


@pytest.mark.parametrize(
    "cells",
    [
        {"options": "happy|sad|angry", "answer_index": "1"},
        {"options": "happy; sad; angry", "answer": "Sad"},
        {"options": "happy, sad, angry", "answer": "(b)"},
        {"options": "A. happy\nB. sad\nC. angry", "answer": "B. sad"},
        {"options": json.dumps(OPTIONS), "answer_idx": "1.0"},
        {"options": str(OPTIONS), "answer": "B"},
        {"options": "['happy' 'sad'\n 'angry']", "answer": "B"},
        {"options": dict(zip("ABC", OPTIONS, strict=True)), "answer": "B"},
        {"choices": OPTIONS, "answer": 1},
        {"a0": "happy", "a1": "sad", "a2": "angry", "a3": "", "answer": "sad"},
        {"Option 1": "happy", "Option 2": "sad", "Option 3": "angry", "Correct answer": "sad"},
        {"A": "happy", "B": "sad", "C": "angry", "answer": "b"},
    ],
)
def test_options_in_their_usual_spellings(cells):
    assert choices(Row("", cells)) == {"options": OPTIONS, "answer_index": 1, "answer": "sad"}


def test_ten_options_and_answers_that_are_no_text():
    assert len(choices(Row("", {f"a{at}": str(at) for at in range(10)}))["options"]) == 10
    assert [choices(Row("", {"answer": own}))["answer"] for own in (True, 0)] == ["True", "0"]
    assert choices(Row("", {"options": "N/A", "answer": "Joy"})) == {"answer": "Joy"}
    for cells in ({"answer": "2"}, {"answer": "sad", "answer_index": "2"}):
        with pytest.raises(InputError, match="from 0"):
            choices(Row("", {"options": OPTIONS} | cells))


@given(
    st.text("[]{}'\",|: aB1\n(.", min_size=1) | st.lists(st.none() | st.text("a ")), st.text("aB1( ") | st.integers()
)
def test_options_give_a_result_or_a_message(options, answer):
    with contextlib.suppress(InputError):
        found = choices(Row("", {"options": options, "answer": answer}))
        assert found.get("answer_index") is None or found["options"][found["answer_index"]] == found["answer"]


@pytest.mark.parametrize("header", ["Answer,Start (s),End (s)", "answers,start_time,end_time"])
def test_columns_are_understood_or_named(tmp_path, header):
    (row,), _, (notice,) = read(tmp_path / "q.csv", f"Video,Question,{header},Rater,Empty\na,Why?,A joke,10,15,Ann,\n")
    assert (row.answer, row.start, row.end) == ("A joke", 10, 15) and "not used: `Rater`." in notice


def test_a_spreadsheet(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Read me"])
    sheet = book.create_sheet("Questions")
    for cells in (
        ["Study 2"],
        [],
        [None, "Video", "Question", "Start", "End"],
        [None, 7, "Où ?", 1.5, datetime.time(0, 1, 5)],
    ):
        sheet.append(cells)
    sheet.append([None, "b.mp4"])
    book.save(tmp_path / "q.xlsx")
    (row,), failures, notices = read(tmp_path / "q.xlsx")
    assert (row.media, row.question, row.start, row.end) == ("7", "Où ?", 1.5, 65)
    assert (failures, notices) == (["row 5: `question` is empty"], ["its sheet 'Sheet' is not read"])


def test_labels_that_are_blank_numbers_or_tied(tmp_path):
    labels = ["N/A", "NaN", "3", "happy|sad", '"sad, joy"', "positive|positive|negative", "Happy|n/a"]
    text = "media,label\n" + "".join(f"a.mp4,{label}\n" for label in labels)
    rows, (failure,), notices = read(tmp_path / "l.csv", text, "csv")
    assert notices == ["2 rows have no label, from line 2 on"]
    assert [(row.labels[0].cue, row.labels[0].label) for row in rows] == [
        *[("emotion", "happy or sad")] * 2,
        ("sentiment", "positive"),
        ("emotion", "happy"),
    ]
    assert rows[0].labels[0].distribution == [Share("happy", 0.5), Share("sad", 0.5)] and "line 4" in failure


def test_one_person_spelled_two_ways_is_in_one_split():
    for one, other in (("Anna", "anna"), ("7", "7.0")):
        claims = {"a": SplitClaims({"test"}, {one}), "b": SplitClaims({"train"}, {other})}
        assert set(assign_splits(claims, IngestSettings()).values()) == {"test"}


def test_an_encoding_is_named_and_can_be_set(tmp_path):
    turkish, mac = "Neden gülüyor? Şaka yaptığı için", "Why does José say “naïve”?"
    (row,), _, (notice,) = read(tmp_path / "tr.csv", f"video,question\na,{turkish}\n".encode("cp1254"))
    assert row.question == turkish and "cp1254" in notice and "ingest.encoding" in notice
    for saved_in in ("mac_roman", "utf-8"):
        content = f"video,question\na,{mac}\n".encode(saved_in)
        assert read(tmp_path / "mac.csv", content, encoding="mac_roman")[0][0].question == mac
    with pytest.raises(UsageError, match="klingon"):
        resolve(Settings(), None, {"ingest.encoding": "klingon"})


def test_a_builds_summary_counts_its_notices_every_time(tmp_path):
    pattern(tmp_path / "a.mp4")
    (tmp_path / "m.csv").write_bytes("video,speaker,subset\na.mp4,José,test\n".encode("cp1252"))
    for _ in range(2):
        said = gift("build", tmp_path / "m.csv", "--out", tmp_path / "out", "--until", "decode").output
        assert "1 ignored" in said and "1 guessed" in said and "notices.jsonl" in said and "`speaker`, `subset`" in said
    assert len((tmp_path / "out/notices.jsonl").read_text().splitlines()) == 2
    assert not (tmp_path / "out/failures.jsonl").read_text()
