"""The card as it is on disk: generated text, and what users added to it."""

from collections.abc import Sequence

from gift.review.log import read_if_present
from gift.runtime import storage
from gift.runtime.errors import UsageError
from gift.schemas.types import Manifest
from gift.transforms.shard.card import dataset_card
from gift.transforms.shard.card_notes import with_notes

CARD_FILE = "README.md"


def read_card(folder: str) -> str:
    uri = storage.join(folder, CARD_FILE)
    try:
        return read_if_present(uri).decode("utf-8-sig")
    except UnicodeError as error:
        raise UsageError(f"{uri} is not UTF-8, so its text cannot be kept. Save it as UTF-8.") from error


def updated_card(
    folder: str, manifest: Manifest, previous: Manifest | None, audit: Sequence[Sequence[object]] = ()
) -> str:
    """`previous` is the manifest that the card in the folder was made for."""
    return with_notes(dataset_card(manifest, audit), read_card(folder), dataset_card(previous or manifest))
