import itertools

import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gift.runtime.errors import InputError
from gift.schemas.types import Span
from gift.transforms.elements import GivenTurn, Subtitles
from gift.transforms.ingest.text.subtitles import parse_subtitles
from gift.transforms.transcribe.captions import subtitle_marks, subtitle_words
from tests.making import clips_of, ffmpeg, pattern

ASS = "[Script Info]\nScriptType: v4.00+\n\n[Events]\n"
ASS += "Format: Layer, Start, End, Style, Name, MarginL, MarginR, MarginV, Effect, Text\n"


def vtt(*cues):
    """Each cue lasts two seconds."""
    times = [f"{2 * at // 60:02}:{2 * at % 60:02}.000" for at in range(len(cues) + 1)]
    return "WEBVTT\n\n" + "".join(f"{times[at]} --> {times[at + 1]}\n{cue}\n\n" for at, cue in enumerate(cues))


def ass(*events):
    lines = (
        f"Dialogue: 0,0:00:0{at}.00,0:00:0{at + 1}.00,Default,{name},0,0,0,,{text}\n"
        for at, (name, text) in enumerate(events)
    )
    return ASS + "".join(lines)


def script(lines):
    """Each mark's words, after its speaker's number or `>` for a bare mark. `?` is before words that none covers."""
    said = []
    for (mark, speaker), own in itertools.groupby(lines, lambda line: (line.mark, line.speaker)):
        who = "?" if mark is None else speaker.removeprefix("speaker ") if speaker else ">"
        said.append(" ".join([who, *(line.text for line in own)]))
    return " | ".join(said)


def read(*cues):
    return script(parse_subtitles(vtt(*cues)))


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("ANN: ", "BOB: "),
        ("Ann: ", "Bob: "),
        ("ANN:", "BOB:"),
        ("Anne-Marie : ", "Éloïse d'Arc : "),
        ("Speaker 1: ", "Speaker 2: "),
        ("SPEAKER_00: ", "SPEAKER_01: "),
        ("[SPEAKER_00]: ", "[SPEAKER_01]: "),
        ("[Speaker 1] ", "[Speaker 2] "),
        ("man: ", "woman #2: "),
        ("MAN ON TV: ", "McCOY: "),
        ("PUPIL (softly): ", "TEACHER [over radio]: "),
        ("[sighs] ANN: ", "(laughing) Bob: "),
        ("ANN:\n", "Bob Lee:\n"),
        ("- ANN: ", "-Bob: "),
        ("&gt;&gt; Ann: ", ">>> BOB: "),
        ("<i>ANN:</i> ", '<font color="#ffff00"><b>Bob</b>: </font>'),
        ("<v Ann>", "<v.loud Bob Lee>"),
        ("<v Ann>Ann: ", "<v Bob>- "),
        ("Ann Lee (she/her): ", "bob ray (they/them): "),
        ("Ann Lee, she/her: ", "Bob Ray | he/him: "),
        ("Dr. Ann J. Lee: ", "Sra. María de la Cruz: "),
        ("Lee, Ann: ", "Bob's iPhone: "),
        ("Will May: ", "He Wei: "),
        ("Q: ", "A: "),
        ("Guard No. 1: ", "GUARD NO. 2: "),
        ("Анна: ", "БОРИС: "),
        ("Ελένη: ", "Νίκος Παππάς: "),
        ("张三：", "李四："),
        ("田中さん：", "アレクサンダー："),
        ("민수: ", "김지영: "),
        ("\u200fمحمد: ", "דנה כהן: "),
        ("राम: ", "สมชาย: "),
    ],
)
@pytest.mark.parametrize("unlabelled", [0, 8])
def test_a_label_becomes_an_anonymous_id(first, second, unlabelled):
    rest = ["It rained."] * unlabelled
    said = read(f"{first}Where to?", f"{second}The coast.", f"{first}Good.", *rest)
    assert said == "1 Where to? | 2 The coast. | 1 Good." + (" | ? " + " ".join(rest) if rest else "")


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("[Ann] ", "[Bob] "),
        ("(ANN) ", "(BOB) "),
        ("【田中】", "（鈴木）"),
        ("Ann Lee\n", "Bob Ray\n"),
        ("ann.lee@example.org: ", "1555****123: "),
        ("iPhone de María: ", "Room 4 - east wing: "),
    ],
)
def test_a_form_that_the_whole_file_keeps_to_is_a_label(first, second):
    assert read(f"{first}Where to?", f"{second}The coast.") == "1 Where to? | 2 The coast."


