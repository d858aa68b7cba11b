"""Who is there and who speaks, through whole builds of sources whose truth is known because they are composed."""

import shutil
from pathlib import Path

import msgspec
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from gift import Dataset, Evidence, Perceiver, build, export
from gift.demo import demo_corpus
from gift.exports.formats import FORMATS
from gift.integrity import find_faults
from gift.pipelines.plan import work_store
from gift.runtime import storage
from gift.schemas.types import Span
from gift.transforms.elements import Diarised, Looks
from tests.making import PROTECTED_TRAITS, clips_of, ffmpeg, scene_stages, speech

pytestmark = pytest.mark.models
SETTINGS = {
    "decode.clip_seconds": 9,
    "decode.frames": 8,  # So that one falls in the reaction shot.
    "score.keep": 2,
    "transcribe.model": "openai/whisper-tiny",
    "perceive.extra": f"{__file__}:Speakers",
    **{f"perceive.{name}.enabled": False for name in ("voice", "sounds", "scene")},
}
# In film.mp4 one of two people speaks, a third is cut to as the speech goes on, and is then shown under a narrator.
REACTION, NARRATION = Span(4, 5.5), Span(9.5, 14)
NAMES = ["Zorvath", "Quillamy", "Brindlewick", "Oxenfrith", "Ysolmere", "Thrandor"]
TWO_SENTENCES = "The results of the survey came back today. Nobody in the office had expected them so soon."
ONE_VOICE_AS_TWO = ["given", "marked"]


class Speakers(Perceiver):
    name = "speakers"
    holds_models = False

    def perceive(self, clip, models):
        for line in clip.transcript.utterances:
            yield Evidence(line.start, line.end, modality="words", cue="heard", label=str(line.speaker), origin="own")


def cut_together(target, *shots):
    """Each shot is a demo video, its start and its length."""
    inputs = " ".join(f"-ss {start} -t {seconds} -i {demo_corpus() / name}" for name, start, seconds in shots)
    fitted = "scale=480:360:force_original_aspect_ratio=decrease,pad=480:360:-1:-1,setsar=1,fps=30"
    graph = "".join(f"[{at}:v]{fitted}[v{at}];" for at in range(len(shots)))
    graph += "".join(f"[v{at}]" for at in range(len(shots))) + f"concat={len(shots)}"
    return ffmpeg(f"{inputs} -filter_complex {graph} -an -preset ultrafast -crf 18", target)


@pytest.fixture(scope="module")
def sources(tmp_path_factory):
    parts, folder = tmp_path_factory.mktemp("parts"), tmp_path_factory.mktemp("sources")
    address, listener = "obama_speech.mp4", "WolfgangLanger_Pexels.mp4"
    shots = (address, 0, 4), (listener, 0, 1.5), (address, 5.5, 3.2), (listener, 1.5, 5.3)
    picture = cut_together(parts / "picture.mp4", *shots)
    narrator = speech(parts / "narrator.wav", "Far away, the news was heard with very mixed feelings by everyone.")
    sound = "[1:a]aresample=16000,apad=whole_dur=9.7[a];[2:a]aresample=16000[b];[a][b]concat=2:v=0:a=1[mixed]"
    inputs = f"-i {picture} -i {demo_corpus() / address} -i {narrator}"
    ffmpeg(f"{inputs} -filter_complex {sound} -map 0:v -map [mixed] -c:v copy", folder / "film.mp4")
    cut_together(folder / "silent.mp4", (listener, 0, 1.5), (address, 0, 1.5))
    ffmpeg(f"-ss 2 -i {demo_corpus()}/single_face.mp4 -frames:v 1", folder / "photo.jpg")

    voice = speech(parts / "voice.wav", TWO_SENTENCES)
    for name, volume in zip(ONE_VOICE_AS_TWO, (1, 0.9), strict=True):
        ffmpeg(f"-i {voice} -af volume={volume}", folder / f"{name}.wav")
    turns = [
        f"SPEAKER given 1 {times} <NA> <NA> {name} <NA> <NA>\n"
        for times, name in zip(("0 2.3", "2.7 2.8"), NAMES, strict=False)
    ]
    (folder / "given.rttm").write_text("".join(turns))
    first, second = TWO_SENTENCES.replace(". ", ".|").split("|")
    (folder / "marked.vtt").write_text(
        f"WEBVTT\n\n00:00.000 --> 00:02.300\n<v {NAMES[2]}>{first}\n\n00:02.700 --> 00:05.500\n<v {NAMES[3]}>{second}\n"
    )
    ffmpeg("-f lavfi -i testsrc2=s=160x120:r=10:d=4 -pix_fmt yuv420p", folder / "mute.mp4")
    (folder / "mute.srt").write_text(
        f"1\n00:00:00,200 --> 00:00:01,800\n{NAMES[4].upper()}: We leave at noon.\n\n"
        f"2\n00:00:02,000 --> 00:00:03,800\n{NAMES[5].upper()}: Nobody told me, Margaret.\n"
    )
    return folder


