"""Python environments beside gift's own, for other programs and for gift as users install it."""

import subprocess
import sys

UV = [sys.executable, "-m", "uv"]


def environment(folder, *requirements):
    """Its `bin` folder."""
    subprocess.run([*UV, "venv", "--quiet", "--python", sys.executable, folder], check=True)
    install = [*UV, "pip", "install", "--quiet", "--system-certs", "--python", folder / "bin/python"]
    subprocess.run([*install, *requirements], check=True)
    return folder / "bin"
