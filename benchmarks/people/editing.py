"""Cuts scenes together into a new one, whose truth follows from theirs."""

import functools
import os
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import av

from benchmarks.people.truth import UNSURE, RealPerson, Scene, Sighting, Speech, Truth
from benchmarks.shared import scratch, timed
from gift.runtime.ffmpeg import program
from gift.runtime.hashing import digest
from gift.schemas.types import SAMPLE_RATE

_RATE = 25


class Size(NamedTuple):
    width: int
    height: int


class Excerpt(NamedTuple):
    """A stretch of a scene. A picture that ends where it starts is a photo, which shows no person."""

    scene: Scene
    start: float
    end: float
    crop: tuple[float, float, float, float] = (0, 0, 1, 1)  # Left, top, right and bottom, as fractions of the frame.

    @property
    def seconds(self) -> float:
        return round((self.end - self.start) * _RATE) / _RATE

    def recipe(self) -> tuple:
        return self.scene.path.name, self.start, self.end, self.crop


class Shot(NamedTuple):
    """The pictures stand side by side, each stretched to the length of the sound."""

    sound: Excerpt
    pictures: tuple[Excerpt, ...]


def as_filmed(scene: Scene, start: float, end: float) -> Shot:
    excerpt = Excerpt(scene, start, end)
    return Shot(excerpt, (excerpt,))


def edit(name: str, shots: Sequence[Shot], size: Size) -> Scene:
    """A name is one person in all the scenes that the shots come from."""
    entries = "".join(f"file '{_render(shot, size)}'\nduration {shot.sound.seconds}\n" for shot in shots)
    path = scratch(f"people/scenes/{digest(entries)}") / f"{name}.mp4"
    if not path.exists():
        playlist = path.with_suffix(".txt")
        playlist.write_text(entries)
        _write(path, "-f", "concat", "-safe", 0, "-i", playlist, "-c:v", "copy", "-c:a", "aac")
    return Scene(path, _truth(shots, size))


def _write(path: Path, *arguments: object) -> None:
    unfinished = path.with_stem(f"{path.stem}-unfinished-{os.getpid()}")
    timed([program("ffmpeg"), "-v", "error", "-y", *map(str, arguments), "-map_chapters", "-1", unfinished])
    unfinished.rename(path)


def _render(shot: Shot, size: Size) -> Path:
    """Sound and picture are exactly as long as each other, so that joined pieces stay in step."""
    excerpts, seconds = (shot.sound, *shot.pictures), shot.sound.seconds
    path = scratch("people/pieces") / f"{digest([excerpt.recipe() for excerpt in excerpts], size)}.mov"
    if path.exists():
        return path
    pane = _pane(shot, size)
    graph = [f"[0:a]aresample={SAMPLE_RATE}:async=1:first_pts=0,apad,atrim=end={seconds}[sound]"]
    graph += [f"[{at}:v]{_filters(picture, seconds, pane)}[p{at}]" for at, picture in enumerate(shot.pictures, 1)]
    panes = "".join(f"[p{at}]" for at in range(1, len(excerpts)))
    graph.append(panes + (f"hstack={len(shot.pictures)}" if len(shot.pictures) > 1 else "null") + "[picture]")
    _write(
        path,
        *(part for excerpt in excerpts for part in ("-ss", excerpt.start, "-i", excerpt.scene.path)),
        *("-filter_complex", ";".join(graph), "-map", "[picture]", "-map", "[sound]", "-r", _RATE),
        *("-c:v", "libx264", "-preset", "ultrafast", "-crf", 20, "-c:a", "pcm_s16le", "-ac", 1),
    )
    return path


