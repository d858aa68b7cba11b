"""Exports a dataset to what people train with. A new format is one function and one line here."""

import os
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path

from gift.building.card_file import updated_card
from gift.exports import chat_formats, tables
from gift.exports.croissant import write_croissant
from gift.exports.samples import Samples
from gift.review.reviewed_dataset import ReviewedDataset
from gift.runtime import storage
from gift.runtime.errors import GiftError, UsageError
from gift.transforms.shard.card_notes import split_card, without_stamp

FORMATS: dict[str, Callable[[Samples, Path], None]] = {
    "llava": chat_formats.llava,
    "llama-factory": chat_formats.llama_factory,
    "ms-swift": chat_formats.ms_swift,
    "trl": chat_formats.trl,
    "webdataset": tables.webdataset,
    "jsonl": tables.jsonl,
    "csv": tables.spreadsheet,
    "croissant": write_croissant,
}
_WITHOUT_MEDIA = ("jsonl", "csv", "croissant")


def export(
    dataset: str | os.PathLike[str],
    format: str,
    to: str | os.PathLike[str],
    *,
    media: bool = True,
    kinds: Sequence[str] = (),
) -> int:
    """Writes the records into the new or empty folder `to`, and gives their number.

    Review decisions are applied, whether the shards show them yet or not.
    Without `media`, records name their source file and times, and no picture, sound or transcript is written.
    """
    if format not in FORMATS:
        raise UsageError(f"There is no format {format!r}; the formats are {', '.join(FORMATS)}.")
    if not media and format not in _WITHOUT_MEDIA:
        raise UsageError(f"{format} needs its media files. Without media, use {' or '.join(_WITHOUT_MEDIA)}.")
    opened, target = ReviewedDataset(dataset), Path(to).resolve()
    if target.exists() and (not target.is_dir() or any(target.iterdir())):
        raise UsageError(f"{target} is not empty. Choose a new folder, or remove it first.")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".gift-export-", dir=target.parent) as scratch:
            (folder := Path(scratch) / "export").mkdir()
            samples = Samples(opened, folder, target, kinds, with_media=media)
            FORMATS[format](samples, folder)
            (folder / "README.md").write_text(_card(opened), "utf-8")
            if target.exists():
                target.rmdir()  # Fails if something was put there meanwhile.
            folder.rename(target)
    except OSError as error:
        raise GiftError(f"Could not write {target}: {error.strerror}") from error
    return samples.count


def _card(dataset: ReviewedDataset) -> str:
    """With the user's notes, as one on consent must travel with the records."""
    card = updated_card(storage.absolute(dataset.location), dataset.manifest, dataset.manifest)
    body = without_stamp(split_card(card)[1]).strip()
    if dataset.pending:
        body += f"\n\nReview decisions made after the counts above changed or removed {len(dataset.pending)} records."
    return f"{body}\n"
