"""Programs from conda-forge, installed into gift's cache with no need for conda or for root."""

import asyncio
import re
import sys
from pathlib import Path

from gift.runtime.errors import SetupError
from gift.runtime.user_cache import cached_folder


def conda_programs(spec: str) -> Path:
    """The `bin` folder of an environment that holds the package."""

    async def install(folder: Path) -> None:
        import rattler

        packages = await rattler.solve(["conda-forge"], [spec], virtual_packages=rattler.VirtualPackage.detect())
        await rattler.install(packages, folder / "env", show_progress=False)

    def fill(folder: Path) -> None:
        print(f"Installing {spec} from conda-forge", file=sys.stderr)
        try:
            asyncio.run(install(folder))
        except Exception as error:  # rattler's errors share no base.
            raise SetupError(
                f"Could not install {spec} from conda-forge: {error} Install it yourself, on PATH."
            ) from error

    return cached_folder("programs/" + re.sub(r"[^\w.]+", "-", spec), fill) / "env" / "bin"
