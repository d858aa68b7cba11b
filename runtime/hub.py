"""Turns a model's name (a hub name, `name@revision` or a folder) into files and a revision."""

import functools
import os
from pathlib import Path

from gift.runtime.errors import SetupError
from gift.runtime.hashing import checksum, digest
from gift.runtime.user_cache import begin_fetch, cached_folder

_FILES = ["*.json", "*.txt", "*.model", "*.jinja", "*.safetensors", "*.tflite", "pretrained.pt"]


@functools.cache
def locate(name: str) -> Path:
    """The folder with the model's files, fetched on first use and never again."""
    folder = Path(name).expanduser()
    if folder.is_dir():
        return folder
    if name.startswith(("/", ".", "~")):
        raise SetupError(f"There is no model at {name}. Give a hub name or an existing folder.")
    pointer = cached_folder(f"hub/{digest(name)}", lambda new: (new / "path").write_text(_download(name))) / "path"
    if not Path(pointer.read_text()).is_dir():  # The hub's own cache was cleared.
        pointer.write_text(_download(name))
    return Path(pointer.read_text())


@functools.cache
def revision(name: str) -> str:
    """What names these exact weights, in cache keys and in provenance."""
    folder = locate(name)
    if folder.parent.name == "snapshots":
        return f"{folder.parents[1].name.removeprefix('models--').replace('--', '/')}@{folder.name[:12]}"
    return f"{folder.resolve().name}@{content_digest(folder)}"


def content_digest(folder: Path) -> str:
    """A digest of the files in `folder`, read again only when a size or a time changes."""
    files = sorted(path for path in folder.iterdir() if path.is_file() and not path.name.startswith("."))

    def fill(entry: Path) -> None:
        sums = []
        for path in files:
            with path.open("rb") as stream:
                sums.append((path.name, checksum(stream)))
        (entry / "digest").write_text(digest(sums, length=12))

    stamp = digest([(str(path.resolve()), path.stat().st_size, path.stat().st_mtime_ns) for path in files])
    return (cached_folder(f"digests/{stamp}", fill) / "digest").read_text()


def _download(name: str) -> str:
    from huggingface_hub import snapshot_download

    begin_fetch(name)
    repo, _, pinned = name.partition("@")
    fetch = functools.partial(snapshot_download, repo, revision=pinned or None, ignore_patterns=["*/*"])
    try:
        folder = fetch(allow_patterns=_FILES)
        if not any(file.endswith((".safetensors", ".tflite", ".pt")) for file in os.listdir(folder)):
            fetch(allow_patterns=["*pytorch_model*.bin"])
    except Exception as error:  # The hub client has no common base for network, name and permission errors.
        cause = (str(error).strip() or type(error).__name__).splitlines()[0]
        raise SetupError(f"Could not fetch the model {name}: {cause} Check the name, or give a folder.") from error
    return str(folder)
