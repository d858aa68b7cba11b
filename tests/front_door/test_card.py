"""What users add to the card stays in it."""

import shutil
from pathlib import Path

import pytest

from gift import GiftError, export, forget
from gift.report import write_report
from tests.synthetic.datasets import synthetic_dataset

NOTE = "## Consent\n\nEveryone signed form 7.\n\n| site | forms |\n|---|---|\n| Oslo | 12 |"
FORMAT_1 = Path(__file__).parents[1] / "fixtures/format-1-work/out"


def annotated(card):
    text = card.replace("license: other", "license: cc-by-4.0\ntags:\n- consented")
    return text.replace("\n## Whose labels", "Filmed in 2021.\n\n## Whose labels") + f"\n{NOTE}\n"


def assert_annotated(card):
    assert card.count(NOTE) == card.count("license:") == card.count("license: cc-by-4.0\n") == 1
    assert "tags:\n- consented\n" in card and card.count("checksum `") == card.count("| blind predictor |") <= 1
    assert card.index("## Sources") < card.index("Filmed in 2021.") < card.index("## Whose labels")


@pytest.mark.parametrize(("encoding", "newline"), [("utf-8", "\n"), ("utf-8-sig", "\r\n")])
def test_notes_outlive_a_report_a_rebuild_and_forgetting(own_copy, encoding, newline):
    path = own_copy / "README.md"
    path.write_text(annotated(path.read_text()), encoding, newline=newline)
    write_report(own_copy)
    assert_annotated(once := path.read_text())
    write_report(own_copy)
    assert path.read_text() == once
    forget(own_copy, "clip-3.mp4")
    assert_annotated(path.read_text())
    assert "39 video clips" in path.read_text() and "40 video clips" not in path.read_text()


def test_notes_outlive_a_rebuild_and_travel_with_an_export(tmp_path):
    path = Path(synthetic_dataset(tmp_path / "dataset", 2), "README.md")
    path.write_text(annotated(path.read_text()))
    synthetic_dataset(tmp_path / "dataset", 3)
    assert path.read_text().count(NOTE) == 1 and "2 video clips" not in path.read_text()
    export(tmp_path / "dataset", "csv", tmp_path / "export", media=False)
    assert NOTE in (tmp_path / "export/README.md").read_text()


def test_a_card_that_was_replaced_whole_is_kept_as_a_note(own_copy):
    (own_copy / "README.md").write_text("# Our corpus\n\nAsk before sharing.\n")
    write_report(own_copy)
    assert "# Our corpus\n\nAsk before sharing." in (own_copy / "README.md").read_text()


def test_a_card_in_another_encoding_is_refused_and_left(own_copy):
    (own_copy / "README.md").write_text("Café.", "utf-16")
    with pytest.raises(GiftError, match="README.md is not UTF-8"):
        write_report(own_copy)
    assert (own_copy / "README.md").read_text("utf-16") == "Café."


def test_a_card_without_its_last_line_gains_no_stale_figures(own_copy):
    path = own_copy / "README.md"
    card = path.read_text()
    path.write_text(card.partition("<!--")[0])
    write_report(own_copy)
    assert "| blind predictor |" in card and path.read_text() == card


def test_in_a_format_1_card_only_the_users_lines_are_notes(tmp_path):
    annotated_copy, bare_copy = (shutil.copytree(FORMAT_1, tmp_path / name) for name in ("one", "other"))
    (annotated_copy / "README.md").write_text((FORMAT_1 / "README.md").read_text() + f"\n{NOTE}\n")
    (bare_copy / "README.md").unlink()
    for folder in (annotated_copy, bare_copy):
        write_report(folder)
    card = (annotated_copy / "README.md").read_text()
    assert NOTE in card and card.replace(f"{NOTE}\n\n", "") == (bare_copy / "README.md").read_text()
