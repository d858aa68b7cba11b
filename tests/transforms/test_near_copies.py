"""Copies of made-up takes meet however they were cut or encoded, and takes that only look alike do not."""

import functools
import itertools

import apache_beam as beam
import numpy as np
import pytest
import soundfile
from apache_beam.runners.portability.fn_api_runner import FnApiRunner
from msgspec.structs import replace
from PIL import Image
from scipy.ndimage import gaussian_filter1d

from gift.transforms.elements import Annotation, Verified
from gift.transforms.engine.shuffle import Shuffler
from gift.transforms.engine.store import Store
from gift.transforms.select import copies
from gift.transforms.select.choosing import Choice
from gift.transforms.select.fingerprint import Fingerprint
from gift.transforms.select.stage import Select
from gift.transforms.settings import SelectSettings
from tests.making import clips_of, ffmpeg

WIDTH, HEIGHT, FRAME_RATE, SAMPLE_RATE = 160, 120, 30, 16_000
SMALLER = "-vf scale=112:84,fps=25 -crf 28 -ar 22050 -b:a 48k"


def studio(seed):
    blocks = np.random.default_rng(seed).integers(30, 150, (12, 16), np.uint8)
    return Image.fromarray(blocks).resize((WIDTH, HEIGHT), Image.Resampling.BICUBIC)