@pytest.fixture(scope="module")
def out(sources, tmp_path_factory):
    folder = tmp_path_factory.mktemp("people") / "out"
    build(sources, folder, settings=SETTINGS, progress=False)
    return folder


@pytest.fixture(scope="module")
def exports(out, tmp_path_factory):
    folder = tmp_path_factory.mktemp("exports")
    for name in FORMATS:
        export(out, name, folder / name)
    return folder


@pytest.fixture
def again(out, tmp_path):
    return shutil.copytree(out, tmp_path / "out")


def clips_in(out, name):
    return sorted((clip for clip in Dataset(out).clips() if Path(clip.source_uri).stem == name), key=lambda c: c.start)


def in_view(clips, time):
    """From the left."""
    seen = [item for clip in clips for item in clip.evidence if item.cue == "presence" and item.holds(time)]
    return [item.person for item in sorted(seen, key=lambda item: item.box[0])]


def heard(clips, span):
    return {word.person for clip in clips for word in clip.words if span.holds((word.start + word.end) / 2)}


def computed(summary):
    return {stage: counts["computed"] for stage, counts in summary.stages.items() if counts.get("computed")}


def contents(folder):
    """Every file's bytes, with what is compressed or packed in it laid open."""
    for path in (path for path in folder.rglob("*") if path.is_file()):
        if path.suffix == ".parquet":
            yield path, msgspec.msgpack.encode(pq.read_table(path).to_pylist())
        else:
            yield path, path.read_bytes()


def test_every_kind_of_source_builds(out):
    dataset = Dataset(out)
    assert not list(dataset.failures()) and not list(find_faults(dataset))
    assert len({clip.source_id for clip in dataset.clips()}) == 6


def test_ids_hold_across_cuts_and_clips(out):
    film = clips_in(out, "film")
    pair, (listener,) = in_view(film, 2), in_view(film, 5)
    assert len(film) == 2 and len({*pair, listener}) == 3
    assert in_view(film, 7) == pair and in_view(film, 13) == [listener]


def test_a_voice_stays_its_owners_through_a_reaction_shot(out):
    film = clips_in(out, "film")
    _, speaker = in_view(film, 2)
    assert heard(film, Span(0, 4)) == heard(film, REACTION) == {speaker}


def test_a_narrator_is_not_given_to_any_face(out):
    film = clips_in(out, "film")
    narrators = heard(film, NARRATION)
    assert narrators and not narrators & {person.id for clip in film for person in clip.people if person.in_view}


def test_everyone_in_a_clip_has_a_reference_of_their_own(out):
    for clip in Dataset(out).clips():
        references = [person.reference for person in clip.people]
        assert references and all(references) and len(set(references)) == len(references)
        assert sum(person.in_view for person in clip.people) == 1 or "the person on screen" not in references


def test_a_photo_and_a_silent_video_have_people_and_no_turns(out):
    (photo,), (silent,) = clips_in(out, "photo"), clips_in(out, "silent")
    assert [len(clip.people) for clip in (photo, silent)] == [1, 3] and photo.turns == silent.turns == []
    assert all(person.in_view and not person.voice_reference for person in (*photo.people, *silent.people))


@pytest.mark.parametrize("name", ONE_VOICE_AS_TWO)
def test_the_users_turns_win_over_what_is_heard(out, name):
    (clip,) = clips_in(out, name)
    openings = [(turn.person, turn.text.lower().split()[0]) for turn in clip.turns]
    assert openings == [("person 1", "the"), ("person 2", "nobody")]
    assert clip.turns[1].replies_to == clip.turns[0].id
    assert all(person.voice_reference and not person.in_view for person in clip.people)


def test_subtitles_give_turns_without_any_sound_and_a_spoken_name_stays(out):
    (clip,) = clips_in(out, "mute")
    said = [(turn.person, turn.text) for turn in clip.turns]
    assert said == [("person 1", "We leave at noon."), ("person 2", "Nobody told me, Margaret.")]


def test_a_users_perceiver_is_given_the_speakers(out):
    (clip,) = clips_in(out, "marked")
    assert [item.label for item in clip.evidence if item.origin == "own"] == ["speaker 1", "speaker 2"]


def test_no_speakers_name_is_in_anything_that_gift_writes(out, exports):
    written = {path: content.lower() for folder in (out, exports) for path, content in contents(folder)}
    assert any(b"margaret" in content for path, content in written.items() if "work" in path.parts)
    assert not [(path, name) for path, content in written.items() for name in NAMES if name.lower().encode() in content]


