"""What a judge is shown: `python -m benchmarks.records.packets DIR FOLDER`.

For each scene: frames, the words, a plot of loudness and pitch, and its share of the records drawn. No evidence.
"""

import csv
import io
import json
from pathlib import Path

import click
import numpy as np
import soundfile
from PIL import Image, ImageDraw

from benchmarks.records.scenes import SIDES, side_of
from gift import Dataset
from gift.runtime.hashing import fraction
from gift.runtime.lines import group_into_lines
from gift.schemas.types import SAMPLE_RATE, Clip, Record
from gift.transforms.perceive.prosody import pitch_hertz
from gift.transforms.transcribe.utterances import ends_sentence
from tests.shared_data import FORMATS

MOST_DRAWN = 100
_TILE, _COLUMNS, _ROWS = 480, 4, 4
_HOP = SAMPLE_RATE // 12


def drawn(dataset: Dataset, side: str) -> list[Record]:
    sides = {clip.clip_id: side_of(clip.source_uri) for clip in dataset.clips()}
    records = [record for record in dataset.records("joint") if not record.options and sides[record.clip_id] == side]
    return sorted(records, key=lambda record: fraction("judged", record.id))[:MOST_DRAWN]


def _save_frames(clip: Clip, folder: Path) -> None:
    for page, first in enumerate(range(0, len(clip.frames), _COLUMNS * _ROWS), 1):
        shown = list(zip(clip.frame_times, clip.frames, strict=True))[first : first + _COLUMNS * _ROWS]
        tiles = [Image.open(io.BytesIO(frame)) for _, frame in shown]
        for tile, (time, _) in zip(tiles, shown, strict=True):
            tile.thumbnail((_TILE, _TILE))
            ImageDraw.Draw(tile).text(
                (4, 2), f"{time:.1f}", "yellow", font_size=20, stroke_width=2, stroke_fill="black"
            )
        width, height = tiles[0].size
        sheet = Image.new("RGB", (_COLUMNS * width, _ROWS * height))
        for at, tile in enumerate(tiles):
            sheet.paste(tile, (at % _COLUMNS * width, at // _COLUMNS * height))
        sheet.save(folder / f"frames-{clip.start:.0f}-{page}.png")


def _save_plot(clip: Clip, folder: Path) -> None:
    from matplotlib.figure import Figure

    samples = soundfile.read(io.BytesIO(clip.audio or b""))[0]
    hops = samples[: len(samples) // _HOP * _HOP].reshape(-1, _HOP)
    pitches = [np.median(hertz) if len(hertz := pitch_hertz(hop)) else np.nan for hop in hops]
    times = clip.start + np.arange(len(hops)) * _HOP / SAMPLE_RATE
    figure = Figure((18, 5), layout="tight")
    above, below = figure.subplots(2, sharex=True)
    above.plot(times, 20 * np.log10(hops.std(1) + 1e-4))
    below.plot(times, pitches, ".")
    above.set(ylabel="loudness, dB")
    below.set(ylabel="pitch, Hz", xlabel="seconds")
    figure.savefig(folder / f"sound-{clip.start:.0f}.png")


def _words(clip: Clip) -> str:
    """Without gift's speakers. MELD has its own transcript, which follows."""
    lines = group_into_lines(clip.words, ends_sentence=ends_sentence, is_full=lambda line, word: len(line) > 12)
    text = "".join(f"{line[0].start:.1f}-{line[-1].end:.1f} {' '.join(word.text for word in line)}\n" for line in lines)
    if "meld" in clip.source_uri:
        with (FORMATS / "meld" / "dev_sent_emo.csv").open(encoding="utf-8") as file:
            rows = [row for row in csv.DictReader(file) if row["Dialogue_ID"] == "29"]
        text += "\nThe corpus's transcript:\n" + "".join(f"{row['Speaker']}: {row['Utterance']}\n" for row in rows)
    return text


def write_packets(dataset: Dataset, records: list[Record], folder: Path) -> None:
    for clip in dataset.clips():
        if own := [record for record in records if record.clip_id == clip.clip_id]:
            scene = folder / f"{Path(clip.source_uri).stem}-{clip.start:.0f}"
            scene.mkdir(parents=True, exist_ok=True)
            _save_frames(clip, scene)
            _save_plot(clip, scene)
            (scene / "words.txt").write_text(_words(clip))
            (scene / "video.txt").write_text(f"{Path(clip.source_uri).resolve()}\n")
            asked = [{"id": record.id, "question": record.instruction, "response": record.response} for record in own]
            (scene / "records.jsonl").write_text("".join(f"{json.dumps(row, ensure_ascii=False)}\n" for row in asked))


@click.command(help=__doc__)
@click.argument("dataset", metavar="DIR")
@click.argument("folder", type=click.Path(path_type=Path))
@click.option("--side", "sides", type=click.Choice(SIDES), multiple=True, default=SIDES)
def main(dataset: str, folder: Path, sides: tuple[str, ...]) -> None:
    built = Dataset(dataset)
    write_packets(built, [record for side in sides for record in drawn(built, side)], folder)


if __name__ == "__main__":
    main()
