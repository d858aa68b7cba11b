"""Real footage that composites are made from. The descriptions are model-labelled, from one frame of each video."""

import subprocess
from pathlib import Path

from benchmarks.shared import scratch
from gift.pipelines.settings import Settings
from gift.runtime.ffmpeg import program
from gift.transforms.clip import ClipView
from gift.transforms.decode.stage import decode_source
from gift.transforms.elements import Source
from gift.transforms.engine.cache import CachedStage
from gift.transforms.engine.scheduler import run_stage
from gift.transforms.engine.store import Store
from gift.transforms.ingest.identify import identify
from tests.shared_data import MEDIA

# file: (what a question calls it, what an answer says of it)
FITTING = {
    "bottles-no-audio.mp4": ("the bottles", "Clear plastic bottles with blue caps stand by a white wall."),
    "cartoon-title.mp4": ("the cartoon", "An orange title floats in a blue sky with clouds."),
    "address-03.mp4": ("the flag", "Someone speaks in front of an American flag."),
    "drama-09.mp4": ("the hospital", "Someone argues with nurses in white uniforms."),
    "old-film.mp4": ("the old film", "In black and white, someone walks along a path."),
    "acted-06.mp4": ("the green curtain", "Someone in black talks before a green curtain."),
    "conversation-portrait.mp4": ("the laptop", "Two people sit at a white table with a laptop."),
    "monologue-03.mp4": ("the office", "Someone with a beard sits at a desk by a window."),
}
HELD_OUT = {
    "plant-no-audio.mp4": ("the plant", "A green palm grows in a stone planter."),
    "space-six-streams.mp4": ("the space telescope", "A golden mirror stands in a dark hall."),
    "address-two-people.mp4": ("the lectern", "Two people in suits stand behind a lectern."),
    "stage.mp4": ("the piano", "A performer sings beside a grand piano."),
    "drama-16.mp4": ("the prison bars", "Someone in a blue shirt sits before prison bars."),
    "studio-04.mpg": ("the glasses", "Someone with glasses speaks before a teal wall."),
    "expressions-no-audio.mp4": ("the red lipstick", "Someone with long hair laughs before a white wall."),
    "monologue-01.mp4": ("the patterned wallpaper", "Someone in a blue polo shirt talks to the camera."),
}


def ffmpeg(*arguments: object) -> None:
    subprocess.run([program("ffmpeg"), "-v", "error", "-y", *map(str, arguments)], check=True)


def whole_clip(path: Path, *stages, work: str = "work") -> ClipView:
    """The file's first clip."""
    return clips(path, *stages, work=work)[0]


def clips(path: Path, *stages, work: str = "work") -> list[ClipView]:
    """After the given stages, cached between benchmarks."""
    store, settings = Store(str(scratch(work))), Settings()
    identity = identify(str(path), store, settings.ingest)
    source = Source(source_id=identity.source_id, uri=str(path), probe=identity.probe)
    refs = decode_source(source, store, settings.decode, settings.ingest)[0]
    for stage in stages:
        refs = list(run_stage(CachedStage(stage, store), refs))
    return [ClipView(ref, store) for ref in refs]


def video(name: str) -> Path:
    return MEDIA / "videos" / name
