"""How many copies of real footage are found, and how many distinct clips are taken for copies, beside release 4b6b8fe.

The thresholds were chosen on the tuning files. `python -m benchmarks.near_copies tuning` shows those.
"""

import io
import itertools
import os
import runpy
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace
from PIL import Image

from benchmarks.copied_footage import EXCERPT, RE_ENCODED, TRIMMED, Footage, footage
from benchmarks.shared import print_table, scratch
from gift.schemas.reasons import Reason
from gift.transforms.clip import MEDIA_PARTS, ClipView
from gift.transforms.decode.stage import store_parts
from gift.transforms.elements import ClipRef, Decoded
from gift.transforms.engine.cache import CachedStage
from gift.transforms.engine.store import Store
from gift.transforms.select import copies
from gift.transforms.select.fingerprint import Fingerprint
from tests.making import clips_of
from tests.shared_data import MEDIA

_RELEASE = "4b6b8fe:transforms/verify/fingerprint.py"
_SAME_CARTOON = {"cartoon-title.mp4", "face-then-cartoon.mov"}
_TIMED_FILES = ("lecture-1.mp4", "sitcom-scene.mp4", "split-screen-interview.mp4")


class Clip(NamedTuple):
    ref: ClipRef
    keys: set[str]
    release_words: list[int]


class Finder:
    """Both fingerprints, each with its own look-up, on clips that are each made a source of their own."""

    def __init__(self, folder: Path) -> None:
        self._store = Store(str(folder))
        self._stage = CachedStage(Fingerprint(), self._store)
        self._numbers = itertools.count()
        code = scratch("near-copies") / "release.py"
        code.write_bytes(subprocess.check_output(["git", "show", _RELEASE], cwd=Path(__file__).parent))
        self._release = runpy.run_path(str(code))

    def clips(self, views: Iterable[ClipView], *, muted: bool = False) -> list[Clip]:
        clips = []
        for view in views:
            times, audio = view.timeline, None if muted else view.audio
            decoded = Decoded(times.frame_times, view.frames, audio, view.preview, times.preview_times)
            decoded = replace(decoded, miniatures=view.miniatures.tobytes())
            clips.append(self._clip(decoded, view.ref.start, view.ref.end))
        return clips

    def image(self, jpeg: bytes) -> Clip:
        return self._clip(Decoded([0.0], [jpeg], None), 0.0, 0.0)

    def leaks(self, held_out: Sequence[Clip], training: Sequence[Clip]) -> bool:
        if _keys(held_out).isdisjoint(_keys(training)):  # As most pairs are, and then nothing more happens.
            return False
        groups = defaultdict(list)
        refs = [replace(clip.ref, split="test") for clip in held_out] + [clip.ref for clip in training]
        for ref in refs:
            for key, sighting in copies.sightings(ref, self._store):
                groups[key].append(sighting)
        votes = defaultdict(list)
        for clip_id, vote in itertools.chain.from_iterable(map(copies.votes, groups.items())):
            votes[clip_id].append(vote)
        choices = (copies.judge_copy(ref, votes[ref.clip_id], self._store) for ref in refs)
        return any(choice and choice.reason == Reason.SPLIT_LEAK for choice in choices)

    def release_leaks(self, held_out: Sequence[Clip], training: Sequence[Clip]) -> bool:
        def keys(clip: Clip) -> set[str]:
            return set(self._release["look_up_keys"](clip.release_words, clip.ref.seconds))

        pairs = itertools.product(held_out, training)
        return any(self._release["are_near"](a.release_words, b.release_words) and keys(a) & keys(b) for a, b in pairs)

    def _clip(self, decoded: Decoded, start: float, end: float) -> Clip:
        name = f"{next(self._numbers):06d}"
        parts = store_parts(decoded, self._store, {part: f"{name}-{part}" for part in MEDIA_PARTS})
        ref = ClipRef(start, end, clip_id=name, source_id=name, media="video", uri=name, split="train", results=parts)
        words = self._release["fingerprint"](decoded.frames, ClipView(ref, self._store).samples)
        ref = self._stage(ref)
        return Clip(ref, {key for key, _ in copies.sightings(ref, self._store)}, words)


def _keys(clips: Iterable[Clip]) -> set[str]:
    return set().union(*(clip.keys for clip in clips))


Pair = tuple[Sequence[Clip], Sequence[Clip]]


def cases(files: Sequence[Footage], finder: Finder) -> Iterator[tuple[str, Iterable[Pair]]]:
    videos = [file for file in files if file.clips[0].frames]
    heard = {file.path: finder.clips(file.clips) for file in files if file.clips[0].audio}
    muted = {file.path: finder.clips(file.clips, muted=True) for file in videos}
    for sound, originals in {"with sound": heard, "without sound": muted}.items():
        for kind in (RE_ENCODED, TRIMMED, EXCERPT):
            copied = [file for file in files if kind in file.copies and file.path in originals]
            pairs = [(originals[f.path], finder.clips(f.copies[kind], muted=originals is muted)) for f in copied]
            yield f"copies: {kind}, {sound}", pairs
    frames = [file.clips[0].frames[len(file.clips[0].frames) // 2] for file in videos]
    images = [[finder.image(frame)] for frame in frames]
    yield "copies: a frame as an image", zip(images, ([finder.image(_shrunk(f))] for f in frames), strict=True)
    for sound, originals in {"with sound": heard, "without sound": muted}.items():
        yield f"distinct: files, {sound}", _distinct(originals)
        within = [([a], [b]) for clips in originals.values() for a, b in itertools.combinations(clips, 2)]
        yield f"distinct: clips of one file, {sound}", within
    yield "distinct: frames as images", itertools.combinations(images, 2)


def _distinct(clips: dict[Path, list[Clip]]) -> Iterator[Pair]:
    for one, other in itertools.combinations(clips, 2):
        if {one.name, other.name} != _SAME_CARTOON:
            yield clips[one], clips[other]


def share_of_decoding(folder: Path) -> float:
    """In processor time, ffmpeg's included."""

    def seconds() -> float:
        return time.process_time() + sum(os.times()[2:4])

    began = seconds()
    views = [view for name in _TIMED_FILES for view in clips_of(MEDIA / "talk" / name, folder)]
    decoded = seconds()
    for view in views:
        Fingerprint().run(view, None)
    return (seconds() - decoded) / (decoded - began)


def _shrunk(jpeg: bytes) -> bytes:
    copy = io.BytesIO()
    Image.open(io.BytesIO(jpeg)).reduce(2).save(copy, "JPEG", quality=60)
    return copy.getvalue()


def main(part: str = "held-out") -> None:
    with tempfile.TemporaryDirectory() as folder:
        finder, rows = Finder(Path(folder) / "clips"), []
        for name, pairs in cases(list(footage(part)), finder):
            matched = np.array([(finder.release_leaks(*pair), finder.leaks(*pair)) for pair in pairs])
            release, now = matched.sum(axis=0).tolist()
            rows.append({part: name, "pairs": len(matched), "matched by the release": release, "matched now": now})
        print_table(rows)
        print(f"\nThe fingerprint takes {share_of_decoding(Path(folder)):.1%} of the processor time of decoding.")


if __name__ == "__main__":
    main(*sys.argv[1:])