def _filters(picture: Excerpt, seconds: float, pane: Size) -> str:
    left, top, right, bottom = picture.crop
    width, height = _fitted(picture, pane)
    timing = f"setpts=PTS*{seconds / picture.seconds}" if picture.seconds else "trim=end_frame=1"
    filters = [
        f"{timing},fps={_RATE}:start_time=0:eof_action=pass",
        f"crop=iw*{right - left}:ih*{bottom - top}:iw*{left}:ih*{top}",
        f"scale={width}:{height}:out_range=tv:out_color_matrix=bt709,format=yuv420p",
        f"pad={pane.width}:{pane.height}:-1:-1,setsar=1",
        f"tpad=stop=-1:stop_mode=clone,trim=end_frame={round(seconds * _RATE)}",
    ]
    camera_noise = [] if picture.seconds else ["noise=alls=4:allf=t"]
    return ",".join(filters + camera_noise)


def _pane(shot: Shot, size: Size) -> Size:
    return Size(size.width // len(shot.pictures), size.height)


def _fitted(picture: Excerpt, pane: Size) -> Size:
    left, top, right, bottom = picture.crop
    aspect = _aspect(picture.scene.path) * (right - left) / (bottom - top)
    height = min(pane.height, pane.width / aspect)
    return Size(2 * round(height * aspect / 2), 2 * round(height / 2))


@functools.cache
def _aspect(path: Path) -> float:
    with av.open(str(path)) as container:
        stream = container.streams.video[0]
        return float(stream.width * (stream.sample_aspect_ratio or 1) / stream.height)


def _truth(shots: Sequence[Shot], size: Size) -> Truth:
    truth, start = Truth(labelled_by="composed", people={}), 0.0
    in_view: dict[str, float] = defaultdict(float)
    for shot in shots:
        sightings = list(_sightings(shot, size, start))
        for person in {sighting.person for sighting in sightings}:
            in_view[person] += shot.sound.seconds
        truth.sightings += sightings
        truth.speech += map(Speech._make, _heard(shot.sound.scene.truth.speech, shot.sound, start))
        truth.pauses += _heard(shot.sound.scene.truth.pauses, shot.sound, start)
        truth.cuts += _cuts(shot, start)
        start += shot.sound.seconds
    names = {*in_view, *(speech.person for speech in truth.speech)} - {UNSURE}
    truth.people = {name: RealPerson(round(in_view[name], 2)) for name in sorted(names)}
    truth.cuts = sorted(set(truth.cuts) - {0.0})
    truth.countable = all(picture.scene.truth.countable for shot in shots for picture in shot.pictures)
    return truth


def _heard(stretches: Sequence[tuple], sound: Excerpt, start: float) -> Iterator[tuple]:
    """The part of each (start, end, ...) that the excerpt holds, once the excerpt is moved to `start`."""
    shift = start - sound.start
    for began, ended, *rest in stretches:
        first, last = max(began, sound.start), min(ended, sound.start + sound.seconds)
        if first < last:
            yield round(first + shift, 3), round(last + shift, 3), *rest


def _time_in_shot(time: float, picture: Excerpt, shot: Shot) -> float:
    return (time - picture.start) * shot.sound.seconds / picture.seconds


def _cuts(shot: Shot, start: float) -> Iterator[float]:
    yield round(start, 3)
    for picture in shot.pictures:
        for cut in picture.scene.truth.cuts:
            if picture.start < cut < picture.end:
                yield round(start + _time_in_shot(cut, picture, shot), 3)


def _sightings(shot: Shot, size: Size, start: float) -> Iterator[Sighting]:
    pane = _pane(shot, size)
    for at, picture in enumerate(shot.pictures):
        left, top, right, bottom = picture.crop
        fitted = _fitted(picture, pane)
        for time, person, x, y in picture.scene.truth.sightings:
            if picture.start < time < picture.end and left < x < right and top < y < bottom:
                across = (at + 0.5) * pane.width + ((x - left) / (right - left) - 0.5) * fitted.width
                down = 0.5 * pane.height + ((y - top) / (bottom - top) - 0.5) * fitted.height
                shown = round(start + _time_in_shot(time, picture, shot), 3)
                yield Sighting(shown, person, round(across / size.width, 3), round(down / size.height, 3))
