"""`gift show`."""

import io
import json
import re
import shutil
from pathlib import Path

import numpy as np
import pytest
from msgspec.structs import replace
from PIL import Image

from gift import forget
from gift.building.ownership import check_output
from gift.cli.script_text import script_text
from gift.pipelines.latest_people import with_noted_people
from gift.pipelines.plan import Plan, save_plan, work_store
from gift.pipelines.settings import Settings
from gift.runtime import storage
from gift.runtime.errors import UsageError
from gift.schemas.ids import clip_id_of
from gift.schemas.types import Evidence, Person, Span, Track, Turn, Word
from gift.settings import resolve
from gift.showing import sheet
from gift.showing.clock import clock
from gift.showing.script import script_of
from gift.showing.stored import Footage, StoredClip, StoredSource
from gift.transforms.elements import Perceived, Probe
from gift.transforms.engine.cache import CachedStage
from gift.transforms.engine.scheduler import run_stage
from gift.transforms.engine.stage import Stage
from gift.transforms.engine.store import source_folder
from gift.transforms.ingest.identify import Identity
from tests.front_door.small_corpus import LINES, build_in, make_corpus
from tests.making import gift, gift_json
from tests.synthetic import scene
from tests.synthetic.datasets import finished, perceived_clip, shard_and_publish, synthetic_dataset
from tests.synthetic.media import preview_of

FORMAT_1 = Path(__file__).parents[1] / "fixtures" / "format-1"
CONTROLS = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\u202e]")


def turn(number, start, end, person, text="Words.", **fields):
    fields.setdefault("speaker", person and person.replace("person", "speaker"))
    return Turn(start, end, id=f"turn {number}", person=person, text=text, **fields)


def clip(start, end, turns=(), in_view=(), references=None, words=(), tracks=(), footage=None):
    presence = [
        Evidence(a, b, modality="face", cue="presence", label="visible", origin="test", person=person)
        for person, a, b in in_view
    ]
    seen = {item.person for item in presence}
    names = seen | {said.person for said in turns if said.person}
    people = [Person(name, (references or {}).get(name), in_view=name in seen) for name in names]
    return StoredClip(Span(start, end), people, list(turns), list(words), presence, list(tracks), lambda: footage)


def script(*clips, media="video", faces_sought=True):
    return script_of(StoredSource("0" * 20, "/videos/a.mp4", media, "shards", list(clips)), faces_sought=faces_sought)


def dialogue(*clips, **options):
    return script_text(script(*clips, **options), 200).partition("Dialogue\n")[2].splitlines()


def refusal(*arguments, exit_code=1):
    result = gift("show", *arguments)
    assert (result.exit_code, result.stdout) == (exit_code, "")
    return result.stderr


class FixedPeople(Stage):
    """The made-up scene, with words that tell which settings it was linked under."""

    name = "people"
    whole_source = True

    def run(self, clip, models):
        said = scene.transcript(0, [f"Leniency {self.settings.leniency:g}."] * 4)
        linked = scene.linked(said, scene.perceived(0, said.utterances, []))
        return replace(linked, person_of_track={"track 1": "person 1"})


def run_people(out, leniency=0, numbers=(0,), run="runs/1"):
    """What `gift people` does, without models."""
    out = str(out)
    store, plan = work_store(out), Plan("synthetic", [], resolve(Settings(), None, {"people.leniency": leniency}))
    save_plan(plan, out)
    box, refs = [0.1, 0.2, 0.4, 0.7], []
    faces = Perceived(
        [
            Evidence(62, 65, modality="face", cue="presence", label="visible", origin="test", person=track)
            for track in ("track 1", "track 2")
        ],
        [Track(track, [62.0, 64.0], [box] * 2, [], []) for track in ("track 1", "track 2")],
    )
    for ref in (perceived_clip(number, store, light=True) for number in numbers):
        store.put(f"seen/00/{ref.source_id}", Identity(ref.source_id, Probe("video"), ref.uri))
        entry = store.put(f"{source_folder(ref.source_id)}/faces-0", faces)
        refs.append(replace(ref, results=ref.results | {"faces": entry}))
    (people,) = with_noted_people([CachedStage(FixedPeople(plan.settings.people), store)], plan, run, store)
    return list(run_stage(people, refs))


