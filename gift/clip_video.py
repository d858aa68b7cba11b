"""A clip as a playable file, from what its row holds, so that the original is not needed."""

import io
import subprocess
import tempfile
from pathlib import Path

import soundfile

from gift.runtime.errors import GiftError
from gift.runtime.ffmpeg import program


def playable(preview: bytes, audio: bytes | None) -> bytes:
    """An MP4 whose time 0 is the clip's start."""
    with tempfile.TemporaryDirectory(prefix="gift-") as scratch:
        folder, inputs = Path(scratch), []
        for name, kind, data in (("picture", "mov", preview), ("sound", "flac", audio)):
            if data:
                (folder / name).write_bytes(data)
                inputs += ["-f", kind, "-i", name]
        options = [
            "-copyts",
            "-c:v",
            "copy",
            "-c:a",
            "aac",
            "-b:a",
            "64k",
            "-movflags",
            "+faststart",
            "-fflags",
            "+bitexact",
        ]
        done = subprocess.run(
            [program("ffmpeg"), "-nostdin", "-v", "error", *inputs, *options, "clip.mp4"],
            cwd=folder,
            capture_output=True,
        )
        if done.returncode:
            raise GiftError(
                f"ffmpeg could not join a clip's picture and sound: {done.stderr.decode(errors='replace')[-300:]}"
            )
        return (folder / "clip.mp4").read_bytes()


def wave_file(flac: bytes) -> bytes:
    wave = io.BytesIO()
    soundfile.write(wave, *soundfile.read(io.BytesIO(flac), dtype="int16"), format="WAV")
    return wave.getvalue()
