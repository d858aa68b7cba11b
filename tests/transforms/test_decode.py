import time

import numpy as np
import pytest
import soundfile
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from gift.schemas.types import Span
from gift.transforms.decode.assemble import evenly_in_time
from gift.transforms.decode.cutter import Cutter
from gift.transforms.decode.spool import Spool
from gift.transforms.decode.tonemap import to_display
from gift.transforms.elements import Annotation
from tests.making import clips_of, ffmpeg, pattern, pixels, speech

PICTURE = "-f lavfi -i color=gray:s=64x48:r=10:d=6"


def loud(clip, start, end):
    return clip.sound_of(Span(start, end)).std() > 0.02


def test_frames_keep_their_own_times_at_a_variable_rate(tmp_path):
    # Brightness tells each frame's time, and most frames of the first half are dropped.
    source = "color=s=64x48:r=30:d=6,format=gray,geq=T*40,select='gte(t,3)+not(mod(n,15))'"
    (clip,) = clips_of(ffmpeg(f"-f lavfi -i {source} -fps_mode vfr -pix_fmt yuv420p", tmp_path / "vfr.mp4"), tmp_path)
    assert len(clip.frames) == 32
    assert [pixels(frame).mean() / 40 for frame in clip.frames] == pytest.approx(clip.timeline.frame_times, abs=0.08)


def test_non_square_pixels_are_made_square(tmp_path):
    (clip,) = clips_of(ffmpeg("-f lavfi -i testsrc2=s=120x120:d=1 -vf setsar=2", tmp_path / "wide.mp4"), tmp_path)
    assert pixels(clip.frames[0]).shape == (120, 240, 3)


