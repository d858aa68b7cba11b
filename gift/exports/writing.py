"""Writes an export, whole or not at all."""

import os
import shlex
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, get_args

import msgspec
from msgspec import Struct

from gift.building.card_file import updated_card
from gift.exports.formats import FORMATS, INPUTS
from gift.exports.recipes import CONFIGURATION_FILE, Setup
from gift.exports.samples import Samples
from gift.exports.selection import select
from gift.exports.wording import ResponseStyle
from gift.review.reviewed_dataset import ReviewedDataset
from gift.runtime import storage
from gift.runtime.errors import GiftError, UsageError
from gift.schemas.record_filter import require_known
from gift.transforms.shard.card_notes import split_card, without_stamp


class Request(Struct, frozen=True):
    format: str
    media: bool
    inputs: str | Sequence[str] | None
    response: ResponseStyle | None
    filters: Mapping[str, Any]


class Exported(Struct, frozen=True):
    """`left_out` counts records by their reason. `advice` says how to start the trainer."""

    records: int
    to: str
    left_out: dict[str, int]
    command: str | None = None
    advice: str | None = None

    def lines(self) -> list[str]:
        lines = [f"Left out: {count} that {reason}." for reason, count in self.left_out.items()]
        return lines + [text for text in (self.advice, self.command) if text]


def write_export(dataset: str | os.PathLike[str], to: str | os.PathLike[str], request: Request) -> Exported:
    inputs = _checked_inputs(request)
    opened, target, chosen = ReviewedDataset(dataset), Path(to).resolve(), FORMATS[request.format]
    if target.exists() and (not target.is_dir() or any(target.iterdir())):
        raise UsageError(f"{target} is not empty. Choose a new folder, or remove it first.")
    selection = select(opened, request.filters, inputs, twins_only=chosen.is_of_pairs)
    waiting = {"need a build, as a correction touches them": len(opened.outdated)} if opened.outdated else {}
    done = Exported(len(selection.ids), os.fspath(to), waiting | selection.left_out)
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".gift-export-", dir=target.parent) as scratch:
            (folder := Path(scratch) / "export").mkdir()
            style = request.response or "steps"
            chosen.write(Samples(opened, selection, folder, target, style, with_media=request.media), folder)
            done = _with_recipe(done, request.format, Setup(target, selection.splits, "audio" in inputs), folder)
            (folder / "README.md").write_text(_card(opened, done), "utf-8")
            if target.exists():
                target.rmdir()  # Fails if something was put there meanwhile.
            folder.rename(target)
    except OSError as error:
        raise GiftError(f"Could not write {target}: {error.strerror}") from error
    return done


def _checked_inputs(request: Request) -> Sequence[str]:
    name, given = request.format, request.inputs or ()
    inputs = given.replace(",", " ").split() if isinstance(given, str) else given
    require_known("format", [name], FORMATS)
    require_known("response", [request.response], get_args(ResponseStyle))
    require_known("input", inputs, (*INPUTS, "text"))
    chosen = FORMATS[name]
    if chosen.needs_media and not request.media:
        others = " or ".join(other for other, own in FORMATS.items() if not own.needs_media)
        raise UsageError(f"{name} needs its media files. Without media, use {others}.")
    if chosen.is_of_pairs and request.response not in (None, "answer"):
        raise UsageError(f"{name} pairs short answers. A twin's steps are about another moment.")
    if beyond := set(inputs) - {*chosen.can_hold, "text"}:
        raise UsageError(f"{name} cannot carry {min(beyond)}. For a model that hears, use llama-factory or ms-swift.")
    return inputs or chosen.usual_inputs


def _with_recipe(done: Exported, name: str, setup: Setup, folder: Path) -> Exported:
    if (recipe_for := FORMATS[name].recipe) is None:
        return done
    if "train" not in setup.splits:
        return msgspec.structs.replace(
            done, advice="No record of the train split is in it, so it has no configuration."
        )
    command, configuration = recipe_for(setup)
    if configuration:
        (folder / CONFIGURATION_FILE).write_bytes(msgspec.yaml.encode(configuration))
    advice = "To train on it:" if configuration else "To train on it, give the trainer's own script these flags:"
    return msgspec.structs.replace(done, command=shlex.join(command), advice=advice)


def _card(dataset: ReviewedDataset, done: Exported) -> str:
    """With the user's notes, as one on consent must travel with the records."""
    card = updated_card(storage.absolute(dataset.location), dataset.manifest, dataset.manifest)
    parts = [without_stamp(split_card(card)[1]).strip()]
    if dataset.pending:
        parts.append(f"Review decisions made after the counts above changed or removed {len(dataset.pending)} records.")
    parts += ["## This export", f"It holds {done.records} records."]
    parts += [f"    {line}" if line == done.command else line for line in done.lines()]
    return "\n\n".join(parts) + "\n"
