"""Sources whose shot changes are known: real scenes, and takes from them that are joined or disturbed."""

import itertools
import math
import random
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from benchmarks.footage import ffmpeg
from benchmarks.shared import scratch
from benchmarks.shot_labels import Scenes
from gift.runtime.hashing import digest
from gift.schemas.types import Span
from tests.shared_data import MEDIA

_RATE = 25
_FIT = f"fps={_RATE},scale=320:180:force_original_aspect_ratio=decrease,pad=320:180:-1:-1,setsar=1,format=yuv420p"
_ENCODING = ("-an", "-preset", "ultrafast", "-crf", 23, "-pix_fmt", "yuv420p")
_MARGIN = 0.15  # Kept from a scene's own cuts.
_SHORTEST_TAKE, _LONGEST_TAKE = 3.0, 4.0
_TAKES_A_SCENE = 3
_ALONE = 0.6  # Seconds for which a take is seen unmixed, at the least.
_TRANSITION_SECONDS = (0.3, 0.5, 0.8, 1.0, 1.5, 2.0)

_CAPTION = r"drawtext=text='Line %{eif\:pow(trunc(t/1.3)+7,5)\:d} of these words':fontsize=18:fontcolor=white"
TREATMENTS = {
    "dark": "lutyuv=y=16+(val-16)*0.15:u=128+(val-128)*0.15:v=128+(val-128)*0.15",
    "low contrast": "lutyuv=y=110+(val-128)*0.2:u=128+(val-128)*0.2:v=128+(val-128)*0.2",
    "boxed and captioned": f"scale=200:112,pad=320:180:-1:20,{_CAPTION}:x=(w-tw)/2:y=120",
}
DISTURBANCES = {
    "pans": "scale=640:360,crop=320:180:'160+160*clip(3*sin(1.6*t),-1,1)':90",
    "shake": "scale=384:216,crop=320:180:'32+14*sin(9*t)+16*(random(1)-0.5)':'18+8*sin(13*t)+12*(random(2)-0.5)'",
    "flashes": "eq=brightness='0.3*between(mod(t,2),0.5,0.6)+0.8*between(mod(t,2),1.4,1.55)':eval=frame",
    "a passer-by": "split[back][copy];[copy]crop=110:180,vflip[body];[back][body]overlay='mod(t,2)*400-200':0",
}


class Source(NamedTuple):
    path: Path
    changes: list[Span]  # A cut has no length.
    labelled_seconds: float = math.inf


class _Take(NamedTuple):
    scene: Path
    span: Span


def sources(scenes: Scenes, name: str) -> Iterator[tuple[str, list[Source]]]:
    """Each kind, with its sources."""
    cuts = {scene: [Span(time, time) for time in times] for scene, (_, times) in scenes.items()}
    yield "real cuts", [Source(MEDIA / scene, cuts[scene], seconds) for scene, (seconds, _) in scenes.items()]
    small = {scene: _small(scene, seconds) for scene, (seconds, _) in scenes.items()}
    for kind, graph in TREATMENTS.items():
        yield (
            f"real cuts, {kind}",
            [Source(_filtered(small[scene], graph), cuts[scene]) for scene in scenes if cuts[scene]],
        )
    takes = _takes(scenes, small)
    yield "composed cuts", [_joined(takes, f"{name}-cuts", ())]
    yield "dissolves", [_joined(takes, f"{name}-dissolves", ("fade",))]
    yield "fades", [_joined(takes, f"{name}-fades", ("fadeblack", "fadeblack", "fadeblack", "fadewhite", "fadewhite"))]
    for kind, graph in DISTURBANCES.items():
        yield f"composed cuts, {kind}", [_joined(takes, f"{name}-{kind}", (), graph)]


def _made(name: str, *arguments: object) -> Path:
    path = scratch("shots") / f"{name}-{digest(list(map(str, arguments)))}.mp4"
    if not path.exists():
        ffmpeg(*arguments, *_ENCODING, partial := path.with_suffix(".partial.mp4"))
        partial.rename(path)
    return path


def _small(scene: str, seconds: float) -> Path:
    return _made(Path(scene).stem, "-t", seconds, "-i", MEDIA / scene, "-vf", _FIT, "-g", _RATE)


def _filtered(path: Path, graph: str) -> Path:
    return _made(path.stem, "-i", path, "-vf", graph)


def _takes(scenes: Scenes, files: dict[str, Path]) -> list[_Take]:
    """Stretches without a cut, in an order that keeps those of one scene apart."""
    waiting = []
    for scene, (seconds, cuts) in scenes.items():
        spans = []
        for start, end in itertools.pairwise([0, *cuts, seconds]):
            start += _MARGIN
            while (length := min(end - _MARGIN - start, _LONGEST_TAKE)) >= _SHORTEST_TAKE:
                spans.append(Span(round(start, 2), round(start, 2) + int(length * _RATE) / _RATE))
                start += length
        waiting += [_Take(files[scene], span) for span in spans[:_TAKES_A_SCENE]]
    random.Random(0).shuffle(waiting)
    takes = [waiting.pop()]
    while take := next((take for take in waiting if take.scene != takes[-1].scene), None):
        waiting.remove(take)
        takes.append(take)
    return takes


def _joined(takes: list[_Take], name: str, transitions: tuple[str, ...], disturbance: str = "null") -> Source:
    """By each of xfade's `transitions` in turn, or by cuts."""
    inputs = [word for scene, span in takes for word in ("-ss", span.start, "-i", scene)]
    exact = f"settb=1/{_RATE},setpts=N,fps={_RATE}"  # Or a frame more in one take would move every later change.
    graph = [
        f"[{at}:v]trim=end_frame={round(take.span.seconds * _RATE)},{exact}[take{at}]" for at, take in enumerate(takes)
    ]
    graph.append("[take0]null[joined0]")
    changes, end = [], takes[0].span.seconds
    for at, take in enumerate(takes[1:], 1):
        seconds, join = 0.0, f"concat,{exact}"
        if transitions:
            room = end - (changes[-1].end if changes else 0) - _ALONE
            seconds = min(_TRANSITION_SECONDS[at * 5 % len(_TRANSITION_SECONDS)], room)
            join = f"xfade={transitions[at % len(transitions)]}:duration={seconds:.2f}:offset={end - seconds:.2f}"
        graph.append(f"[joined{at - 1}][take{at}]{join}[joined{at}]")
        changes.append(Span(end - seconds, end))
        end += take.span.seconds - seconds
    graph.append(f"[joined{len(takes) - 1}]{disturbance}")
    return Source(_made(name, *inputs, "-filter_complex", ";".join(graph)), changes)
