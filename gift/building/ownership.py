"""What must hold of a build's source and output before anything starts."""

from gift.pipelines.plan import work_store
from gift.runtime import storage
from gift.runtime.errors import UsageError


def check_folders(source: str, out: str) -> None:
    """A build replaces README.md and clears old shards, so it must not be pointed at someone's own files."""
    storage.require_reachable(source)
    storage.require_reachable(out)
    if f"{source}/".startswith(f"{out}/") and not storage.stat(source):
        raise UsageError(f"The source {source} lies in the output folder {out}. Choose another --out.")
    if storage.is_local(source) and not storage.exists(source) and not any(sign in source for sign in "*?["):
        raise UsageError(f"{source} does not exist. Give a file, a folder, a glob or a manifest.")
    if storage.stat(out):
        raise UsageError(f"{out} is a file; --out needs a folder.")
    if storage.exists(work_store(out).uri("plan.json")):
        return
    card = storage.join(out, "README.md")
    if not (storage.exists(card) and b"# A GIFT dataset" in storage.read(card)):
        taken = [card, storage.join(out, "manifest.json")]
        taken = [uri for uri in taken if storage.exists(uri)]
        taken += [f.path for name in ("records", "clips", "rejected") for f in storage.walk(storage.join(out, name))]
        if taken:
            raise UsageError(f"{out} holds {taken[0]}, which gift did not write. Choose an empty or a new folder.")
