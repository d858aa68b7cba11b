"""Conversations with media tags, as LLaVA, LLaMA-Factory and ms-swift read them."""

import json
from collections.abc import Callable
from pathlib import Path

from gift.exports.json_lines import Row, write_in_turns
from gift.exports.samples import Sample, Samples

_COLUMNS = {"video": "videos", "image": "images", "audio": "audios"}


def llava(samples: Samples, folder: Path) -> None:
    """LLaVA marks video with `<image>` too."""
    for split in samples.splits:
        with (folder / f"{split}.json").open("w", encoding="utf-8") as file:
            separator = "\n"
            file.write("[")
            for sample in samples.of(split):
                media = {sample.medium: samples.file(sample)} if sample.medium else {}
                turns = [("human", "<image>\n" * len(media) + sample.prompt), ("gpt", sample.reply)]
                row = {
                    "id": sample.record.id,
                    **media,
                    "conversations": [{"from": who, "value": text} for who, text in turns],
                }
                file.write(separator + json.dumps(row, ensure_ascii=False))
                separator = ",\n"
            file.write("\n]\n")


def llama_factory(samples: Samples, folder: Path) -> None:
    """Paths are relative to the folder that its `dataset_dir` names."""
    _tagged(samples, folder, str)
    layout = {
        "formatting": "sharegpt",
        "columns": {"messages": "messages", **{column: column for column in _COLUMNS.values()}},
        "tags": {"role_tag": "role", "content_tag": "content", "user_tag": "user", "assistant_tag": "assistant"},
    }
    entries = {f"gift_{split}": {"file_name": f"{split}.jsonl", **layout} for split in samples.splits}
    (folder / "dataset_info.json").write_text(json.dumps(entries, indent=2) + "\n")


def ms_swift(samples: Samples, folder: Path) -> None:
    _tagged(samples, folder, lambda file: str(samples.home / file))


def _tagged(samples: Samples, folder: Path, locate: Callable[[str], str]) -> None:
    """Sound has a file of its own beside its video: both trainers ignore a video's unless every row has both."""

    def row(sample: Sample) -> Row:
        tags = "".join(f"<{medium}>" for medium in sample.media)
        turns = [("user", tags + sample.prompt), ("assistant", sample.reply)]
        files = {_COLUMNS[medium]: [locate(samples.file(sample, medium))] for medium in sample.media}
        return {
            "id": sample.record.id,
            "messages": [{"role": role, "content": text} for role, text in turns],
            **{column: files.get(column, []) for column in _COLUMNS.values()},
        }

    for split in samples.splits:
        write_in_turns(folder / f"{split}.jsonl", map(row, samples.of(split)), _media_columns)


def _media_columns(row: Row) -> tuple[str, ...]:
    return tuple(column for column in _COLUMNS.values() if row[column])
