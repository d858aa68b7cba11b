"""A stage's prompts: its own text files, and those of a user's that replace them."""

from pathlib import Path

from gift.runtime.errors import SetupError


def read_prompts(built_in: Path, folder: str | None, setting: str) -> dict[str, str]:
    prompts = {path.stem: path.read_text("utf-8") for path in built_in.glob("*.txt")}
    own = {path.stem: path.read_text("utf-8-sig") for path in Path(folder).glob("*.txt")} if folder else {}
    if folder and (not own or set(own) - set(prompts)):
        names = ", ".join(f"{name}.txt" for name in sorted(prompts))
        raise SetupError(f"{setting} ({folder}) should hold some of {names}.")
    return prompts | own
