"""Files that their makers publish inside a wheel, read out without installing it."""

import hashlib
import subprocess
import sys
import tempfile
import zipfile
from collections.abc import Mapping
from pathlib import Path, PurePosixPath

from gift.runtime.errors import SetupError
from gift.runtime.hashing import digest
from gift.runtime.user_cache import begin_fetch, cached_folder

# Only data is read out, so one platform's wheel serves every machine.
_PLATFORM = ["--platform", "manylinux_2_28_x86_64", "--python-version", "3.11", "--only-binary=:all:"]


def wheel_files(requirement: str, sha256_by_member: Mapping[str, str]) -> Path:
    """A folder with the named members of the wheel, each checked against its hash."""

    def fill(folder: Path) -> None:
        begin_fetch(requirement)
        with tempfile.TemporaryDirectory() as scratch:
            command = [sys.executable, "-m", "pip", "download", "-q", "--no-deps", *_PLATFORM, "-d", scratch]
            done = subprocess.run([*command, requirement], capture_output=True, text=True)
            if done.returncode:
                raise SetupError(f"Could not download {requirement}: {done.stderr.strip()[-300:]}")
            with zipfile.ZipFile(next(Path(scratch).glob("*.whl"))) as wheel:
                for member, expected in sha256_by_member.items():
                    data = wheel.read(member)
                    if hashlib.sha256(data).hexdigest() != expected:
                        raise SetupError(f"{member} in {requirement} does not have its pinned hash; it was not used.")
                    (folder / PurePosixPath(member).name).write_bytes(data)

    return cached_folder(f"wheels/{requirement}-{digest(sha256_by_member, length=8)}", fill)
