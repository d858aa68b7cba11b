"""What flows between stages, and what each stage leaves in the work store."""

import itertools
from typing import Literal

from msgspec import Struct

from gift.schemas.types import (
    AppliedCorrection,
    Claim,
    Evidence,
    Kind,
    Media,
    ModelInput,
    Person,
    Reaction,
    Record,
    Rejected,
    Relevance,
    Span,
    Split,
    Step,
    Timed,
    Track,
    Turn,
    Word,
)
from gift.transforms.engine.notices import NoticeKind
from gift.transforms.engine.store import Entry

SUBTITLES = "subtitles"  # The origin of a transcript that no model made.


class Annotation(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """What a corpus or a user's file says about a piece of media."""

    media: str
    other_names: list[str] = []  # What the same file is called in other copies of the corpus.
    not_in: list[str] = []  # Folders where the corpus keeps different files of the same name.
    origin: str
    licence: str | None = None
    start: float | None = None
    end: float | None = None
    may_be_cut: bool = False  # The file may hold the span alone, rather than the whole recording.
    split: Split | None = None
    person: str | None = None
    labels: list[Evidence] = []
    question: str | None = None
    answer: str | None = None
    options: list[str] | None = None
    answer_index: int | None = None
    role: Literal["joint", "descriptive", "causal", "nuanced"] = "joint"
    reactions: list[Reaction] = []
    caption: str | None = None


class SubtitleLine(Timed, frozen=True):
    """`mark` numbers the speaker mark that covers it, through its file, and `speaker` is as in `GivenTurn`."""

    text: str
    mark: int | None = None
    speaker: str | None = None


class GivenTurn(Timed, frozen=True):
    """What a user's file says of who speaks. `speaker` is anonymous, and the same through that file.

    None is a bare mark, such as a dash: someone other than the speaker just before.
    """

    speaker: str | None


class Subtitles(Struct, frozen=True):
    language: str | None
    lines: list[SubtitleLine]


class Picture(Struct, frozen=True):
    index: int
    width: int
    height: int
    interlaced: bool
    transfer: str | None
    matrix: str
    has_odd_colours: bool = False  # Its tags are ones that ffmpeg's scaler may refuse.
    reserved_matrix_in: str | None = None  # The codec, where its colour matrix is tagged "reserved".


class Sound(Struct, frozen=True):
    index: int
    channels: int
    has_layout: bool


class Probe(Struct, frozen=True):
    """`picture` has the size as shown: after rotation, with square pixels. `sounds` are in the file's order."""

    media: Media
    image_size: tuple[int, int] | None = None
    seconds: float | None = None
    picture: Picture | None = None
    sounds: list[Sound] = []
    default_sound: int = 0
    subtitles: list[tuple[int, str | None]] = []
    subtitle_codecs: list[str] = []  # One for each of `subtitles`.


class Source(Struct, frozen=True, kw_only=True):
    source_id: str
    uri: str
    probe: Probe
    split: Split = "train"
    subtitles: list[str] = []  # Names in the work store.
    rttm: str | None = None  # The name there of an RTTM file's turns.
    annotations: list[Annotation] = []


class ClipSpan(Timed, frozen=True, kw_only=True):
    """What a clip's id settles, and so what every stage may know of it."""

    clip_id: str
    source_id: str
    media: Media


class ClipRef(ClipSpan, frozen=True, kw_only=True):
    """A clip as it travels through the graph. `results` has decode's parts and each finished stage's result."""

    uri: str
    split: Split
    picture: Picture | None = None
    is_cut: bool = True  # False where only an annotation asked for this span.
    subtitles: list[str] = []
    rttm: str | None = None
    annotations: list[Annotation] = []
    results: dict[str, Entry] = {}


class Timeline(Struct, frozen=True):
    frame_times: list[float]
    preview_times: list[float]
    shots: list[float]  # When each shot after the first begins.
    blank: list[Span] = []  # Where the picture has ended or is lost, so that no frame stays on screen.

    def shots_of(self, clip: Timed) -> list[Span]:
        edges = [clip.start, *(time for time in self.shots if clip.start < time < clip.end), clip.end]
        return [Span(start, end) for start, end in itertools.pairwise(edges)]


MINIATURE_SIDE = 32


class Decoded(Struct, frozen=True):
    """A clip's media, before it is stored in parts."""

    frame_times: list[float]
    frames: list[bytes]
    audio: bytes | None
    preview: bytes | None = None
    preview_times: list[float] = []
    shots: list[float] = []
    subtitles: list[Subtitles] = []
    miniatures: bytes = b""  # The preview's frames, tiny and grey. Its coding would blur their slight motion.
    blank: list[Span] = []


class Utterance(Timed, frozen=True):
    text: str
    speaker: str | None
    confidence: float | None
    word_count: int
    person: str | None = None


class Transcript(Struct, frozen=True):
    origin: str
    language: str | None = None
    words: list[Word] = []
    utterances: list[Utterance] = []
    speech: list[Span] = []
    marks: list[GivenTurn] = []  # The subtitles' speaker marks, each over the times of its words.
    other_languages: list[tuple[str, Span]] = []  # Where the speech is not in `language`.
    notices: list[tuple[NoticeKind, str]] = []

    def language_of(self, line: Timed) -> str | None:
        return next((code for code, span in self.other_languages if span.overlap(line) > 0), self.language)


class VoicePiece(Timed, frozen=True):
    """A short stretch of one voice. `vector`, in float16, is from the `clear_seconds` in which it is heard alone."""

    vector: bytes = b""
    clear_seconds: float = 0.0
    given: str | None = None  # Its speaker, where a user's file says.


class Diarised(Struct, frozen=True):
    pieces: list[VoicePiece]
    sameness: list[tuple[int, int, float]] = []  # Of two pieces close in time: how surely they are one voice.
    band_levels: bytes = b""  # float16, from the clip's start.


class Embedded(Struct, frozen=True):
    width: int
    vectors: bytes  # float16, [frames, width]


class Perceived(Struct, frozen=True):
    """A perceiver's evidence. Once all is merged, it has the clip's scene too, with people's corrections."""

    evidence: list[Evidence]
    tracks: list[Track] = []
    people: list[Person] = []
    turns: list[Turn] = []
    corrected_words: list[Word] = []
    corrections: list[AppliedCorrection] = []

    def words(self, heard: Transcript) -> list[Word]:
        return self.corrected_words if self.corrections else heard.words


class Portrait(Struct, frozen=True):
    """`room_below` is how far the frame reached below the face's centre, in face widths."""

    time: float
    jpeg: bytes
    face_pixels: int
    room_below: float
    yaw: float | None


class FaceSeries(Struct, frozen=True):
    """A track's measures at each of its frames. NaN is a frame where that measure failed."""

    track: str
    times: list[float]
    mouth_open: list[float]
    mouth_width: list[float]
    jaw_drop: list[float]
    deformation: list[float]
    shift: list[float]


class Tracked(Perceived, frozen=True):
    """Its evidence is on tracks, which are not yet people."""

    series: list[FaceSeries] = []
    portraits: dict[str, list[Portrait]] = {}


class Look(Struct, frozen=True):
    """A track without its pictures. The vectors are float16, and never leave the work store."""

    track: Track
    series: FaceSeries
    head: bytes
    bust: bytes
    figure: bytes
    colours: bytes  # Empty where the chest is out of the frame.
    face_pixels: int
    worn: dict[str, float]  # How likely each description of their clothes is.
    is_alive: bool  # False for a photo, a poster or a statue.


class Looks(Struct, frozen=True):
    looks: list[Look]
    crowds: list[Span] = []


class Scene(Struct, frozen=True):
    """One clip's part of its source's scene. `person_of_track` leaves out the faces that are nobody's."""

    people: list[Person]
    turns: list[Turn]
    transcript: Transcript
    person_of_track: dict[str, str]
    faces_in_view: list[Span]
    crowds: list[Span]
    link_confidences: dict[str, float] = {}  # By track.


class Ground(Struct, frozen=True):
    """A claim that an answer rests on, and the evidence for it. It becomes a step."""

    claim: Claim
    evidence_ids: list[str]


class Told(Struct, frozen=True):
    """What a proposing model wrote of a question. `declined` is why there is nothing."""

    writer: str
    steps: list[Step] = []
    declined: str | None = None
    doubt: str | None = None  # The error that the model found on rereading it.


class Question(Struct, frozen=True, kw_only=True):
    """A question with the facts that answer it. `answer` is the short answer; `label` its class, if it has one."""

    kind: Kind
    task: str
    text: str
    modalities: list[ModelInput]
    evidence_ids: list[str]
    answer: str | None = None
    grounds: list[Ground] = []
    label: str | None = None
    twin_key: str | None = None
    may_also_be: list[str] = []  # Labels that are not ruled out, and so are no wrong option.
    target: Span | None = None
    annotation: Annotation | None = None
    told: Told | None = None


class Asked(Struct, frozen=True):
    questions: list[Question]
    is_provisional: bool = False  # A reply is still to come.


class Scored(Struct, frozen=True):
    relevance: list[Relevance | None]


class Written(Struct, frozen=True):
    """A record for each question; where the writer gave no text, `declined` has its reason."""

    records: list[Record]
    declined: list[str | None]
    is_provisional: bool = False  # A request failed in passing.


class Verified(Struct, frozen=True):
    kept: list[Record]
    rejected: list[Rejected]
    twin_keys: list[str | None]  # For each kept record.
