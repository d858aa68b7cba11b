"""Times each contender on each kind of footage, from the start of its process to its end, and compares results.

python -m benchmarks.speed ["talking heads" | "fast cuts" | tuning]...
"""

import json
import shutil
import sys
from pathlib import Path

import numpy as np

from benchmarks import footage, speech
from benchmarks.shared import print_table, scratch, timed, timed_build
from benchmarks.speed import corpora, rivals
from benchmarks.speed.floor import floor_seconds
from gift.pipelines.settings import Settings
from gift.transforms.embed.stage import Embed
from gift.transforms.transcribe.stage import Transcribe

_PERCEIVERS = ("faces", "voice", "words", "sounds", "scene")
_SAME_WORK = ["--until", "score", "--set", "questions.made=false"]
_SAME_WORK += [word for name in _PERCEIVERS for word in ("--set", f"perceive.{name}.enabled=false")]


def cold_build(videos: Path, *options: str) -> float:
    shutil.rmtree(out := scratch("speed") / "out", ignore_errors=True)
    return timed_build(videos, out, *options)


def measure(name: str) -> dict[str, str]:
    folder, settings, result = corpora.corpus(name), Settings(), scratch("speed") / "result.json"
    videos, same_work = sorted((folder / "videos").iterdir()), [*_SAME_WORK, "--questions", folder / "questions.csv"]
    played = sum(map(corpora.seconds, videos))

    ours = cold_build(folder / "videos", *same_work)
    stages = Transcribe(settings.transcribe), Embed(settings.embed)
    clips = [footage.whole_clip(video, *stages, work="speed/out/work") for video in videos]
    floor = floor_seconds(clips)
    frames = {clip.ref.uri: [round(time * corpora.FRAME_RATE) for time in clip.timeline.frame_times] for clip in clips}
    plain = timed(rivals.plain_command(frames, result))
    theirs = json.loads(result.read_text())
    cosines = np.concatenate([(clip.embeddings * theirs[clip.ref.uri]["embeddings"]).sum(1) for clip in clips])
    rates = {}
    if read := next((clip for clip in clips if clip.ref.uri.endswith("passages.mp4")), None):
        truth = [" ".join(speech.references().values())]
        heard = {"gift": " ".join(word.text for word in read.transcript.words), "script": theirs[read.ref.uri]["text"]}
        rates = {who: speech.word_error_rate(truth, [text]) for who, text in heard.items()}

    juicer = timed(rivals.juicer_command(sorted((folder / "silent").iterdir()), result.with_suffix(".jsonl")))
    silent, whole = cold_build(folder / "silent", *same_work), cold_build(folder / "videos")
    return {
        "footage": f"{played:.0f} s",
        "gift's throughput over the script's (4)": f"{plain / ours:.2f} ({plain:.0f} s / {ours:.0f} s)",
        "over Data-Juicer's, without sound (3)": f"{juicer / silent:.2f} ({juicer:.0f} s / {silent:.0f} s)",
        "gift's time over the floor (1.25)": f"{ours / floor:.2f} ({ours:.0f} s / {floor:.0f} s)",
        "a full build's speed over playing (1)": f"{played / whole:.2f} ({played:.0f} s / {whole:.0f} s)",
        "mean cosine to the script's embeddings (0.99)": f"{cosines.mean():.4f}",
        "word error rate (within 1 point)": ", ".join(f"{who} {rate:.1%}" for who, rate in rates.items()),
    }


if __name__ == "__main__":
    timed([sys.executable, "-m", "gift", "doctor", "--fetch"])  # No fetch or conversion is timed, for any contender.
    columns = {}
    for kind in sys.argv[1:] or ["talking heads", "fast cuts"]:
        columns[kind] = measure(kind)
        print(kind, columns[kind], flush=True)
    print_table([{"measure (target)": row} | {k: own[row] for k, own in columns.items()} for row in columns[kind]])
