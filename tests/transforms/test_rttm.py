import shutil

import pytest

from gift.pipelines.plan import Plan
from gift.pipelines.settings import Settings
from gift.runtime.errors import InputError
from gift.transforms.clip import ClipView
from gift.transforms.decode.stage import decode_source
from gift.transforms.elements import GivenTurn
from gift.transforms.engine.cache import CachedStage
from gift.transforms.engine.notices import Notice
from gift.transforms.engine.stage import Stage
from gift.transforms.ingest.identify import content_id
from gift.transforms.ingest.inventory import take_inventory
from gift.transforms.ingest.sources import examine, merge_into_sources
from gift.transforms.ingest.text.encoding import decode_text
from gift.transforms.ingest.text.rttm import parse_rttm
from tests.making import pattern

TURNS = [GivenTurn(0.1, 0.6, "speaker 1"), GivenTurn(0.5, 0.9, "speaker 2"), GivenTurn(1.25, 1.5, "speaker 1")]


def record(file_id, start=0.1, duration=0.5, name="Annika"):
    return f"SPEAKER {file_id} 1 {start} {duration} <NA> <NA> {name} <NA> <NA>\n"


def rttm(file_id="talk"):
    return record(file_id, 0.5, 0.4, "Bobbie") + record(file_id) + record(file_id, 1.25, 0.25)


@pytest.mark.parametrize(
    "saved",
    [
        rttm().encode(),
        rttm().replace("\n", "\r\n").encode("utf-8-sig"),
        rttm().replace(" ", "\t").encode("utf-16"),
        rttm().replace(" ", "   ").replace("\n", " \n\n ").encode(),
        rttm().replace(".", ",").encode(),
        rttm().replace(" <NA>\n", "\n").encode(),
        rttm().replace(" <NA> <NA>\n", "\n").strip().lower().encode(),
        rttm().replace("Bobbie <NA>", "Annika 0.5").replace("Annika 0.5", "Bobbie 0.93").encode(),
        rttm().replace("Annika", "Speaker 1").replace("Bobbie", "Speaker 2").encode(),
        rttm().replace("Annika", "0").replace("Bobbie", "1").encode(),
        rttm().replace("Annika", "Zoë").encode("cp1252"),
        f";; made by a tool\n# a note\nSPKR-INFO talk 1 <NA> <NA> <NA> unknown Bobbie <NA>\n{rttm()}".encode(),
        (rttm() * 2 + record("talk", 0, 0, "Cy") + "LEXEME talk 1 0.1 0.2 hello lex Annika <NA>").encode(),
    ],
)
def test_files_as_they_are_saved(saved):
    assert [(found.file_id, found.turns) for found in parse_rttm(decode_text(saved).text)] == [("talk", TURNS)]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (record("talk", "soon"), "its start is not a number"),
        (record("talk", 1, "nan"), "its duration is not a number"),
        (record("talk", 1, -2), "its duration is negative"),
        (record("talk", -3), "its start is negative"),
        (record("talk", name="<NA>"), "it names no speaker"),
        ("SPEAKER talk 1 0.5 1.0 Annika", "it names no speaker"),
        ("Annika 0.5 1.0", "it does not begin with a record type"),
    ],
)
def test_a_bad_line_is_named_and_its_speaker_is_not(line, cause):
    with pytest.raises(InputError, match=f"line 4: {cause}") as raised:
        parse_rttm(rttm() + line)
    assert "Annika" not in str(raised.value)


def intake_of(source, tmp_path, forgotten=()):
    return Plan(str(source), [], Settings()).intake(str(tmp_path / "out"), frozenset(forgotten))


def paired(tmp_path, files, source=""):
    """The RTTM file and line that each recording gets, and the failures. No media is opened."""
    root = tmp_path / "in"
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)
    inventory = take_inventory(intake_of(root / source, tmp_path))

    def short(uri):
        return uri.removeprefix(f"{root}/")

    assert not any(one.listed.uri.lower().endswith(".rttm") for one in inventory.candidates)
    found = {short(one.listed.uri): (short(one.rttm.uri), one.rttm.line) for one in inventory.candidates if one.rttm}
    return found, [
        f"{short(line.source_uri)}: {line.error}" for line in inventory.failures if not isinstance(line, Notice)
    ]


@pytest.mark.parametrize(
    ("name", "file_id"),
    [
        ("My talk.rttm", "waveform"),
        ("my talk.mp4.RTTM", "<NA>"),
        ("all.rttm", "My_talk"),
        ("all.rttm", "My talk"),
        ("all.rttm", "my_talk.wav"),
    ],
)
@pytest.mark.parametrize("source", ["", "My talk.mp4", "*.mp4"])
def test_a_file_is_paired_by_its_name_or_its_file_id(tmp_path, name, file_id, source):
    files = {"My talk.mp4": "", "My talk.jpg": "", "other.mp4": "", name: rttm(file_id)}
    assert paired(tmp_path, files, source) == ({"My talk.mp4": (name, 1)}, [])


