"""Programs from conda-forge, installed into gift's cache with no need for conda or for root."""

import asyncio
import re
import sys
from pathlib import Path

from gift.runtime.errors import SetupError
from gift.runtime.user_cache import cached_folder


def conda_programs(*specs: str) -> Path:
    """The `bin` folder of an environment that holds the packages."""
    wanted = ", ".join(specs)

    async def install(folder: Path) -> None:
        import rattler

        packages = await rattler.solve(["conda-forge"], specs, virtual_packages=rattler.VirtualPackage.detect())
        await rattler.install(packages, folder / "env", show_progress=False)

    def fill(folder: Path) -> None:
        print(f"Installing {wanted} from conda-forge", file=sys.stderr)
        try:
            asyncio.run(install(folder))
        except Exception as error:  # rattler's errors share no base.
            raise SetupError(
                f"Could not install {wanted} from conda-forge: {error} Install it yourself, on PATH."
            ) from error

    return cached_folder("programs/" + re.sub(r"[^\w.]+", "-", wanted), fill) / "env" / "bin"
