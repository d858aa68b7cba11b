"""Other ways to the speed targets, each beside the defaults: `python -m benchmarks.speed.ways [PART...]`."""

import sys

from benchmarks.shared import print_table, timed
from benchmarks.speed import corpora
from benchmarks.speed.builds import SAME_WORK, cold_build, floor_seconds
from gift.runtime.ffmpeg import program
from tests.making import GIFT

_SMALLER_WHISPER = "transcribe.model=openai/whisper-base"
_WHOLE_BUILD = [None, "perceive.faces.frame_size=640", _SMALLER_WHISPER, "embed.rate=0.2"]
_BESIDE_THE_MODELS = [None, "decode.frame_size=320", "decode.frames=8"]


def option(setting: str | None) -> list[str]:
    return ["--set", setting] if setting else []


def whole_builds(name: str) -> None:
    videos = corpora.corpus(name) / "videos"
    seconds = {way: cold_build(GIFT, videos, *option(way)).seconds for way in _WHOLE_BUILD}
    print_table([{name: way or "defaults", "s": own, "speed-up": seconds[None] / own} for way, own in seconds.items()])


def over_the_floor() -> None:
    folder = corpora.corpus("conversations")
    videos, same_work = folder / "videos", [*SAME_WORK, "--questions", folder / "questions.csv"]
    seconds = {
        way or "defaults": cold_build(GIFT, videos, *same_work, *option(way)).seconds for way in _BESIDE_THE_MODELS
    }
    start_up = cold_build(GIFT, videos, "--until", "ingest").seconds
    seconds["as if start-up were free"] = seconds["defaults"] - start_up
    floor = floor_seconds(videos, *same_work)
    decoding = sum(timed([program("ffmpeg"), "-i", video, "-f", "null", "-"]) for video in videos.iterdir())
    seconds["the floor, and ffmpeg's decoding alone"] = floor + decoding
    print_table([{"way": way, "s": own, "over the floor": own / floor} for way, own in seconds.items()])


if __name__ == "__main__":
    cold_build(GIFT, "demo:", *option(_SMALLER_WHISPER))  # Its conversion is not timed.
    for part in sys.argv[1:] or ["conversations", "clips", "floor"]:
        if part == "floor":
            over_the_floor()
        else:
            whole_builds(part)
