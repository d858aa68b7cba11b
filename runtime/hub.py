"""Turns a model's name (a hub name, `name@revision` or a folder) into files and a revision."""

import contextlib
import functools
import os
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from gift.runtime.errors import SetupError
from gift.runtime.hashing import checksum, digest
from gift.runtime.user_cache import begin_fetch, cached_folder, is_cached

_CONFIG = "config.json"
_WEIGHTS = ["*.safetensors", "*.tflite", "pretrained.pt"]
_ONNX_GRAPH = "onnx/model.onnx"
_OTHER_WEIGHTS = ["pytorch_model*.bin", "open_clip_pytorch_model.bin", _ONNX_GRAPH]  # Only where there are none above.
_FILES = ["*.json", "*.txt", "*.model", "*.jinja", *_WEIGHTS]
_COPIES = "*.fp32*"  # Of the same weights, at twice the size.
_LONGEST_CAUSE = 500
_REVISION_LENGTH = 12


@functools.cache
def locate(name: str) -> Path:
    """The folder with the model's files, fetched on first use and never again."""
    return _own_folder(name) or _fetched_once(_entry(name), lambda: _download(name))


@functools.cache
def locate_config(name: str) -> Path:
    """A folder with the model's config.json, and perhaps nothing else."""
    if _own_folder(name) or is_cached(_entry(name)):
        return locate(name)
    return _fetched_once(_entry(name, _CONFIG), lambda: _download_config(name))


@functools.cache
def revision(name: str) -> str:
    """What names these exact weights, in cache keys and in provenance."""
    return _revision_of(locate(name))


@functools.cache
def revision_by_config(name: str) -> str:
    """The same, for a model that few builds use. It fetches no weights."""
    return _revision_of(locate_config(name))


def _revision_of(folder: Path) -> str:
    if folder.parent.name == "snapshots":
        repository = folder.parents[1].name.removeprefix("models--").replace("--", "/")
        return f"{repository}@{folder.name[:_REVISION_LENGTH]}"
    return f"{folder.resolve().name}@{content_digest(folder)}"


def content_digest(folder: Path) -> str:
    """A digest of the files in `folder`, read again only when a size or a time changes."""
    paths = [*folder.iterdir(), folder / _ONNX_GRAPH]
    files = sorted(path for path in paths if path.is_file() and not path.name.startswith("."))

    def fill(entry: Path) -> None:
        sums = []
        for path in files:
            with path.open("rb") as stream:
                sums.append((path.name, checksum(stream)))
        (entry / "digest").write_text(digest(sums, length=_REVISION_LENGTH))

    stamp = digest([(str(path.resolve()), path.stat().st_size, path.stat().st_mtime_ns) for path in files])
    return (cached_folder(f"digests/{stamp}", fill) / "digest").read_text()


def _own_folder(name: str) -> Path | None:
    folder = Path(name).expanduser()
    if folder.is_dir():
        return folder
    if name.startswith(("/", ".", "~")):
        raise SetupError(f"There is no model at {name}. Give a hub name or an existing folder.")
    return None


def _entry(*key: str) -> str:
    return f"hub/{digest(*key)}"


def _fetched_once(entry: str, download: Callable[[], str]) -> Path:
    pointer = cached_folder(entry, lambda new: (new / "path").write_text(download())) / "path"
    if not Path(pointer.read_text()).is_dir():  # The hub's own cache was cleared.
        pointer.write_text(download())
    return Path(pointer.read_text())


def _download(name: str) -> str:
    from huggingface_hub import hf_hub_download, snapshot_download
    from huggingface_hub.errors import EntryNotFoundError

    begin_fetch(name)
    with _errors_explained(name):
        repository, pinned = _repository_and_revision(name)
        # The config, where there is one, settles the commit. A mirror's index may name one that it does not hold.
        with contextlib.suppress(EntryNotFoundError):
            pinned = Path(hf_hub_download(repository, _CONFIG, revision=pinned)).parent.name
        fetch = functools.partial(snapshot_download, repository, revision=pinned, ignore_patterns=["*/*", _COPIES])
        folder = fetch(allow_patterns=_FILES)
        if not _holds(folder, _WEIGHTS):
            fetch(allow_patterns=_OTHER_WEIGHTS, ignore_patterns=[_COPIES])
    # Without a network the client gives whatever its cache holds, which may be the config alone.
    if not _holds(folder, [*_WEIGHTS, *_OTHER_WEIGHTS]):
        raise SetupError(
            f"Could not fetch the model {name}: no weights arrived. "
            "Check the network, and that it has PyTorch or safetensors weights; or give a folder."
        )
    return folder


def _holds(folder: str, patterns: Sequence[str]) -> bool:
    return any(any(Path(folder).glob(pattern)) for pattern in patterns)


def _download_config(name: str) -> str:
    from huggingface_hub import hf_hub_download

    begin_fetch(f"the configuration of {name}")
    with _errors_explained(name):
        repository, pinned = _repository_and_revision(name)
        return os.path.dirname(hf_hub_download(repository, _CONFIG, revision=pinned))


def _repository_and_revision(name: str) -> tuple[str, str | None]:
    """A config that the hub's cache holds already decides the commit: a run may have been trained on those weights."""
    from huggingface_hub import try_to_load_from_cache

    repository, _, named = name.partition("@")
    cached = try_to_load_from_cache(repository, _CONFIG, revision=named or None)
    if isinstance(cached, str):
        return repository, Path(cached).parent.name
    return repository, named or None


@contextlib.contextmanager
def _errors_explained(name: str) -> Iterator[None]:
    from huggingface_hub.errors import GatedRepoError

    try:
        yield
    except GatedRepoError as error:
        advice = "Accept its terms on its page on the hub, and then set HF_TOKEN or log in with `hf auth login`."
        raise SetupError(f"Could not fetch the model {name}: it is gated. {advice}") from error
    except Exception as error:  # The hub client has no common base for network, name and permission errors.
        cause = " ".join(str(error).split())[:_LONGEST_CAUSE] or type(error).__name__
        raise SetupError(f"Could not fetch the model {name}: {cause} Check the name, or give a folder.") from error