@pytest.mark.parametrize(
    "speech",
    [
        "HERE IS THE THING: I QUIT.",
        "MEET ME AT 10: NOT LATER",
        "THE BOTTOM LINE: NO.",
        "Here's the thing: I quit.",
        "Listen: I quit.",
        "Step 2: Add the flour.",
        "Rule Number One: Never run.",
        "Dear Ann: I am well.",
        "Paris: a city of light.",
        "I have one word for you,\nJohn: Plastics.",
        "I work for the\nFBI: it pays.",
        "I work for the FBI: It pays.",
        "We saw it. Alien: Resurrection.",
        "Ann, come here.",
        "Ann\nis my friend.",
        "John 3:16 is the verse.",
        "At 10:30 we leave.",
        "See https://example.org now.",
        "-5 degrees outside",
        "It was cold. -5 at noon.",
        "It is good - very good.",
        "Wait. — And then it fell.",
        "if a<b so c>d",
        "Track #1 is f*** loud",
        "Attention : Le train part.",
        "Он сказал: Иди домой.",
        "他说：我们走吧。",
        "注意：前面有车。",
    ],
)
def test_speech_that_looks_like_a_mark_stays(speech):
    words = " ".join(speech.split())
    assert read(speech) == f"? {words}"
    assert read("ANN: Go on.", speech, "BOB: Yes.", "Oh.", "Well.") == f"1 Go on. | ? {words} | 2 Yes. | ? Oh. Well."


@pytest.mark.parametrize(
    ("cues", "expected"),
    [
        (["John: I told you.", "It is late.", "Speaker 1: Hello"], "1 I told you. | ? It is late. | 2 Hello"),
        (["Ann: Bob: that is his name.", "Bob: Remember: no."], "1 Bob: that is his name. | 2 Remember: no."),
        (["ANN: Hello.", "And so I told", "Ann: go home."], "1 Hello. | ? And so I told Ann: go home."),
        (["Money: It talks.", "We need money."], "? Money: It talks. We need money."),
        (["<v Ann>Alien: Resurrection."], "1 Alien: Resurrection."),
        (["ANN LEE: One.", "Bob: Two.", "Ann Lee (she/her): Three."], "1 One. | 2 Two. | 1 Three."),
        (["Ann Lee: One.", "Bob Ray: Two.", "AL: Three.", "Ray: Four."], "1 One. | 2 Two. | 1 Three. | 2 Four."),
        (["OLD MAN: One.", "MAN: Two."], "1 One. | 2 Two."),
        (
            ["You: One.", "Bob: Two.", "Bob: Three.", "Bob: Four.", "You: Five."],
            "1 One. | 2 Two. | 2 Three. | 2 Four. | 1 Five.",
        ),
        (["ANN: Why? BOB: Because."], "1 Why? | 2 Because."),
        (["Ann: I was going to\nBob: No."], "1 I was going to | 2 No."),
        (["<v Ann>Why?</v> <v Bob>Because.</v>"], "1 Why? | 2 Because."),
        (["Ann:", "Hello."], "1 Hello."),
        (["Hello", "John: Go.", "Oh."], "? Hello | 1 Go. | ? Oh."),
        (["Mum: Pay it.", "Bill: No.", "Ask mum for the bill."], "1 Pay it. | 2 No. | ? Ask mum for the bill."),
        (
            ["Ann: Go.", "Police officer: Stop.", "Small problem: No.", "Oh.", "So."],
            "1 Go. | 2 Stop. | ? Small problem: No. Oh. So.",
        ),
        (["HER MOTHER: No.", "ONE MORE THING: GO.", "Oh."], "1 No. | ? ONE MORE THING: GO. Oh."),
        (["ANN\nOne.", "BOB\nTwo.", "Oh.", "So.", "ANN\nThree."], "1 One. | 2 Two. | ? Oh. So. | 1 Three."),
        (["Bob, softly: No.", "Bob: Yes.", "Oh."], "1 No. | 1 Yes. | ? Oh."),
        (["Atty. Lee: One.", "Bob: Two."], "1 One. | 2 Two."),
        (["Stop. BOB: No.", "Oh."], "? Stop. | 1 No. | ? Oh."),
        (["ANN: [laughs]", "Hello."], "? Hello."),
        (["ANN: ♪ la la\nla ♪\nBOB: Stop."], "1 Stop."),
        (["ANN: Ready?", "BOTH: Yes.", "ANN AND BOB: Go."], "1 Ready? | ? Yes. Go."),
        (["[Ann] Hello.", "[door slams]", "[Laughs] No."], "1 Hello. | ? No."),
        (["[Music] One.", "[Applause] Two.", "[Music] Three."], "? One. Two. Three."),
        (["[Trommel] Eins.", "[Hupe] Zwei.", "[Trommel]", "[Hupe] Drei."], "? Eins. Zwei. Drei."),
        (["(sighs): No.", "*laughs* # Happy birthday #"], "? No."),
    ],
)
def test_the_whole_file_is_evidence(cues, expected):
    assert read(*cues) == expected


