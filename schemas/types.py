"""Typed forms of what is stored. The JSON Schemas define them; a test holds the two together."""

from typing import Literal

from msgspec import Struct

FORMAT_VERSION = 1
SAMPLE_RATE = 16_000
KINDS = ("traits", "joint", "sampler", "reactions")
SPLITS = ("train", "validation", "test")

Media = Literal["video", "audio", "image"]
Modality = Literal["face", "voice", "words", "sound", "scene"]


class Timed(Struct, frozen=True):
    """Seconds from the start of the source, as a player shows them."""

    start: float
    end: float

    @property
    def seconds(self) -> float:
        return self.end - self.start

    def overlap(self, other: "Timed") -> float:
        """Seconds in common; negative is the gap between them."""
        return min(self.end, other.end) - max(self.start, other.start)

    def holds(self, time: float, slack: float = 0.0) -> bool:
        return self.start - slack <= time <= self.end + slack


class Span(Timed, frozen=True):
    pass


class Word(Timed, frozen=True):
    text: str
    speaker: str | None = None
    confidence: float | None = None


class Share(Struct, frozen=True):
    label: str
    probability: float


class Evidence(Timed, frozen=True, kw_only=True):
    id: str = ""
    modality: Modality
    person: str | None = None
    place: str | None = None
    speaker: str | None = None
    cue: str
    label: str
    confidence: float | None = None
    distribution: list[Share] = []
    quote: str | None = None
    box: list[float] = []
    origin: str
    labelled_by: Literal["model", "corpus"] = "model"
    licence: str | None = None


class Track(Struct, frozen=True):
    """One face through one shot. `expressions` has a distribution for each of `expression_times`."""

    person: str
    times: list[float]
    boxes: list[list[float]]
    expression_times: list[float]
    expressions: list[list[Share]]


class Clip(Timed, frozen=True, kw_only=True):
    clip_id: str
    source_id: str
    source_uri: str
    media: Media
    split: str
    frame_times: list[float]
    frames: list[bytes]
    embeddings: list[list[float]]
    audio: bytes | None
    preview: bytes | None
    language: str | None
    words: list[Word]
    evidence: list[Evidence]
    tracks: list[Track]


class Relevance(Struct, frozen=True):
    scores: list[float]
    selected: list[int]


class Check(Struct, frozen=True):
    name: str
    passed: bool
    score: float | None = None


class Reaction(Struct, frozen=True):
    emotion: str
    reason: str
    view: str


class FrameRef(Struct, frozen=True):
    clip_id: str
    frame: int


class Review(Struct, frozen=True):
    """A person's decision on a record, kept apart from what the models said."""

    verdict: Literal["accepted", "rejected", "edited"]
    original_instruction: str | None = None
    original_response: str | None = None


class Provenance(Struct, frozen=True):
    writer: str
    origins: list[str]
    labelled_by: Literal["model", "corpus"] = "model"
    question_origin: str | None = None
    licence: str | None = None


class Record(Struct, frozen=True, kw_only=True):
    id: str
    schema_version: int = FORMAT_VERSION
    kind: str
    task: str
    split: str
    clip_id: str
    modalities: list[str]
    instruction: str
    response: str
    answer: str | None = None
    label: str | None = None
    options: list[str] | None = None
    answer_index: int | None = None
    evidence_ids: list[str]
    relevance: Relevance | None = None
    target_frames: list[int] | None = None
    composite: list[FrameRef] | None = None
    reactions: list[Reaction] | None = None
    twin_group: str | None = None
    checks: list[Check] = []
    review: Review | None = None
    provenance: Provenance


class Rejected(Record, frozen=True, kw_only=True):
    reason: str
    detail: str


class Failure(Struct, frozen=True, order=True):
    source_uri: str
    stage: str
    error: str


class Shard(Struct, frozen=True):
    path: str
    table: str
    split: str
    rows: int
    bytes: int
    sha256: str


class Manifest(Struct, frozen=True):
    format_version: int
    checksum: str
    settings: dict[str, object]
    models: dict[str, str]
    counts: dict[str, dict[str, float]]
    files: list[Shard]
