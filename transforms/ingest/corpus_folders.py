"""The published splits that a corpus's own folders give, whichever of its tables a build is given."""

import posixpath
import re
from collections.abc import Iterable, Iterator

import msgspec

from gift.runtime import storage
from gift.runtime.errors import InputError
from gift.schemas.types import Failure, Split
from gift.transforms.ingest.media_names import VIDEO_FOLDER, media_of
from gift.transforms.ingest.own_folders import folders_above
from gift.transforms.ingest.splits import split_named
from gift.transforms.ingest.text.encoding import MAX_TABLE_BYTES, read_text

MELD_FOLDERS: dict[Split, tuple[str, ...]] = {  # As published, and as people rename them.
    "train": ("train_splits", "train"),
    "validation": ("dev_splits_complete", "dev", "val", "validation"),
    "test": ("output_repeated_splits_test", "test"),
}
_MELD_NAME = re.compile(r"(final_videos_test)?dia\d+_utt\d+")
_SOCIAL_IQ_SPLITS = "original_split.json"


class _SocialIqSplits(msgspec.Struct):
    subsets: dict[str, dict[str, list[str]]]


class CorpusFolders:
    """Of the files under `root`."""

    def __init__(self, root: str, paths: Iterable[str]) -> None:
        self.failures: list[Failure] = []
        self._social_iq: dict[str, dict[str, Split | None]] = {}
        for path in _split_files(root, paths):
            try:
                splits = msgspec.json.decode(read_text(path, MAX_TABLE_BYTES).text, type=_SocialIqSplits)
                lists = (own for subset in splits.subsets.values() for own in subset.items())
                self._social_iq[posixpath.dirname(path)] = {
                    video: split_named(name) for name, videos in lists for video in videos
                }
            except (InputError, msgspec.MsgspecError) as error:
                self.failures.append(Failure(path, "ingest", f"Social-IQ's splits cannot be read from it: {error}"))

    def split_of(self, path: str) -> Split | None:
        folder, _, name = path.rpartition("/")
        stem = posixpath.splitext(name)[0]
        if meld := _MELD_NAME.fullmatch(stem):
            named = (split for split, own in MELD_FOLDERS.items() if posixpath.basename(folder).lower() in own)
            return "test" if meld[1] else next(named, None)
        return next(filter(None, (splits.get(stem) for splits in self._splits_over(path))), None)

    def is_own_file(self, path: str) -> bool:
        """A script or a table that comes with the corpus."""
        return media_of(path) is None and any(self._splits_over(path))

    def _splits_over(self, path: str) -> list[dict[str, Split | None]]:
        above = folders_above(path) if self._social_iq else ()
        return [self._social_iq[folder] for folder in above if folder in self._social_iq]


def _split_files(root: str, paths: Iterable[str]) -> Iterator[str]:
    yield from (path for path in paths if path.endswith(f"/{_SOCIAL_IQ_SPLITS}"))
    above, _, name = root.rpartition("/")
    if storage.is_local(root) and VIDEO_FOLDER.fullmatch(name) and storage.stat(f"{above}/{_SOCIAL_IQ_SPLITS}"):
        yield f"{above}/{_SOCIAL_IQ_SPLITS}"
