"""Release 4b6b8fe on a sample of the held-out frames. Its claims are free text, so they are printed, to be judged."""

import subprocess
from pathlib import Path

from benchmarks.places.frames import frames_of
from benchmarks.release import release_command

SAMPLE = slice(0, 85, 5)  # It takes seconds a frame.

if __name__ == "__main__":
    python = release_command()[: -len(["-m", "gift"])]
    files = [frame.file() for frame in frames_of("held-out")[SAMPLE]]
    subprocess.run([*python, Path(__file__).with_name("release_replies.py"), *files], check=True)
