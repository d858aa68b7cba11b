"""Conversations and preference pairs for TRL. It takes images and no video, so it gets each record's chosen frames."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from gift.exports.json_lines import Row, write_in_turns
from gift.exports.samples import Sample, Samples
from gift.runtime.text import seconds


def conversations(samples: Samples, folder: Path) -> None:
    def row(sample: Sample) -> Row:
        question, images = _question(samples, sample, sample.prompt)
        return {"id": sample.record.id, "messages": [question, _reply(sample.reply)], "images": images}

    for split in samples.splits:
        _write(folder / f"{split}.jsonl", map(row, samples.of(split)))


def preference_pairs(samples: Samples, folder: Path) -> None:
    """Short answers alone: a twin's steps are about another moment, and so would give themselves away."""

    def rows(sample: Sample) -> Iterator[Row]:
        record, wording = sample.record, sample.wording
        question, images = _question(samples, sample, wording.prompt(sample.words, with_options=False))
        wrong = [wording.text(option) for option in record.options or ()]
        right = wrong.pop(record.answer_index or 0)
        for answer in wrong:
            pair = {"prompt": [question], "chosen": [_reply(right)], "rejected": [_reply(answer)]}
            yield {"id": record.id, **pair, "images": images}

    for split in samples.splits:
        _write(folder / f"{split}.jsonl", (row for sample in samples.of(split) for row in rows(sample)))


def _write(path: Path, rows: Iterable[Row]) -> None:
    write_in_turns(path, rows, lambda row: bool(row["images"]))


def _question(samples: Samples, sample: Sample, prompt: str) -> tuple[Row, list[str]]:
    """The user's turn, in which each frame follows its time, and the frames' files."""
    record, times = sample.record, sample.clip["frame_times"]
    chosen = record.relevance.selected if record.relevance else range(len(times))
    parts, images = [], []
    for frame in chosen if sample.medium else ():
        if sample.medium == "video":
            parts.append(_text(f"Frame at {seconds(max(0.0, times[frame] - sample.clip['start']))}:"))
        parts.append({"type": "image"})
        images.append(str(samples.home / samples.frame_file(sample, frame)))
    return {"role": "user", "content": [*parts, _text(prompt)]}, images


def _reply(text: str) -> Row:
    return {"role": "assistant", "content": [_text(text)]}


def _text(text: str) -> Row:
    return {"type": "text", "text": text}