@pytest.mark.parametrize(
    ("cues", "expected"),
    [
        (["Hello.", "- Why?\n- Because."], "? Hello. Why? | > Because."),
        (["Why?\n–Because."], "? Why? | > Because."),
        (["- Why? - Because."], "? Why? | > Because."),
        (["-How many?\n-5."], "? How many? | > 5."),
        (["— Why?", "— Because."], "> Why? | > Because."),
        ([">> Why? >> Because."], "> Why? | > Because."),
        (["Hello.", "- [door slams]\n- Who is it?"], "? Hello. Who is it?"),
        (["ANN: I went -", "- to the shop."], "1 I went - to the shop."),
        (["ANN: I went--", "--to the shop."], "1 I went-- to the shop."),
    ],
)
def test_a_dash_is_a_mark_only_where_it_shows_a_change(cues, expected):
    assert read(*cues) == expected


def test_a_mark_covers_later_cues_only_while_its_sentence_runs_on():
    assert read("ANN: I saw Mr.", "Ray there,", "twice.", "Did you?") == "1 I saw Mr. Ray there, twice. | ? Did you?"
    assert read("ANN: I was...", "What?") == "1 I was... | ? What?"
    assert read("ANN: I was,", "[door]", "[steps]", "Yes.") == "1 I was, | ? Yes."
    assert read(">> so we left", "did you") == "> so we left | ? did you"


def test_subtitles_for_the_deaf_give_two_people_and_no_name():
    cues = ["TEACHER:\nWe read on,", "- [clears throat] and then we stop,\n- PUPIL: May I", "PUPIL (softly): go now?"]
    assert read(*cues) == "1 We read on, and then we stop, | 2 May I | 2 go now?"


