"""What a file holds, and whether it is within the limits."""

import json
import re
import subprocess
import warnings
from pathlib import Path
from typing import TYPE_CHECKING, Any

from gift.runtime.errors import InputError
from gift.runtime.ffmpeg import GUARD_FLAGS, last_complaint, program
from gift.transforms.elements import Picture, Probe, Sound
from gift.transforms.settings import IngestSettings

if TYPE_CHECKING:
    from PIL.ImageFile import ImageFile

_IMAGE_FORMATS = ("JPEG", "PNG", "WEBP", "BMP", "TIFF", "AVIF", "HEIF")
_TEXT_SUBTITLES = {"subrip", "srt", "ass", "ssa", "webvtt", "mov_text", "text"}
_ODD_COLOURS = re.compile("reserved|ycgco|bt2020c|log|smpte2085|chroma-derived|ictcp|ipt")
_HD_LINES = 720
_MATRICES = {"bt709": "bt709", "bt2020nc": "bt2020", "bt2020c": "bt2020", "smpte170m": "bt601", "bt470bg": "bt601"}


def probe(path: Path, limits: IngestSettings) -> Probe:
    if path.stat().st_size == 0:
        raise InputError("the file is empty")
    if size := _image_size(path):
        _check_size(*size, limits)
        return Probe("image", size)
    report = _ffprobe(path, limits.timeout)
    streams = report.get("streams", [])
    videos = [s for s in streams if s.get("codec_type") == "video" and s.get("width") and s.get("height")]
    videos = [s for s in videos if not s["disposition"].get("attached_pic")]
    sounds = [s for s in streams if s.get("codec_type") == "audio" and s.get("channels")]
    if not videos and not sounds:
        raise InputError("it has no picture and no sound")
    video = max(videos, key=lambda s: (s["width"] * s["height"], s["disposition"]["default"]), default=None)
    if video:
        _check_size(video["width"], video["height"], limits)
    default = max(range(len(sounds)), key=lambda at: _preference(sounds[at]), default=0)
    seconds = _duration(report["format"], [stream for stream in (video, *sounds[default : default + 1]) if stream])
    if seconds and seconds > limits.max_hours * 3600:
        raise InputError(f"it is {seconds / 3600:.1f} hours long, over ingest.max_hours ({limits.max_hours:g})")
    subtitles = [s for s in streams if s.get("codec_name") in _TEXT_SUBTITLES and not s["disposition"].get("forced")]
    return Probe(
        media="video" if video else "audio",
        seconds=seconds,
        picture=_picture(video) if video else None,
        sounds=[Sound(s["index"], s["channels"], s.get("channel_layout", "unknown") != "unknown") for s in sounds],
        default_sound=default,
        subtitles=[(s["index"], s.get("tags", {}).get("language")) for s in subtitles],
        subtitle_codecs=[s["codec_name"] for s in subtitles],
    )


def open_image(path: Path) -> "ImageFile":
    import pillow_heif  # A rerun probes nothing, and need not wait for these.
    from PIL import Image

    pillow_heif.register_heif_opener()
    return Image.open(path, formats=_IMAGE_FORMATS)


def _image_size(path: Path) -> tuple[int, int] | None:
    from PIL import Image, UnidentifiedImageError

    warnings.filterwarnings("ignore", module=r"PIL\.")  # catch_warnings is not safe among threads.
    try:
        with open_image(path) as image:
            return image.size
    except UnidentifiedImageError:
        return None
    except Image.DecompressionBombError as error:
        raise InputError(f"the image is too large: {error}") from error
    except MemoryError:
        raise
    except Exception as error:  # Pillow lets through whatever its parsing raised.
        if isinstance(error, OSError) and error.errno:  # The system's, and not Pillow's.
            raise
        raise InputError(f"the image is truncated or damaged: {error}") from error


def _ffprobe(path: Path, timeout: float) -> dict[str, Any]:
    command = [program("ffprobe"), "-v", "error", *GUARD_FLAGS, "-show_format", "-show_streams", "-of", "json"]
    try:
        done = subprocess.run(
            [*command, f"file:{path}"], capture_output=True, timeout=timeout, stdin=subprocess.DEVNULL
        )
    except subprocess.TimeoutExpired as error:
        raise InputError(f"ffprobe hung on it for {timeout:g} s (ingest.timeout)") from error
    if done.returncode:
        raise InputError(f"not readable as media: {last_complaint(done.stderr.decode(errors='replace'), path)}")
    return json.loads(done.stdout.decode(errors="replace"))


def _check_size(width: int, height: int, limits: IngestSettings) -> None:
    if max(width, height) > limits.max_side:
        raise InputError(f"it is {width}x{height} pixels, over ingest.max_side ({limits.max_side})")


def _preference(sound: dict[str, Any]) -> tuple[bool, bool]:
    flags = sound["disposition"]
    return not (flags.get("comment") or flags.get("visual_impaired")), bool(flags["default"])


def _duration(container: dict[str, Any], streams: list[dict[str, Any]]) -> float | None:
    if all("duration" in stream for stream in streams):  # The container's own may count subtitles or a late start.
        origin = float(container.get("start_time", 0))
        return max(float(s.get("start_time", origin)) - origin + float(s["duration"]) for s in streams)
    return float(container["duration"]) if "duration" in container else None


def _picture(video: dict[str, Any]) -> Picture:
    across, _, down = video.get("sample_aspect_ratio", "1:1").partition(":")
    stretch = int(across) / int(down) if across.isdigit() and int(across) and int(down) else 1
    width, height = round(video["width"] * stretch), video["height"]
    rotation = next((side["rotation"] for side in video.get("side_data_list", []) if "rotation" in side), 0)
    if round(rotation) % 180 == 90:
        width, height = height, width
    transfer = video.get("color_transfer")
    hdr = transfer in ("smpte2084", "arib-std-b67")
    # Players take untagged HD for BT.709, and so do we.
    assumed = "bt2020" if hdr else "bt709" if min(width, height) >= _HD_LINES else "bt601"
    tags = [video.get(name, "") for name in ("color_space", "color_transfer", "color_primaries")]
    return Picture(
        index=video["index"],
        width=width,
        height=height,
        interlaced=video.get("field_order") in ("tt", "bb", "tb", "bt"),
        transfer=transfer if hdr else None,
        matrix=_MATRICES.get(video.get("color_space", ""), assumed),
        has_odd_colours=any(map(_ODD_COLOURS.match, tags)),
        reserved_matrix_in=video.get("codec_name") if video.get("color_space") == "reserved" else None,
    )