def test_the_shards_alone_give_the_people_and_the_dialogue(own_copy):
    shutil.rmtree(own_copy / "work")
    shown = gift_json("show", own_copy, "clip-0.mp4")
    facts = [(p["id"], p["seen"], p["seconds_in_view"], p["seconds_spoken"], p["turns"]) for p in shown["people"]]
    assert facts == [("person 1", True, 10.5, 4.5, 2), ("person 2", True, 10.5, 1.2, 1), ("person 3", False, 0, 1.3, 1)]
    lines = [line.text for line in scene.transcript(0).utterances]
    assert [line["text"] for line in shown["turns"]] == lines and not (own_copy / "work").exists()
    text = gift("show", own_copy, "clip-0.mp4").stdout
    assert "person 3  never seen; speaks 1.3 s in 1 turn" in text
    assert f"1:12.1  person 3  [off screen] {lines[3]}" in text
    assert "person 2  in view 10.5 s; never heard" in gift("show", own_copy, "clip-1.mp4").stdout


def test_the_marks():
    turns = [
        turn(1, 1, 6, "person 1", "We leave, and so", overlaps=["turn 2", "turn 3"], gives_way_to="turn 3"),
        turn(2, 3, 3.5, "person 2", "Mm-hm.", role="backchannel", overlaps=["turn 1"], replies_to="turn 1"),
        turn(3, 5, 8, "person 2", "Wait.", role="interruption", overlaps=["turn 1"], replies_to="turn 1"),
        turn(4, 7, 7.2, None, "", speaker="speaker 3"),
        turn(5, 9, 13, "person 1", "Why?", replies_to="turn 3"),
        turn(6, 13, 14, "person 2", "Because.", replies_to="turn 5"),
    ]
    assert dialogue(clip(0, 20, turns, [("person 1", 0, 11), ("person 2", 13, 20)])) == [
        "  0:01.0  person 1            [gives way to person 2 at 0:05.0] We leave, and so",
        "  0:03.0  person 2            [off screen; backchannel; overlaps person 1] Mm-hm.",
        "  0:05.0  person 2            [off screen; interrupts person 1 at 0:01.0] Wait.",
        "  0:07.0  unsure (speaker 3)  (no words made out)",
        "  0:09.0  person 1            [partly off screen; replies to person 2 at 0:05.0] Why?",
        "  0:13.0  person 2            Because.",
    ]


@pytest.mark.parametrize("options", [{"media": "audio"}, {"faces_sought": False}])
def test_nobody_is_off_screen_where_no_face_could_be_found(options):
    assert dialogue(clip(0, 5, [turn(1, 1, 2, "person 1")]), **options) == ["  0:01.0  person 1  Words."]


def test_a_turn_across_clips_is_one_line_and_references_keep_their_times():
    red, left = {"person 1": "the person in red"}, {"person 1": "the person on the left"}
    clips = [
        clip(0, 10, [turn(1, 8, 10, "person 1", "We leave")], [("person 1", 0, 10.08)], red),
        clip(10, 20, [turn(1, 10, 11, "person 1", "at noon.")], [("person 1", 10, 12)], red),
        clip(20, 30, [], [("person 1", 20, 21)], left),
    ]
    assert dialogue(*clips) == ["  0:08.0  person 1  We leave at noon."]
    text = script_text(script(*clips), 100)
    assert "in view 13.0 s; speaks 3.0 s in 1 turn" in text and "no clip" not in text
    assert "0:00.0 to 0:20.0: the person in red\n            0:20.0 to 0:30.0: the person on the left" in text


def test_a_missing_clip_is_named():
    text = script_text(script(clip(0, 10), clip(20, 30, [turn(2, 20, 21, "person 1", replies_to="turn 1")])), 100)
    assert "no clip for 0:10.0 to 0:20.0" in text and "replies to a turn in a missing clip" in text


def test_words_that_no_voice_says_are_not_lost():
    assert dialogue(clip(0, 5, words=[Word(1, 1.5, "Good"), Word(1.5, 2, "day.")])) == ["  0:01.0  unsure  Good day."]


def test_long_lines_wrap_under_their_words():
    lines = script_text(script(clip(0, 9, [turn(1, 0, 9, "person 1", "word " * 40)], [("person 1", 0, 9)])), 60)
    said = lines.partition("Dialogue\n")[2].splitlines()
    assert max(map(len, said)) <= 60 and {line.index("word") for line in said} == {20} and len(said) == 5


def test_times_are_a_players():
    assert [clock(time) for time in (0, 59.96, 62.5, 3602.5)] == ["0:00.0", "1:00.0", "1:02.5", "1:00:02.5"]