def take(target, seed, seconds, studio_seed=0):
    """Three lights wander over a fixed set, to a tune of random chords."""
    draw = np.random.default_rng(seed)
    paths = gaussian_filter1d(draw.normal(0, 60, (seconds * FRAME_RATE, 3, 2)), 5, axis=0) + [HEIGHT / 2, WIDTH / 2]
    rows, columns = np.ogrid[:HEIGHT, :WIDTH]
    backdrop = np.asarray(studio(studio_seed))
    with target.with_suffix(".raw").open("wb") as file:
        for places in paths:
            lights = sum(np.exp(-((rows - y) ** 2 + (columns - x) ** 2) / 60) for y, x in places)
            file.write((backdrop + 35 * lights).astype(np.uint8).tobytes())
    times = np.arange(SAMPLE_RATE // 5) / SAMPLE_RATE
    chords = [np.sin(2 * np.pi * draw.uniform(200, 3500, (30, 1)) * times).mean(axis=0) for _ in range(5 * seconds)]
    soundfile.write(target.with_suffix(".wav"), np.concatenate(chords) / 2, SAMPLE_RATE)
    pictures = f"-f rawvideo -pix_fmt gray -s {WIDTH}x{HEIGHT} -r {FRAME_RATE} -i {target.with_suffix('.raw')}"
    return ffmpeg(f"{pictures} -i {target.with_suffix('.wav')} -pix_fmt yuv420p -preset veryfast", target)


class Corpus:
    def __init__(self, folder):
        self.folder, self.store = folder, Store(str(folder / "work"))
        self.long = take(folder / "long.mp4", 1, 24)
        self.retake = take(folder / "retake.mp4", 2, 8)
        self._numbers = itertools.count()
        self.cut = functools.cache(self._cut)

    def _cut(self, options, source=None):
        return self.made(f"-i {source or self.long} {options}")

    def made(self, arguments):
        return ffmpeg(f"{arguments} -preset veryfast", self.folder / f"{next(self._numbers)}.mp4")

    def clips(self, path, split="train", **fields):
        verified = {"verify": self.store.put("no-records", Verified([], [], []))}
        refs = [view._whole_ref for view in clips_of(path, self.folder, Fingerprint(), **{"decode.clip_seconds": 10})]
        return [replace(ref, split=split, results=ref.results | verified, **fields) for ref in refs]

    def reasons(self, *sources):
        """For each source, why each of its clips is dropped."""
        store = self.store
        with beam.Pipeline(FnApiRunner()) as pipeline:
            _ = (
                pipeline
                | beam.Create(list(itertools.chain(*sources)))
                | Select(SelectSettings(), lambda ref: (), store, Shuffler(str(self.folder)))
                | beam.Map(lambda selected: store.put(f"chosen/{selected.ref.clip_id}", selected.choices))
            )
        chosen = [[store.get(f"chosen/{ref.clip_id}", list[Choice]) for ref in refs] for refs in sources]
        return [[choices[0].reason if choices else None for choices in source] for source in chosen]


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    return Corpus(tmp_path_factory.mktemp("copies"))


@pytest.fixture(params=["", "-an"], ids=["with sound", "without"])
def sound(request):
    return request.param


def test_copies_whose_lengths_round_apart_meet_and_the_longer_stays(corpus, sound):
    shorter, longer = (corpus.clips(corpus.cut(f"-t {seconds} -r 100 {sound}")) for seconds in (7.49, 7.52))
    assert (round(shorter[0].seconds), round(longer[0].seconds)) == (7, 8)
    assert corpus.reasons(shorter, longer) == [["duplicate"], [None]]


@pytest.mark.parametrize("trim", ["", "-ss 3.37", "-t 14.9", "-ss 8.21 -t 4"])
def test_a_smaller_copy_with_other_cuts_does_not_leak(corpus, trim, sound):
    original = corpus.clips(corpus.cut(sound), "test")
    copy = corpus.clips(corpus.cut(f"{trim} {SMALLER} {sound}"))
    assert corpus.reasons(original, copy) == [[None] * len(original), ["split_leak"] * len(copy)]


def test_a_brief_sound_amid_silence_is_enough_for_a_copy(corpus):
    burst = "-vn -af atrim=0:0.5,adelay=1000,apad -t 3"
    one, other = (corpus.clips(corpus.cut(f"{burst} -b:a {rate}")) for rate in ("64k", "32k"))
    assert sorted(corpus.reasons(one, other), key=str) == [["duplicate"], [None]]


@pytest.mark.parametrize("lacking", ["-an", "-vn"])
def test_a_copy_that_lacks_sound_or_pictures_gives_way(corpus, lacking):
    whole, part = (corpus.clips(corpus.cut(f"-t 8 {options}")) for options in ("", lacking))
    assert corpus.reasons(whole, part) == [[None], ["duplicate"]]


def test_an_excerpt_across_a_cut_is_a_copy_of_the_two_clips_together(corpus, sound):
    original = corpus.clips(corpus.cut(sound))
    excerpt = corpus.clips(corpus.cut(f"-ss {original[0].end - 2.3} -t 4.6 {sound}"))
    assert corpus.reasons(original, excerpt) == [[None] * len(original), ["duplicate"]]


def test_a_small_overlap_is_kept_within_a_split_and_is_a_leak_across(corpus, sound):
    first, second = corpus.cut(f"-t 10 {sound}"), corpus.cut(f"-ss 7.5 -t 9 {sound}")
    assert corpus.reasons(corpus.clips(first), corpus.clips(second)) == [[None], [None]]
    assert corpus.reasons(corpus.clips(first), corpus.clips(second, "validation")) == [["split_leak"], [None]]


def test_an_annotated_copy_is_never_a_duplicate_and_outranks_a_held_out_one(corpus):
    asked = {"annotations": [Annotation(media="m", origin="mine", question="Why?")]}
    whole, part = corpus.cut("-t 10 "), corpus.cut("-t 8 ")
    assert corpus.reasons(corpus.clips(whole, **asked), corpus.clips(part, **asked)) == [[None], [None]]
    assert corpus.reasons(corpus.clips(whole, "test"), corpus.clips(part, **asked)) == [["split_leak"], [None]]


def test_takes_in_one_studio_and_parts_of_one_take_are_no_copies(corpus, sound):
    first, later = corpus.cut(f"-t 10 {sound}"), corpus.cut(f"-ss 10 -t 10 {sound}")
    sources = corpus.clips(first, "test"), corpus.clips(later), corpus.clips(corpus.cut(sound, corpus.retake))
    assert corpus.reasons(*sources) == [[None]] * 3


def test_other_pictures_to_the_same_tune_are_no_copy(corpus):
    elsewhere = take(corpus.folder / "elsewhere.mp4", 3, 8, studio_seed=1)
    same_tune = corpus.made(f"-i {elsewhere} -i {corpus.retake} -map 0:v -map 1:a")
    assert corpus.reasons(corpus.clips(corpus.retake, "test"), corpus.clips(same_tune)) == [[None], [None]]


@pytest.mark.parametrize("heard", ["anullsrc", "sine=440"])
def test_black_frames_with_silence_or_a_steady_tone_are_no_copies(corpus, heard):
    one, other = (corpus.made(f"-f lavfi -i color=black:s=64x48 -f lavfi -i {heard} -t {end}") for end in (4, 4.2))
    assert corpus.reasons(corpus.clips(one, "test"), corpus.clips(other)) == [[None], [None]]


def test_a_rescaled_image_is_a_copy_and_another_image_is_not(corpus):
    images = {"a.png": studio(5), "a.jpg": studio(5).resize((120, 90)), "b.png": studio(6)}
    for name, image in images.items():
        image.save(corpus.folder / name)
    sources = [corpus.clips(corpus.folder / name, "test" if name == "a.png" else "train") for name in images]
    assert corpus.reasons(*sources) == [[None], ["split_leak"], [None]]


def test_a_crowd_of_copies_costs_each_a_few_comparisons_and_leaves_one(corpus):
    (ref,) = corpus.clips(corpus.cut("-t 3"))
    crowd = [replace(ref, clip_id=f"c{number:03d}", source_id=f"s{number}") for number in range(100)]
    at_one_key = [next(copies.sightings(member, corpus.store))[1] for member in crowd]
    assert len(list(copies.votes(("key", at_one_key)))) <= 8 * len(crowd)
    assert corpus.reasons(crowd) == [[None] + ["duplicate"] * 99]