def test_one_file_serves_several_recordings_in_its_own_folder_only(tmp_path):
    files = {"a/x0.wav": "", "a/x1.wav": "", "b/x0.wav": "", "x1.wav": "", "a/deeper/x1.wav": ""}
    files["a/dev.rttm"] = rttm("x0") + rttm("x1") + rttm("elsewhere")
    assert paired(tmp_path, files) == ({"a/x0.wav": ("a/dev.rttm", 1), "a/x1.wav": ("a/dev.rttm", 4)}, [])


def test_a_recordings_own_file_comes_before_a_shared_one(tmp_path):
    files = {"a.wav": "", "b.wav": "", "all.rttm": rttm("a") + rttm("b"), "b.rttm": record("b")}
    assert paired(tmp_path, files) == ({"a.wav": ("all.rttm", 1), "b.wav": ("b.rttm", 1)}, [])


def test_nothing_is_said_of_files_for_recordings_that_were_not_chosen(tmp_path):
    files = {"a.mp4": "", "b.wav": "", "b.rttm": "broken", "c/c.wav": "", "c/all.rttm": "broken"}
    assert paired(tmp_path, files, "**/*.mp4") == paired(tmp_path, files, "a.mp4") == ({}, [])


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({"rttm/talk.rttm": rttm()}, "rttm/talk.rttm: line 1: its folder has no video or sound named 'talk'"),
        ({"all.rttm": rttm("b/talk") + rttm("c")}, "all.rttm: line 1: its folder has no video or sound named 'b/talk'"),
        ({"all.rttm": rttm("other") + rttm("tlak")}, "all.rttm: line 4: its folder has no video or sound named 'tlak'"),
        ({"talk.rttm": rttm() + "SPEAKER talk"}, "talk.rttm: line 4: it names no speaker"),
        ({"talk.rttm": ""}, "talk.rttm: it has no SPEAKER line"),
        ({"talk.rttm": rttm("other")}, "talk.rttm: line 1: its file id means other.wav, but its own name means talk"),
        ({"a.rttm": rttm(), "b.rttm": record("talk")}, "b.rttm: line 1: a.rttm gives other turns for talk.mp4"),
    ],
)
def test_an_unusable_file_costs_one_line(tmp_path, files, expected):
    found, (line,) = paired(tmp_path, {"talk.mp4": "", "other.wav": "", **files})
    assert "talk.mp4" not in found and line.startswith(expected)


def ingested(intake):
    examined = [examine(candidate, intake) for candidate in take_inventory(intake).candidates]
    sources = merge_into_sources((one.file for one in examined if one.file), intake.settings)
    return list(sources), [line for one in examined for line in one.failures]


class CountsTurns(Stage):
    name = "turns"
    needs = ("rttm",)

    def run(self, clip, models):
        return len(clip.given_turns)


def test_turns_reach_a_stage_without_names_or_a_new_decode(tmp_path):
    (folder := tmp_path / "in").mkdir()
    shutil.copy(pattern(folder / "a.mp4", 2), folder / "talk.mp4")
    intake = intake_of(folder, tmp_path)
    stage = CachedStage(CountsTurns(None), intake.store)

    def clip():
        (source,), _ = ingested(intake)
        (ref,), _ = decode_source(source, intake.store, Settings().decode, intake.settings)
        return stage(ref)

    before = clip()
    (folder / "talk.rttm").write_text(rttm())
    after = clip()
    assert [ClipView(ref, intake.store).given_turns for ref in (before, after)] == [[], TURNS]
    assert [ClipView(ref, intake.store).result("turns", int) for ref in (before, after)] == [0, 3]
    assert [name for name, entry in after.results.items() if entry != before.results[name]] == ["turns"]
    assert after.source_id in after.rttm  # So forgetting the source deletes it.
    assert not any(b"Annika" in path.read_bytes() for path in (tmp_path / "out").rglob("*") if path.is_file())


def test_nothing_is_stored_of_a_forgotten_recording(tmp_path):
    (folder := tmp_path / "in").mkdir()
    (folder / "talk.rttm").write_text(rttm())
    intake = intake_of(folder, tmp_path, [content_id(str(pattern(folder / "talk.mp4", 2)))])
    assert ingested(intake) == ([], []) and not list((tmp_path / "out").rglob("rttm-*"))


def test_turns_in_milliseconds_are_refused(tmp_path):
    (folder := tmp_path / "in").mkdir()
    pattern(folder / "talk.mp4", 2)
    (folder / "talk.rttm").write_text(record("talk", 0, 400) + record("talk", 500, 400) + record("talk", 1200, 300))
    (source,), (line,) = ingested(intake_of(folder, tmp_path))
    assert source.rttm is None and line.source_uri.endswith("talk.rttm") and "start after its end" in line.error
