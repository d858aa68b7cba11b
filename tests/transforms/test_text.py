import contextlib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gift.pipelines.settings import Settings
from gift.runtime.errors import InputError, UsageError
from gift.settings import resolve
from gift.transforms.elements import SubtitleLine, Subtitles
from gift.transforms.ingest.text.encoding import decode_text
from gift.transforms.ingest.text.grids import delimited_rows
from gift.transforms.ingest.text.subtitles import parse_subtitles
from gift.transforms.ingest.text.times import parse_time
from gift.transforms.transcribe.captions import choose_track


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        *(("Ça va très bien, señor – “oui”", name) for name in ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-32")),
        *((text, "cp1252") for text in ("Ça va très bien, señor – “oui”", "Voilà the café bill.", "Größe", "Zoë")),
        ("Привет, как твои дела сегодня? Всё хорошо, спасибо большое.", "cp1251"),
        ("Zażółć gęślą jaźń, proszę państwa, dziękuję bardzo.", "cp1250"),
        ("你好，我们今天一起去学校上课，然后回家吃饭。", "gb18030"),
        ("こんにちは、今日はとてもいい天気ですね。", "cp932"),
    ],
)
def test_usual_encodings(text, encoding):
    srt = f"1\r\n00:00:01,000 --> 00:00:02,500\r\n{text}\r\n"
    assert parse_subtitles(decode_text(srt.encode(encoding)).text) == [SubtitleLine(1, 2.5, text)]


def test_only_speech_is_kept():
    srt = (
        "1\n0:00:01.5 --> 0:00:03\n- JOHN: <i>Hello</i> [door]\n- 1984\n\n2\n00:00:04,000 --> 00:00:05,000\n♪ la la ♪\n"
    )
    assert [(line.start, line.text) for line in parse_subtitles(srt)] == [(1.5, "Hello"), (2.318, "1984")]


def test_ass_dialogue_without_comments_or_styling():
    ass = "[Script Info]\nScriptType: v4.00+\n\n[Events]\nComment: 0,0:00:00.00,0:00:01.00,Default,,0,0,0,,A note\n"
    ass += "Dialogue: 0,0:00:01.00,0:00:02.50,Default,,0,0,0,,{\\i1}Well,\\Nyes\n"
    assert parse_subtitles(ass) == [SubtitleLine(1, 2.5, "Well, yes")]


def test_rolling_captions_give_each_word_once_but_a_real_repeat_stays():
    vtt = "WEBVTT\n\n00:00.000 --> 00:02.000\n \none<00:01.000><c> two</c>\n\n00:02.000 --> 00:02.010\none two\n \n\n"
    vtt += "00:02.010 --> 00:04.000\none two\nthree\n"
    assert parse_subtitles(vtt) == [
        SubtitleLine(0, 1, "one"),
        SubtitleLine(1, 2, "two"),
        SubtitleLine(2.01, 4, "three"),
    ]
    assert len(parse_subtitles("00:01,000 --> 00:02,000\nNo.\n\n00:02,000 --> 00:03,000\nNo.\n")) == 2


def test_published_subtitle_files(formats):
    parsed = {
        path.name: parse_subtitles(decode_text(path.read_bytes()).text) for path in (formats / "subtitles").iterdir()
    }
    said = {name: " ".join(cue.text for cue in cues) for name, cues in parsed.items()}
    assert said["youtube_dl.vtt"] == "yeah what this will happen is I'm telling"
    assert parsed["film.srt"][0] == SubtitleLine(85.21, 88.004, "I owe everything to George Bailey.")
    assert not any(mark in text for text in said.values() for mark in ("NOTE", "::cue", "<", "{\\"))


def test_a_translation_is_not_taken_for_speech():
    french, english, untagged = Subtitles("fre", []), Subtitles("eng", []), Subtitles("und", [])
    assert choose_track([french, untagged, english], "en") is english
    assert choose_track([french, untagged], "en") is untagged
    assert choose_track([french], "en") is None


@pytest.mark.parametrize(
    "text", ["75.5", "75,5", " 1:15.5", "00:01:15,500", "1m15.5s", "75.5 s", "75500ms", "7.55E+01"]
)
def test_time_spellings(text):
    assert parse_time(text) == 75.5


@pytest.mark.parametrize("text", ["1,500", "soon", "-3", "1:75", "inf", "1e999"])
def test_doubtful_times_are_refused(text):
    with pytest.raises(InputError):
        parse_time(text)


PIECES = [
    "video",
    "question",
    ",",
    ";",
    '"',
    "\n",
    "\r",
    "{",
    "}",
    "[",
    "]",
    ":",
    "00:00:01,000",
    " --> ",
    "<",
    ">",
    "é",
]
PIECES += ["<v Ann>", "ANN", "- ", ">>", "(", ")", "♪", "00:01.000 --> 00:02.000\n"]
PIECES += ["WEBVTT", "[Events]", "Dialogue: 0,0:00:01.00,0:00:02.00,", "<00:01.000>", "1", "\0", " ", "PAR1", "9" * 400]
JUMBLES = st.lists(st.sampled_from(PIECES), max_size=30).map(lambda parts: "".join(parts).encode()) | st.binary()


@given(JUMBLES)
def test_parsers_give_a_result_or_a_message(data):
    with contextlib.suppress(InputError):
        assert all(cue.text and 0 <= cue.start <= cue.end for cue in parse_subtitles(decode_text(data).text))
    with contextlib.suppress(InputError):
        assert all(row.text("question") for row in delimited_rows(decode_text(data).text or " ", ["question"]))
    with contextlib.suppress(InputError):
        assert (parse_time(data.decode(errors="replace")) or 0) >= 0


def test_settings_come_from_a_file_then_the_overrides(tmp_path):
    (tmp_path / "s.toml").write_text("[score]\nkeep = 4\n[decode]\nframes = 16\n", "utf-8-sig")
    overrides = {"score.keep": "6", "perceive.words.languages": "en, fr", "perceive.scene.enabled": "no"}
    settings = resolve(Settings(), tmp_path / "s.toml", overrides)
    assert (settings.score.keep, settings.decode.frames, settings.perceive.words.languages) == (6, 16, ("en", "fr"))
    assert not settings.perceive.scene.enabled


@pytest.mark.parametrize(
    ("key", "value", "message"), [("keep", 1, "`score.keep`"), ("score.keep", "0", "score.keep.*>= 1")]
)
def test_wrong_settings_are_named(key, value, message):
    with pytest.raises(UsageError, match=message):
        resolve(Settings(), None, {key: value})