@pytest.fixture(scope="module")
def awkward(tmp_path_factory):
    """Two files of one name, one with a name and words that would steer a terminal, and a span for an annotation."""
    out = str(tmp_path_factory.mktemp("awkward"))
    store, lines = work_store(out), [f"Red \x1b[31m \x9b2J \x07 \u202e {number}." for number in range(4)]
    uris = ["/videos/one/a.mp4", "s3://videos/two/a.mp4", "/videos/\x1b]0;title\x07\nb.mp4"]
    refs = [replace(perceived_clip(at, store, light=True, lines=lines), uri=uri) for at, uri in enumerate(uris)]
    span = Span(scene.START + 0.1, scene.SPAN.end)
    refs.append(replace(refs[0], start=span.start, clip_id=clip_id_of(refs[0].source_id, span), is_cut=False))
    refs = [finished(ref, store) for ref in refs]
    shard_and_publish(lambda: refs, out, Settings())
    return out, refs


def test_a_span_that_only_an_annotation_names_is_not_repeated(awkward):
    shown = gift_json("show", awkward[0], "one/a.mp4")
    assert len(shown["clips"]) == 1
    assert [line["text"].count("Red") for line in shown["turns"]] == [1, 1, 1, 1]


def test_a_source_has_many_names(awkward):
    out, (first, second, *_) = awkward
    for name in ("/videos/one/a.mp4", "file:///videos/one/a.mp4", "one/a", first.source_id, first.clip_id):
        assert gift_json("show", out, name)["source_id"] == first.source_id
    assert gift_json("show", out, "s3://videos/two/a.mp4")["source_id"] == second.source_id


def test_an_unknown_or_ambiguous_name_gives_candidates(awkward, synthetic, tmp_path):
    for name in ("a.mp4", "a"):
        message = refusal(awkward[0], name, exit_code=2)
        assert "/videos/one/a.mp4" in message and "s3://videos/two/a.mp4" in message
    assert "has no source clip-17.mov. The nearest names are clip-17.mp4" in refusal(synthetic, "clip-17.mov")
    assert "neither a dataset nor a work folder" in refusal(tmp_path / "none", "a.mp4", exit_code=2)


def test_no_control_character_reaches_the_terminal(awkward):
    out, refs = awkward
    text, as_json = (gift("show", out, refs[2].source_id, *flags).stdout for flags in ([], ["--json"]))
    assert not CONTROLS.search(text + as_json + refusal(out, "nothing\x1b]0;x\x07"))
    assert text.startswith(r"\u001b]0;title\u0007\nb.mp4") and r"Red \u001b[31m \u009b2J" in text
    assert json.loads(as_json)["source_uri"] == refs[2].uri and "\x9b" in json.loads(as_json)["turns"][0]["text"]


def test_format_1_says_how_to_get_people():
    message = refusal(FORMAT_1, "clip-0.mp4")
    assert "did not link its people" in message and "--until people" in message


def test_the_work_folder_gives_the_latest_settings_people(tmp_path):
    for run, leniency in enumerate((1, 2, 1)):  # The last is found in the cache.
        run_people(tmp_path, leniency, run=f"runs/{run}")
        shown = gift_json("show", tmp_path, "clip-0")
        assert shown["read_from"] == "work" and shown["turns"][0]["text"] == f"Leniency {leniency}."
    assert [person["seconds_in_view"] for person in shown["people"]] == [3, 0, 0]


@pytest.mark.parametrize("has_shards", [False, True])
def test_people_of_other_settings_are_not_shown(tmp_path, has_shards):
    if has_shards:
        synthetic_dataset(tmp_path, 1, light=True)
    run_people(tmp_path)
    for changed, is_shown in (({"score.keep": 4}, True), ({"transcribe.language": "fr"}, False)):
        save_plan(Plan("synthetic", [], resolve(Settings(), None, changed)), str(tmp_path))
        assert (gift("show", tmp_path, "clip-0").exit_code == 0) == is_shown
    assert f"Run: gift people --out {tmp_path}" in refusal(tmp_path, "clip-0")


def test_a_source_that_the_latest_run_did_not_link_is_not_shown(tmp_path):
    run_people(tmp_path, 1, numbers=(0, 1))
    run_people(tmp_path, 2, numbers=(1,), run="runs/2")
    (tmp_path / "failures.jsonl").write_text('{"source_uri":"synthetic/clip-0.mp4","stage":"faces","error":"gone"}\n')
    assert "failed at faces: gone" in refusal(tmp_path, "clip-0")
    assert gift_json("show", tmp_path, "clip-1")["turns"][0]["text"] == "Leniency 2."


def test_a_lost_result_names_the_command(tmp_path):
    (ref,) = run_people(tmp_path)
    (tmp_path / "work" / ref.results["people"].name).write_bytes(b"")
    assert "Run: gift people" in refusal(tmp_path, "clip-0")


