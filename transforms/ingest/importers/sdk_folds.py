"""The standard folds of CMU's Multimodal SDK, which publishes them as lists in a Python file."""

import re

from gift.runtime import storage
from gift.schemas.types import Split
from gift.transforms.engine.notices import Notice
from gift.transforms.ingest.splits import split_named
from gift.transforms.ingest.text.encoding import MAX_TABLE_BYTES, read_text

_FOLD = re.compile(r"standard_(train|valid|test)_fold\s*=\s*\[([^\]]*)\]")
_VIDEO = re.compile(r"""['"]([\w-]+)['"]""")


def published_folds(uri: str, file_name: str) -> tuple[dict[str, Split], list[Notice]]:
    """Each video's split, from that file beside or within `uri`. It is read as text, and never run."""
    for path in (storage.join(uri.rpartition("/")[0], file_name), storage.join(uri, file_name)):
        if storage.stat(path):
            folds = _FOLD.findall(read_text(path, MAX_TABLE_BYTES).text)
            splits = {video: split_named(name) for name, videos in folds for video in _VIDEO.findall(videos)}
            return {video: split for video, split in splits.items() if split}, []
    problem = f"the SDK's {file_name} is not beside it, so the splits are gift's own and not the published ones"
    return {}, [Notice(uri, "import", problem, "guessed")]
