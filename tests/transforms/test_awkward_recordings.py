"""Sound that is there is kept; a picture keeps its shape, and what is lost is named."""

import json
import re

import numpy as np
import pillow_heif
import pytest
import soundfile
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from gift.schemas.types import SAMPLE_RATE, Span
from gift.transforms.decode.frames import FrameRequest, with_frames
from gift.transforms.decode.sound_track import SoundTrack
from tests.making import clips_of, failures, ffmpeg, gift_json, pattern, pixels

PACKET = 400  # Samples.


def built(path):
    out = path.with_name("out")
    summary = gift_json("build", path, "--out", out, "--until", "decode")
    notices = [json.loads(line)["error"] for line in (out / "notices.jsonl").read_text().splitlines()]
    return summary["stages"]["decode"]["clips"], [line["error"] for line in failures(out)], notices


def face_frame_times(clip, path):
    request = FrameRequest(path, clip.source[1], clip.ref, clip.timeline.preview_times, clip.frames[0], 192)
    return with_frames(request._replace(blank=clip.timeline.blank), lambda frames: [time for time, _ in frames])


@given(st.integers(0, 1000), st.sampled_from([0.01, 0.03, 0.1]), st.sampled_from([0, 0.3, 2]))
def test_stamps_that_wobble_break_no_samples_and_a_gap_stays(tmp_path_factory, seed, wobble, gap):
    track, samples = SoundTrack(tmp_path_factory.getbasetemp() / "track"), np.arange(1, 80 * PACKET + 1, dtype=np.int16)
    errors = np.random.default_rng(seed).uniform(0, wobble, 80) * np.resize([1, -1], 80)
    errors[39:41] = 0
    for at, packet in enumerate(samples.reshape(-1, PACKET)):
        track.add(at * PACKET / SAMPLE_RATE + errors[at] + gap * (at >= 40), packet.tobytes())
    track.finish()
    expected = np.insert(samples, 40 * PACKET, np.zeros(round(gap * SAMPLE_RATE)))
    assert np.array_equal(track.read(0, track.sample_count), expected)
    track.close()


@pytest.mark.parametrize("channels", [2, 6])
def test_channels_that_cancel_are_heard(tmp_path, channels):
    tone = 0.3 * np.sin(np.arange(2 * SAMPLE_RATE) / 5)
    sound = np.zeros((len(tone), channels))
    sound[:, 0], sound[:, 1] = tone, tone * np.repeat([1, -1], SAMPLE_RATE)
    soundfile.write(tmp_path / "a.wav", sound, SAMPLE_RATE)
    (clip,) = clips_of(tmp_path / "a.wav", tmp_path)
    assert min(clip.sound_of(Span(start, start + 1)).std() for start in (0, 1)) > 0.05


def test_a_picture_that_ends_early_is_not_held(tmp_path):
    path = ffmpeg("-f lavfi -i testsrc2=s=64x48:d=3 -f lavfi -i sine=d=12 -pix_fmt yuv420p", tmp_path / "a.mp4")
    first, *later = clips_of(path, tmp_path, **{"decode.clip_seconds": 8})
    assert 2.8 < max(face_frame_times(first, path)) < 3.01 and later and not any(clip.frames for clip in later)
    assert built(path) == (1, [], ["its picture ends at 3.0 s, and its sound at 12.0 s"])


def test_a_picture_that_changes_shape_is_not_stretched(tmp_path):
    parts = [
        ffmpeg(f"-f lavfi -i color=white:s={size}:d=1 -c:v libx264 -bf 0 -output_ts_offset {at}", tmp_path / f"{at}.ts")
        for at, size in enumerate(["160x90", "90x160"])
    ]
    (tmp_path / "a.ts").write_bytes(b"".join(part.read_bytes() for part in parts))
    frames = clips_of(tmp_path / "a.ts", tmp_path)[0].frames
    for frame, shape in ((frames[2], 16 / 9), (frames[-1], 9 / 16)):
        white = pixels(frame).mean(2) > 128
        assert white.any(0).sum() / white.any(1).sum() == pytest.approx(shape, rel=0.06)


@pytest.mark.parametrize(
    "tag", ["matrix_coefficients=3", "matrix_coefficients=8", "matrix_coefficients=10", "transfer_characteristics=9"]
)
def test_odd_colour_tags_are_read(tmp_path, tag):
    path = ffmpeg(f"-f lavfi -i color=gray:s=64x48:d=1 -c:v libx264 -bsf:v h264_metadata={tag}", tmp_path / "a.mp4")
    (clip,) = clips_of(path, tmp_path)
    assert pixels(clip.frames[0]).mean() == pytest.approx(128, abs=4) and len(face_frame_times(clip, path)) >= 12


def test_a_tiled_phone_photo_is_read_whole(tmp_path):
    photo = Image.new("RGB", (1024, 768), "red")
    photo.paste("blue", (512, 384, 1024, 768))
    pillow_heif.from_pillow(photo).save(tmp_path / "a.heic", tile_size=256)
    seen = pixels(clips_of(tmp_path / "a.heic", tmp_path)[0].frames[0])
    assert seen.shape == (480, 640, 3) and (seen[10, 10].argmax(), seen[-10, -10].argmax()) == (0, 2)


@pytest.mark.parametrize("suffix", ["mp4", "mkv", "ts", "mp3", "flac"])
def test_damage_in_the_middle_is_named_and_the_rest_is_built(tmp_path, suffix):
    whole = pattern(tmp_path / "whole.mp4", 12)
    options = "-vn" if suffix in ("mp3", "flac") else "-g 12 -movflags +faststart"
    data = bytearray(ffmpeg(f"-i {whole} {options}", path := tmp_path / f"a.{suffix}").read_bytes())
    first, last = int(0.42 * len(data)), int(0.58 * len(data))
    data[first:last] = bytes(last - first)
    path.write_bytes(data)
    clips, (failure,), _ = built(path)
    assert clips == 1 and re.match(r"it is damaged (from|at) [345]\.", failure), failure


def test_a_video_at_the_previews_rate_keeps_every_frame(tmp_path):
    path = ffmpeg("-f lavfi -i testsrc2=s=64x48:r=12:d=5 -pix_fmt yuv420p", tmp_path / "a.mkv")
    assert len(clips_of(path, tmp_path)[0].timeline.preview_times) == 60
