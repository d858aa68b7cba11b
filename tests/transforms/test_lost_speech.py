"""Speech is read in any script, at any level and however often it is said; what is not made out is named."""

import numpy as np
import pytest
import soundfile

from gift.pipelines.settings import Settings
from gift.runtime.text import join_words, plain_words
from gift.schemas.types import SAMPLE_RATE, Span, Word
from gift.transforms.elements import SubtitleLine, Subtitles
from gift.transforms.networks.whisper import Transcription, repeats_itself
from gift.transforms.transcribe.captions import choose_track, subtitle_words
from gift.transforms.transcribe.levelling import Speech
from gift.transforms.transcribe.recognise import recognise
from gift.transforms.transcribe.stage import Transcribe
from gift.transforms.transcribe.subtitle_choice import subtitle_lateness
from tests.making import clips_of, gift, speech

LINES = ["The children are playing in the garden today.", "Nobody told me that the meeting had been moved."]
models = pytest.mark.models


class ShortOfTokens:
    """A Whisper that has room for `seconds` of speech. A sample's value is its second in the clip."""

    languages = ("th",)

    def __init__(self, seconds):
        self.seconds = seconds

    def batches(self, sounds):
        return [list(range(len(sounds)))]

    def encode(self, sounds):
        return sounds

    def spoken_languages(self, sounds):
        return [("th", 1.0)] * len(sounds)

    def transcribe(self, sounds, _):
        return [self.read(sound) for sound in sounds]

    def read(self, sound):
        starts = np.arange(SAMPLE_RATE // 2, len(sound), SAMPLE_RATE)
        words = [Word(at / SAMPLE_RATE, at / SAMPLE_RATE + 0.2, f"second-{sound[at]:.0f}", None, 1) for at in starts]
        return Transcription(words[: self.seconds], -0.1, 0.0, is_cut=len(words) > self.seconds)


def test_a_window_that_runs_out_of_tokens_is_read_in_parts_or_named():
    spans = [Span(start, start + 3) for start in range(0, 40, 4)]
    clip = Speech(np.repeat(np.arange(40.0), SAMPLE_RATE), spans)
    (read,) = recognise(ShortOfTokens(5), [clip], None)
    assert [word.text for word in read.words] == [
        f"second-{at}" for at in range(40) if at % 4 < 3
    ] and not read.wordless
    assert recognise(ShortOfTokens(0), [clip], None)[0].wordless == spans


def test_a_script_of_many_bytes_is_no_loop():
    thai = "วันนี้อากาศดีมากเราจึงไปเดินเล่นที่สวนใกล้บ้านแล้วแวะซื้อผลไม้กลับมาฝากคุณยาย"
    assert not repeats_itself(thai.encode()) and repeats_itself(list(range(7)) * 4)


def test_lao_and_burmese_have_no_spaces_between_letters():
    assert [join_words(word) for word in ("ລາວ", "မြန်မာ")] == ["ລາວ", "မြန်မာ"]


@pytest.mark.parametrize(("tag", "spoken"), [("tl", "tl"), ("fil", "tl"), ("nb", "no"), ("jv", "jw"), ("yue", "zh")])
def test_a_tag_is_matched_with_whispers_code(tag, spoken):
    assert choose_track([Subtitles("de", []), Subtitles(tag, [])], spoken).language == tag


def test_overlapping_cues_give_times_that_rise():
    lines = [SubtitleLine(0, 6.8, LINES[0]), SubtitleLine(2.9, 9.4, LINES[1]), SubtitleLine(6.8, 8, "Oh.")]
    words = subtitle_words(Subtitles(None, lines), Span(0, 10))
    assert join_words(word.text for word in words) == " ".join([*LINES, "Oh."]) and words[7].end == pytest.approx(2.9)


@pytest.mark.parametrize(("shift", "lateness"), [(0, None), (0.4, None), (2, 2), (-6.5, -6.5), (90, 90)])
def test_subtitles_at_another_time_are_found_out(shift, lateness):
    def track(by):
        return Subtitles(
            None, [SubtitleLine(10 + 3 * at + by, 13 + 3 * at + by, text) for at, text in enumerate(LINES)]
        )

    assert subtitle_lateness(track(shift), subtitle_words(track(0), Span(0, 60))) == pytest.approx(lateness)


def spoken(folder, *parts):
    """`parts` are (text, gain)."""
    pieces = [soundfile.read(speech(folder / "part.wav", text)) for text, _ in parts]
    gained = [np.pad(samples * gain, (0, rate // 2)) for (samples, rate), (_, gain) in zip(pieces, parts, strict=True)]
    soundfile.write(folder / "a.flac", np.concatenate(gained), pieces[0][1])
    return folder / "a.flac"


def transcript_of(path, folder):
    return clips_of(path, folder, Transcribe(Settings().transcribe))[0].transcript


@models
@pytest.mark.parametrize("parts", [[(LINES[0], 1), (LINES[1], 0.01)], [(LINES[0], 1)] * 5], ids=["quiet", "repeated"])
def test_every_line_is_heard(tmp_path, parts):
    words = transcript_of(spoken(tmp_path, *parts), tmp_path).words
    assert plain_words(join_words(word.text for word in words)) == plain_words(" ".join(text for text, _ in parts))


@models
def test_a_change_of_language_is_followed(media, tmp_path):
    transcript = transcript_of(media.parent / "faults/media/09-japanese-then-english.flac", tmp_path)
    assert [transcript.language_of(line) for line in transcript.utterances][:2] == ["ja", "en"]
    assert "質問" in transcript.utterances[0].text and "typography" in transcript.utterances[1].text


@models
def test_late_subtitles_are_set_aside_with_a_notice(tmp_path):
    path = spoken(tmp_path, *((line, 1) for line in LINES))
    (tmp_path / "a.srt").write_text(
        f"1\n00:00:04,000 --> 00:00:07,000\n{LINES[0]}\n\n2\n00:00:07,500 --> 00:00:10,500\n{LINES[1]}\n"
    )
    said = gift("build", path, "--out", tmp_path / "out", "--until", "transcribe").output
    assert "1 ignored" in said and " s late from 0.0 s" in said