def test_rolling_captions_give_each_mark_once():
    first = "so<00:00.500><c> we</c><00:01.000><c> left</c>"
    second = "&gt;&gt;<00:04.100><c> BOB</c><00:04.200><c> RAY:</c><00:04.500><c> why</c>"
    third = "[&nbsp;<00:06.200>__&nbsp;]<00:06.500><c> then</c><00:07.000><c> &gt;&gt; rain</c>"
    lines = parse_subtitles(vtt(first, "so we left\n ", f"so we left\n{second}", f">> BOB RAY: why\n{third}"))
    assert script(lines) == "? so we left | 1 why | ? then | > rain"
    assert subtitle_marks(Subtitles(None, lines), Span(0, 8)) == [
        GivenTurn(4.5, 5.5, "speaker 1"),
        GivenTurn(7, 8, None),
    ]


def test_ass_names_its_speakers_in_a_field():
    events = [
        ("Ann", "One."),
        ("Bob", "{\\i1}Two."),
        ("Default", "Three."),
        ("ann", "Four?\\N- Five."),
        ("", "BOB: Six."),
    ]
    assert script(parse_subtitles(ass(*events))) == "1 One. | 2 Two. | ? Three. | 1 Four? | > Five. | 2 Six."


@pytest.mark.parametrize(
    ("name", "codec", "container"),
    [("s.ass", "copy", "mkv"), ("s.vtt", "copy", "mkv"), ("s.srt", "copy", "mkv"), ("s.srt", "mov_text", "mp4")],
)
def test_an_embedded_track_keeps_its_speakers_and_stores_no_name(tmp_path, name, codec, container):
    texts = {
        "s.ass": ass(("Annika", "Why?"), ("", ""), ("Bobbie", "Because.")),
        "s.vtt": vtt("<v Annika>Why?", "<v Bobbie>Because."),
        "s.srt": "1\n00:00:00,000 --> 00:00:01,000\nAnnika: Why?\n\n00:00:02,000 --> 00:00:03,000\nBobbie: Because.",
    }
    (tmp_path / name).write_text(texts[name])
    inputs = f"-i {pattern(tmp_path / 'bare.mp4', 4)} -i {tmp_path / name}"
    (clip,) = clips_of(ffmpeg(f"{inputs} -c copy -c:s {codec}", tmp_path / f"a.{container}"), tmp_path)
    (track,) = clip.subtitles
    assert script(track.lines) == "1 Why? | 2 Because."
    assert [line.start for line in track.lines] == pytest.approx([0, 2], abs=0.1)
    stored = b"".join(path.read_bytes() for path in (tmp_path / "work").rglob("*") if path.is_file()).lower()
    assert b"because" in stored and b"annika" not in stored and b"bobbie" not in stored


def test_marks_span_exactly_their_words_in_each_clip():
    track = Subtitles(None, parse_subtitles(vtt("- ANN: Why is that?\n- BOB: It was", "so cold there.", "Oh.")))
    assert subtitle_marks(track, Span(0, 6)) == [GivenTurn(0, 1.3, "speaker 1"), GivenTurn(1.3, 4, "speaker 2")]
    assert subtitle_marks(track, Span(3, 6)) == [GivenTurn(3.067, 4, "speaker 2")]
    assert [word.text for word in subtitle_words(track, Span(3, 6))] == ["there.", "Oh."]


PIECES = [
    "ZELDA: ",
    "<v Zelda>",
    "[Zelda] ",
    "- ",
    ">> ",
    "Word",
    "word",
    ". ",
    ":",
    " ",
    "\n",
    "(",
    ")",
    "♪",
    "<00:01.000>",
]


@given(st.lists(st.lists(st.sampled_from(PIECES), max_size=12).map("".join), max_size=4))
def test_any_mixture_gives_ordered_lines_of_words(cues):
    lines = parse_subtitles(vtt(*cues))
    assert all(line.text.strip() and line.start <= line.end for line in lines)
    assert [line.start for line in lines] == sorted(line.start for line in lines)
    assert "\\u0000" not in msgspec.json.encode(lines).decode()


def test_a_whole_transcript_in_one_cue_is_refused():
    with pytest.raises(InputError, match="its cue at 2.0 s has over 20,000 characters"):
        parse_subtitles(vtt("Hello.", "ANN: Yes. " * 3000))
