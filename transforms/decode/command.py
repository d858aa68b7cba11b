"""The one ffmpeg command that reads a source: raw frames and 16 kHz sound, with true times, on a pipe."""

import re
from pathlib import Path
from typing import Any, NamedTuple

import ffmpeg

from gift.runtime import resources
from gift.runtime.errors import InputError
from gift.runtime.ffmpeg import GUARDS, program, version
from gift.schemas.types import PREVIEW_RATE, SAMPLE_RATE
from gift.transforms.decode.tonemap import write_table
from gift.transforms.elements import Picture, Probe, Sound
from gift.transforms.settings import DecodeSettings

_ROUNDING = 0.0006  # A known time was rounded to milliseconds.
_SAME_SHAPE = 0.05
_RETAGGERS: dict[str | None, str] = {codec: f"{codec}_metadata" for codec in ("h264", "hevc", "av1")}
_UNSPECIFIED = 2
_MOST_THREADS = 4  # More gain little on one stream, and several sources are read at once.
_RAW_FRAMES = {"c:v": "rawvideo", "fps_mode:v": "passthrough", "enc_time_base:v": "1:60000", "threads": 1}


class Part(NamedTuple):
    """The frames from `start` on. `seeks` skips the rest of the file, and does not decode it."""

    start: float
    seeks: bool


def subtitle_path(folder: Path, index: int) -> Path:
    return folder / f"subtitles-{index}"


def fitted_size(width: int, height: int, longest: int) -> tuple[int, int]:
    """Even sides, as the preview's 4:2:0 needs; never enlarged."""
    scale = min(1, longest / max(width, height))
    return max(2, 2 * round(width * scale / 2)), max(2, 2 * round(height * scale / 2))


def decode_command(
    path: Path, probe: Probe, settings: DecodeSettings, rate: int, folder: Path, part: Part | None = None
) -> list[str]:
    """At most `rate` frames a second are kept. Embedded subtitles go to files in `folder`, where ffmpeg must run."""
    source, clock = _opened(path, probe.picture, part, min(resources.cores(), _MOST_THREADS))
    streams, options = [], {"format": "nut", "map_metadata": -1, "map_chapters": -1}
    if probe.picture:
        video = _thinned(source[str(probe.picture.index)], probe.picture, rate, part)
        streams.append(_scaled(video, probe.picture, settings.frame_size, folder, "yuv420p"))
        options |= _RAW_FRAMES
    if probe.sounds:
        sound = chosen_sound(probe, settings.audio_track)
        streams.append(_mono(source[str(sound.index)], sound))
        if sound.channels > 1:
            streams.append(source[str(sound.index)].filter("pan", **{"mono|c0": "0.5*c0-0.5*c1"}))
        options |= {"c:a": "pcm_s16le", "ac": 1, "ar": SAMPLE_RATE}
    outputs = [ffmpeg.output(*streams, "pipe:1", **options)]
    for (at, _), codec in zip(probe.subtitles, probe.subtitle_codecs, strict=False):
        outputs.append(_subtitle_output(source, at, codec, folder))
    return _command(clock, ffmpeg.merge_outputs(*outputs))


def _subtitle_output(source: Any, index: int, codec: str, folder: Path) -> Any:
    """Converting would lose the speakers in ASS's Name field and in WebVTT's voice tags."""
    options = {"format": codec, "c:s": "copy"} if codec in ("ass", "webvtt") else {"format": "srt"}
    return ffmpeg.output(source[str(index)], subtitle_path(folder, index).name, **options)


def frames_command(path: Path, picture: Picture, longest: int, folder: Path, part: Part) -> list[str]:
    """The same frames as RGB pixels, at the preview's rate and without the sound."""
    source, clock = _opened(path, picture, part, threads=1)
    video = _scaled(
        _thinned(source[str(picture.index)], picture, PREVIEW_RATE, part), picture, longest, folder, "rgb24"
    )
    return _command(clock, ffmpeg.output(video, "pipe:1", format="nut", **_RAW_FRAMES))


def _command(clock: list[str], outputs: Any) -> list[str]:
    return [program("ffmpeg"), "-nostdin", "-v", "error", "-filter_complex_threads", "1", *clock, *outputs.get_args()]


def _opened(path: Path, picture: Picture | None, part: Part | None, threads: int) -> tuple[Any, list[str]]:
    """The input, and the options that keep its clock."""
    reading: dict[str, object] = {"threads": threads, **GUARDS}
    clock = []
    # ffmpeg 7 refuses such a frame before any filter can mend its tag. Earlier ones take no filter on their input.
    if (
        picture
        and (retagger := _RETAGGERS.get(picture.reserved_matrix_in))
        and not re.match(r"ffmpeg n?[56]\.", version())
    ):
        reading[f"bsf:{picture.index}"] = f"{retagger}=matrix_coefficients={_UNSPECIFIED}"
    if part and part.seeks and part.start:
        reading |= {"ss": part.start, "noaccurate_seek": None}
        clock = ["-copyts", "-start_at_zero"]  # The times that a read from the start gives.
    return ffmpeg.input(f"file:{path}", **reading), clock


def _thinned(video: Any, picture: Picture, rate: int, part: Part | None) -> Any:
    if picture.interlaced:
        video = video.filter("bwdif", mode="send_frame", deint="all")
    if part and part.start:
        video = video.filter("select", f"gte(t,{part.start - _ROUNDING:.4f})")
    # Unlike the fps filter, select keeps each frame's own time.
    opens_a_slot = f"gt(floor((t+{_ROUNDING})*{rate}),floor((prev_selected_t+{_ROUNDING})*{rate}))"
    return video.filter("select", f"isnan(prev_selected_t)+{opens_a_slot}")


def _scaled(video: Any, picture: Picture, longest: int, folder: Path, pixel_format: str) -> Any:
    width, height = fitted_size(picture.width, picture.height, longest)
    # A stream may change its shape midway. Those frames get bars, and are not stretched.
    is_as_probed = f"lt(abs(dar*{picture.height}/{picture.width}-1),{_SAME_SHAPE})"
    size = {
        "w": f"if({is_as_probed},{width},2*ceil(min({width},{height}*dar)/2))",
        "h": f"if({is_as_probed},{height},2*ceil(min({height},{width}/dar)/2))",
    }
    colours = {"out_color_matrix": "bt601", "out_range": "pc" if pixel_format == "rgb24" else "tv"}
    if picture.has_odd_colours:
        video = video.filter("setparams", colorspace="unknown", color_trc="unknown", color_primaries="unknown")
    if picture.transfer:
        write_table(picture.transfer, folder / "tonemap.cube")
        video = video.filter("scale", **size, in_color_matrix=picture.matrix).filter("format", "gbrp16le")
        video = video.filter("lut3d", "tonemap.cube").filter("scale", **colours)
    else:
        video = video.filter("scale", **size, flags="bicubic", in_color_matrix=picture.matrix, **colours)
    return video.filter("format", pixel_format).filter("pad", width, height, -1, -1).filter("setsar", 1)


def chosen_sound(probe: Probe, track: int | None) -> Sound:
    if track and track > len(probe.sounds):
        raise InputError(f"decode.audio_track is {track}, but it has {len(probe.sounds)} audio tracks")
    return probe.sounds[track - 1 if track else probe.default_sound]


def _mono(audio: Any, sound: Sound) -> Any:
    if sound.channels > 2 and (not sound.has_layout or sound.channels > 8):  # ffmpeg has no downmix for these.
        return audio.filter("pan", "mono|c0<" + "+".join(f"c{channel}" for channel in range(sound.channels)))
    return audio
