"""Conversations, as each trainer's loader reads them."""

import json
import re
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from gift.exports.samples import Sample, Samples

_TAGS = re.compile(r"<(image|video|audio|bbox|ref-object)>")
_COLUMNS = {"video": "videos", "image": "images", "audio": "audios"}


def write_lines(path: Path, rows: Iterable[object]) -> None:
    with path.open("w", encoding="utf-8") as file:
        file.writelines(json.dumps(row, ensure_ascii=False) + "\n" for row in rows)


def _plain(text: str) -> str:
    """Trainers count these tags to place media, so one in users' text must not look like one."""
    return _TAGS.sub(r"< \1 >", text)


def llava(samples: Samples, folder: Path) -> None:
    """LLaVA marks video with `<image>` too. It takes no sound, so records of sound alone are left out."""
    for split in samples.splits:
        with (folder / f"{split}.json").open("w", encoding="utf-8") as file:
            separator = "\n"
            file.write("[")
            for sample in samples.of(split):
                if sample.medium == "audio":
                    samples.count -= 1
                    continue
                media = {sample.medium: samples.file(sample)} if sample.medium else {}
                turns = [("human", "<image>\n" * len(media) + _plain(sample.prompt)), ("gpt", _plain(sample.reply))]
                row = {
                    "id": sample.record.id,
                    **media,
                    "conversations": [{"from": who, "value": text} for who, text in turns],
                }
                file.write(separator + json.dumps(row, ensure_ascii=False))
                separator = ",\n"
            file.write("\n]\n")


def _tagged(samples: Samples, folder: Path, locate: Callable[[str], str]) -> None:
    def row(sample: Sample) -> dict[str, Any]:
        file = samples.file(sample)
        turns = [
            ("user", f"<{sample.medium}>" * bool(file) + _plain(sample.prompt)),
            ("assistant", _plain(sample.reply)),
        ]
        media = {
            column: [locate(file)] if file and medium == sample.medium else [] for medium, column in _COLUMNS.items()
        }
        return {"messages": [{"role": role, "content": text} for role, text in turns], **media}

    for split in samples.splits:
        write_lines(folder / f"{split}.jsonl", map(row, samples.of(split)))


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


def trl(samples: Samples, folder: Path) -> None:
    """Typed content parts, as transformers' chat templates take them."""

    def row(sample: Sample) -> dict[str, Any]:
        file = samples.file(sample)
        parts = [{"type": sample.medium, "path": str(samples.home / file)}] if file else []
        turns = [("user", parts, sample.prompt), ("assistant", [], sample.reply)]
        return {
            "messages": [
                {"role": role, "content": [*media, {"type": "text", "text": _plain(text)}]}
                for role, media, text in turns
            ]
        }

    for split in samples.splits:
        write_lines(folder / f"{split}.jsonl", map(row, samples.of(split)))