def test_interlaced_video_has_no_combing(tmp_path):
    source = "color=s=128x96:r=50:d=1,format=gray,geq='255*lt(mod(X+N*12,64),32)',interlace=lowpass=off"
    path = ffmpeg(f"-f lavfi -i {source} -flags +ildct+ilme -c:v mpeg2video -q:v 2 -pix_fmt yuv420p", tmp_path / "i.ts")
    frames = clips_of(path, tmp_path)[0].frames
    assert np.abs(np.diff(pixels(frames[len(frames) // 2]), axis=0)).mean() < 15


def test_rotation_is_applied(media, tmp_path):
    assert pixels(clips_of(media / "awkward/nasa_13013_rotated.mp4", tmp_path)[0].frames[0]).shape == (
        480,
        270,
        3,
    )


def test_hdr_is_tone_mapped(tmp_path):
    # PQ's code for 203 nits, reference white, would show as mid grey if it were taken for ordinary video.
    tags = "-color_trc smpte2084 -color_primaries bt2020 -colorspace bt2020nc"
    picture = "color=0x949494:s=64x48:d=1,format=yuv420p10le,"
    picture += "setparams=color_trc=smpte2084:color_primaries=bt2020:colorspace=bt2020nc"
    path = ffmpeg(f"-f lavfi -i {picture} {tags} -c:v ffv1", tmp_path / "hdr.mkv")
    assert pixels(clips_of(path, tmp_path)[0].frames[0]).mean() == pytest.approx(244, abs=6)
    assert to_display(np.array([[0.75] * 3, [0] * 3]), "arib-std-b67")[:, 0] == pytest.approx([0.957, 0], abs=0.01)


def test_bt709_colours_stay_the_same(tmp_path):
    picture = "color=0x20c040:s=64x48:d=1,format=rgb24,scale=out_color_matrix=bt709,format=yuv420p"
    path = ffmpeg(f"-f lavfi -i {picture} -colorspace bt709", tmp_path / "hd.mp4")
    assert pixels(clips_of(path, tmp_path)[0].frames[0])[20, 20] == pytest.approx([32, 192, 64], abs=7)


def test_sound_that_starts_late_has_a_gap_and_ends_early_stays_in_place(tmp_path):
    sound = "sine=d=5,aselect='between(t,1,2)+between(t,3,4)'"
    (clip,) = clips_of(ffmpeg(f"{PICTURE} -f lavfi -i {sound} -copyts -c:a pcm_s16le", tmp_path / "gaps.mkv"), tmp_path)
    assert len(clip.samples) == 6 * 16000
    assert [loud(clip, second + 0.1, second + 0.9) for second in range(6)] == [False, True, False, True, False, False]


@pytest.mark.parametrize(("track", "hertz"), [(None, 900), (1, 300)])
def test_the_default_or_the_chosen_audio_track_is_used(tmp_path, track, hertz):
    tracks = "-f lavfi -i sine=300:d=6 -f lavfi -i sine=900:d=6 -map 0 -map 1 -map 2"
    tracks += " -disposition:a:0 0 -disposition:a:1 default"
    (clip,) = clips_of(
        ffmpeg(f"{PICTURE} {tracks} -c:a flac", tmp_path / "two.mkv"), tmp_path, **{"decode.audio_track": track}
    )
    assert np.abs(np.fft.rfft(clip.samples[16000:32000])).argmax() == hertz


def test_the_centre_of_surround_sound_is_heard(tmp_path):
    (clip,) = clips_of(ffmpeg("-f lavfi -i sine=d=2 -af pan=5.1|FC=c0", tmp_path / "surround.flac"), tmp_path)
    assert clip.ref.media == "audio" and loud(clip, 0, 2)


def test_every_awkward_file_decodes(media, tmp_path):
    clips = {path.name: clips_of(path, tmp_path)[0] for path in (media / "awkward").iterdir()}
    assert clips["with-attached-pic.mp3"].ref.media == "audio" and not clips["with-attached-pic.mp3"].frames
    assert clips["test_non_zero_start.mp4"].timeline.frame_times[0] == 0
    assert clips["no_duration.webm"].ref.seconds > 1 and loud(clips["sine_16ch_s16.wav"], 0, 1)
    for clip in (clip for clip in clips.values() if clip.ref.media == "video"):
        times = clip.timeline.frame_times
        assert times and times == sorted(set(times)) and times[-1] < clip.ref.end


def test_a_photo_is_turned_upright(tmp_path):
    exif = Image.Exif()
    exif[0x0112] = 6
    Image.new("RGB", (80, 40)).save(tmp_path / "100% photo%d.jpg", exif=exif)
    assert pixels(clips_of(tmp_path / "100% photo%d.jpg", tmp_path)[0].frames[0]).shape == (80, 40, 3)


@pytest.mark.models
def test_long_speech_is_cut_in_pauses(tmp_path):
    text = "The committee will meet again on Thursday. Everybody should bring the report. " * 5
    path = speech(tmp_path / "talk.wav", text)
    clips, (samples, rate) = clips_of(path, tmp_path, **{"decode.clip_seconds": 8}), soundfile.read(path)
    assert len(clips) >= 3 and all(clip.ref.seconds <= 8.8 for clip in clips)
    for before, after in zip(clips, clips[1:], strict=False):
        assert before.ref.end == after.ref.start
        assert samples[int((after.ref.start - 0.02) * rate) : int((after.ref.start + 0.02) * rate)].std() < 0.01


def test_a_silent_video_is_cut_at_its_shot_change(tmp_path):
    source = "color=s=64x48:r=10:d=14,format=gray,geq='200*gte(T,7.5)'"
    clips = clips_of(ffmpeg(f"-f lavfi -i {source}", tmp_path / "shots.mp4"), tmp_path, **{"decode.clip_seconds": 10})
    assert [(clip.ref.start, clip.ref.end) for clip in clips] == [(0, 7.5), (7.5, 14)]


def test_a_long_source_is_cut_while_it_is_read_and_gives_the_same_clips(tmp_path, monkeypatch):
    picture = "color=s=64x48:r=10:d=150,format=gray,geq='60*mod(floor(T/7),4)'"
    (tmp_path / "a.srt").write_text("1\n00:00:02,000 --> 00:00:03,000\nEarly words.\n")
    path = ffmpeg(f"-f lavfi -i {picture} -i {tmp_path}/a.srt -pix_fmt yuv420p", tmp_path / "long.mkv")
    kept, drop = [], Spool.drop_frames_before

    def counting(spool, time):
        kept.append(len(list(spool.folder.glob("frame-*"))))
        drop(spool, time)

    def content(folder):
        clips = clips_of(path, tmp_path / folder, **{"decode.clip_seconds": 10})
        return [(clip.ref, clip.timeline, clip.frames, clip.preview, clip.subtitles) for clip in clips]

    monkeypatch.setattr(Spool, "drop_frames_before", counting)
    streamed = content("streamed")
    assert max(kept) < 60 * 10 and streamed[0][-1][0].lines[0].text == "Early words."
    monkeypatch.setattr(Cutter, "ready_clips", lambda _: ())
    assert streamed == content("whole") and max(kept) == 150 * 10


def test_ffmpeg_is_not_taken_to_hang_while_it_waits_for_a_clip_to_be_stored(tmp_path, monkeypatch):
    path = ffmpeg("-f lavfi -i testsrc2=s=320x240:r=12:d=50 -preset ultrafast", tmp_path / "a.mp4")
    waits, drop = [2.5], Spool.drop_frames_before
    monkeypatch.setattr(
        Spool, "drop_frames_before", lambda *given: time.sleep(waits and waits.pop() or 0) or drop(*given)
    )
    assert clips_of(path, tmp_path, **{"decode.clip_seconds": 5, "ingest.timeout": 2})[-1].ref.end == 50


def test_a_question_gets_its_own_span_as_a_clip(tmp_path):
    asked = Annotation(media="a", origin="test", question="What?", start=1.0, end=2.5)
    whole, own = clips_of(pattern(tmp_path / "a.mp4", 5), tmp_path, annotations=[asked])
    assert whole.is_cut and not own.is_cut and own.annotations == [asked]
    assert len(own.frames) == 32 and all(1 <= time < 2.5 for time in own.timeline.frame_times)


@given(st.sets(st.integers(0, 5000), min_size=1, max_size=200), st.integers(1, 40))
def test_chosen_frames_are_distinct_and_ordered(ticks, count):
    chosen = evenly_in_time([tick / 100 for tick in sorted(ticks)], Span(0, 51), count)
    assert (
        chosen == sorted(set(chosen))
        and len(chosen) == min(count, len(ticks))
        and 0 <= chosen[0] <= chosen[-1] < len(ticks)
    )


def sparse(target, frames, *, last_lasts=1, sound=""):
    """Only these frames of 25 a second. The last is shown for `last_lasts` of them."""
    kept = "+".join(f"eq(n,{frame})" for frame in frames)
    picture = f"-f lavfi -i testsrc2=s=160x120:r=25:d=15,select='{kept}'"
    shown = f"-bsf:v setts=duration='if(eq(N,{len(frames) - 1}),{last_lasts}/25/TB,DURATION)'"
    return ffmpeg(f"{picture} {sound} -fps_mode vfr -bf 0 -pix_fmt yuv420p {shown}", target)


@pytest.mark.parametrize("suffix", ["mp4", "mkv"])
@pytest.mark.parametrize(
    ("frames", "last_lasts", "sound"),
    [
        ([0, 10, 20, 125, 199], 1, "-f lavfi -i sine=d=8"),
        ([0, 10, 20, 125, 199], 1, ""),
        ([0, 50, 100, 150], 50, ""),
        ([0, 1, 2, 3, 4, 5], 195, ""),
        ([0, 5, 10], 190, "-f lavfi -i sine=d=3"),
        ([0], 200, ""),
    ],
)
def test_a_video_with_few_frames_has_its_true_length(tmp_path, suffix, frames, last_lasts, sound):
    (clip,) = clips_of(sparse(tmp_path / f"few.{suffix}", frames, last_lasts=last_lasts, sound=sound), tmp_path)
    assert clip.ref.seconds == pytest.approx(8, abs=0.05)


def test_a_clip_opens_with_the_frame_that_is_still_on_screen(tmp_path):
    asked = Annotation(media="a", origin="test", question="What?", start=2.0, end=7.0)
    _, own = clips_of(sparse(tmp_path / "a.mp4", [0, 25, 125, 199]), tmp_path, annotations=[asked])
    assert own.timeline.frame_times == [2, 5]