def test_forgetting_leaves_nothing_to_show(tmp_path):
    synthetic_dataset(tmp_path, 2, light=True)
    run_people(tmp_path, numbers=(0, 1))
    source_id = forget(tmp_path, "clip-0.mp4")
    assert "gift forget" in refusal(tmp_path, source_id) and "has no source" in refusal(tmp_path, "clip-0.mp4")
    kept = [path.read_bytes() for path in (tmp_path / "work").rglob("latest-people")]
    assert len(kept) == 2 and not any(source_id.encode() in entry for entry in kept)


def test_a_users_file_under_the_pointers_name_is_not_replaced(tmp_path):
    run_people(tmp_path)
    check_output(str(tmp_path))
    (tmp_path / "work/latest-people").write_text("Ann, Bob")
    with pytest.raises(UsageError, match="latest-people, which gift did not write"):
        check_output(str(tmp_path))


def test_a_dataset_and_a_sheet_in_a_bucket(s3):
    out = synthetic_dataset(f"{s3.root}/shown", 1, light=True)
    assert gift_json("show", out, "clip-0", "--sheet", f"{s3.root}/faces.png")["read_from"] == "shards"
    assert Image.open(io.BytesIO(storage.read(f"{s3.root}/faces.png"))).height == sheet.GAP + 3 * sheet.ROW_HEIGHT
    run_people(out)
    assert gift_json("show", out, "clip-0", "--sheet", f"{s3.root}/faces.png")["read_from"] == "work"


def test_a_sheet_has_each_persons_own_face_from_each_track():
    def frame(time):
        """Red on the left, which turns green for one second; blue on the right."""
        picture, jpeg = Image.new("RGB", (160, 80), "blue"), io.BytesIO()
        picture.paste("lime" if 18 <= time < 19 else "red", (0, 0, 80, 80))
        picture.save(jpeg, "JPEG")
        return jpeg.getvalue()

    def track(person, start, end, left):
        times = np.arange(start, end, 0.25).tolist()
        return Track(person, times, [[left, 0.4, left + 0.1, 0.6]] * len(times), [], [])

    footage = Footage([], [], preview_of((at / 12, frame(10 + at / 12)) for at in range(120)))
    tracks = [track("person 1", 10, 18, 0.2), track("person 1", 18, 18.25, 0.2), track("person 2", 10, 20, 0.7)]
    in_view = [("person 1", 10, 18.25), ("person 2", 10, 20)]
    only = clip(10, 20, [turn(1, 11, 12, "person 3")], in_view, tracks=tracks, footage=footage)
    pixels = np.asarray(Image.open(io.BytesIO(sheet.contact_sheet(script(only), [only]))))
    centres = pixels[sheet.TILE // 2 :: sheet.ROW_HEIGHT, sheet.LABEL_WIDTH + sheet.TILE // 2 :: sheet.TILE + sheet.GAP]
    assert centres[:2].argmax(-1).tolist() == [[0] * 7 + [1], [2] * 8] and (centres[2] == 255).all()


def test_a_sheet_replaces_only_a_sheet(synthetic, tmp_path):
    own, users = tmp_path / "new/faces.png", tmp_path / "photo.png"
    for name, rows in (("clip-0", 3), ("clip-1", 2)):
        assert gift("show", synthetic, name, "--sheet", own).exit_code == 0
        assert Image.open(own).height == sheet.GAP + rows * sheet.ROW_HEIGHT
    Image.new("RGB", (4, 4)).save(users)
    assert "gift did not write" in refusal(synthetic, "clip-0", "--sheet", users, exit_code=2)
    assert Image.open(users).size == (4, 4)
    assert "ends in .png" in refusal(synthetic, "clip-0", "--sheet", tmp_path, exit_code=2)


@pytest.mark.models
def test_show_follows_real_runs(tmp_path):
    make_corpus(tmp_path)
    out, videos = tmp_path / "out", tmp_path / "videos"

    def shown(name="a"):
        found = gift_json("show", out, name)
        return found["read_from"], [line["text"] for line in found["turns"]]

    build_in(tmp_path, until="decode")
    assert f"Run: gift people --out {out}" in refusal(out, "a")
    assert gift("people", "--out", out).exit_code == 0
    assert shown() == shown(shutil.copy(videos / "a.mp4", tmp_path / "copy.mp4")) == ("work", [LINES["a"]])
    assert "among the sources" in gift("show", out, "a", "--sheet", videos / "faces.png").stderr
    (videos / "faces.png").unlink()
    build_in(tmp_path)
    assert shown() == ("shards", [LINES["a"]])
    shutil.move(videos / "b.mp4", videos / "a.mp4")  # Another video under the same name.
    (videos / "a.srt").write_text("1\n00:00:00,300 --> 00:00:02,000\nWe stay.\n")
    build_in(tmp_path, until="people")
    assert shown() == ("work", ["We stay."])
