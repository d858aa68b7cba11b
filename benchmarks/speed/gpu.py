"""A whole build on a GPU, beside faster-whisper with open_clip: `python -m benchmarks.speed.gpu [COPIES [VIDEOS]]`.

The footage is the conversations, copied until there is an hour. Each copy is a source of its own.
"""

import json
import shutil
import sys
from pathlib import Path

from benchmarks import footage
from benchmarks.shared import measured, print_table, scratch
from benchmarks.speed import corpora
from gift.pipelines.settings import Settings
from gift.runtime.devices import processor
from gift.runtime.user_cache import cached_folder
from gift.transforms.networks.catalogue import locate

_COPIES = 20


def copied(videos: Path, copies: int) -> list[Path]:
    shutil.rmtree(scratch("gpu"))
    folder = scratch("gpu/videos")
    for video in videos.iterdir():
        for number in range(copies):
            footage.ffmpeg("-i", video, "-c", "copy", "-metadata", f"title={number}", folder / f"{number}-{video.name}")
    return sorted(folder.iterdir())


def for_faster_whisper(folder: Path) -> None:
    from ctranslate2.converters import TransformersConverter

    source = str(locate(Settings().transcribe.model))
    TransformersConverter(source, ["tokenizer.json"]).convert(str(folder), quantization="float16", force=True)


def main(copies: str = str(_COPIES), originals: str = "") -> None:
    videos = copied(Path(originals) if originals else corpora.corpus("conversations") / "videos", int(copies))
    played, build = sum(map(corpora.seconds, videos)), [sys.executable, "-m", "gift", "build"]
    measured([*build, videos[0], "--out", scratch("gpu") / "warm-up"])
    whole = measured([*build, videos[0].parent, "--out", scratch("gpu") / "out", "--json"])
    stages = json.loads(whole.output)["stages"]
    print(f"{played / 60:.0f} minutes on {processor()}, in {whole.seconds:.0f} s and {whole.gigabytes:.0f} GB")
    print({name: round(own.get("work_ms", 0) / 1000) for name, own in stages.items()}, flush=True)
    whisper = cached_folder("benchmarks/faster-whisper", for_faster_whisper)
    rival = measured([sys.executable, "-m", "benchmarks.speed.batched", whisper, Settings().embed.model, *videos])
    runs = {"gift's whole build; the target is 50": whole, "faster-whisper and open_clip": rival}
    print_table([{"run": name, "times playing speed": played / run.seconds} for name, run in runs.items()])


if __name__ == "__main__":
    main(*sys.argv[1:])