def test_no_vector_of_a_face_or_a_voice_leaves_the_work_folder(out, exports):
    store = work_store(str(out))

    def results(stage, kind):
        return [
            store.get(str(path.relative_to(out / "work")), kind) for path in out.glob(f"work/sources/*/*/{stage}-*")
        ]

    looks = [look for found in results("appearance", Looks) for look in found.looks]
    voices = [piece.vector for found in results("diarise", Diarised) for piece in found.pieces if piece.vector]
    assert looks and voices
    forms = []
    for stored in (*voices, *(vector for look in looks for vector in (look.head, look.bust, look.figure))):
        numbers = np.frombuffer(stored, np.float16)
        numbers = numbers[np.argmax(numbers != 0) :][:8].astype(float).tolist()
        forms += [
            stored,
            np.float32(numbers).tobytes(),
            msgspec.msgpack.encode(numbers)[1:],
            str(numbers)[1:-1].encode(),
        ]
    published = [pair for folder in (out, exports) for pair in contents(folder) if out / "work" not in pair[0].parents]
    assert not [path for path, content in published if any(form in content for form in forms)]


def test_the_shards_have_no_column_for_such_a_vector(out):
    def numeric_lists(kind, name):
        if pa.types.is_struct(kind):
            return {found for field in kind for found in numeric_lists(field.type, f"{name}.{field.name}")}
        if pa.types.is_list(kind):
            return {name} if pa.types.is_floating(kind.value_type) else numeric_lists(kind.value_type, name)
        return {name} if pa.types.is_binary(kind) else set()

    schemas = [pq.read_schema(out / shard.path) for shard in Dataset(out).manifest.files]
    found = {name for schema in schemas for field in schema for name in numeric_lists(field.type, field.name)}
    media = {"frames", "audio", "preview", "frame_times", "embeddings", "relevance.scores"}
    assert found == media | {"evidence.box", "tracks.times", "tracks.boxes", "tracks.expression_times"}


def test_nothing_speaks_of_age_gender_ethnicity_or_health(out):
    dataset = Dataset(out)
    people = [person for clip in dataset.clips() for person in clip.people]
    texts = [text for p in people for text in (p.reference, p.sight_reference, p.voice_reference) if text]
    texts += [text for record in dataset.records() for text in (record.instruction, record.response)]
    assert dataset.count() and not [text for text in texts if PROTECTED_TRAITS.search(text)]


def test_a_source_has_the_same_people_alone_and_from_a_bucket(sources, out, s3, tmp_path):
    storage.upload(sources / "silent.mp4", uri := f"{s3.root}/videos/silent.mp4")
    (alone,) = clips_of(uri, tmp_path, *scene_stages(**SETTINGS), **SETTINGS)
    (among_others,) = clips_in(out, "silent")
    assert alone.scene.people == among_others.people
    assert in_view([among_others], 1) == ["person 1"] != in_view(clips_in(out, "film"), 5)


def test_changing_how_people_are_linked_runs_no_model_again(sources, again):
    changed = {"transcribe.speaker_distance": 0.25, "people.leniency": 1, "people.confidence": 0.7}
    assert set(computed(build(sources, again, settings=SETTINGS | changed, until="people", progress=False))) == {
        "people"
    }


def test_without_faces_there_are_still_turns(sources, again):
    # A build needs some record, and whether these plain lines pass the words' threshold depends on the processor.
    settings = SETTINGS | {"perceive.faces.enabled": False, "perceive.words.threshold": 0}
    summary = build(sources, again, settings=settings, progress=False)
    film = clips_in(again, "film")
    assert not {"decode", "transcribe", "diarise"} & set(computed(summary))
    assert len({turn.speaker for clip in film for turn in clip.turns}) == 2
    assert not any(person.in_view for clip in film for person in clip.people)


def test_a_new_question_costs_its_own_span_and_has_the_sources_people(sources, out, again, tmp_path):
    (table := tmp_path / "q.csv").write_text("video,question,answer,start,end\nfilm,Who listens?,Someone sad.,4.2,7\n")
    work = computed(build(sources, again, questions=table, settings=SETTINGS, progress=False))
    assert {work[stage] for stage in ("transcribe", "embed", "faces", "appearance", "perceive", "verify")} == {1}
    before, (first, asked, second) = clips_in(out, "film"), clips_in(again, "film")
    assert [first, second] == before and (asked.start, asked.end) == (4.2, 7)
    assert all(in_view([asked], time) == in_view(before, time) for time in (5, 6.5))
    assert heard([asked], asked) == heard(before, asked)
