"""What gift stores. The JSON Schemas and the Parquet columns follow from these types."""

from typing import Annotated, Any, Literal, get_args

from msgspec import Meta, Struct
from msgspec.structs import asdict

from gift.schemas.reasons import Reason

FORMAT_VERSION = 2
SAMPLE_RATE = 16_000
PREVIEW_RATE = 12  # Enough for a half-second smile, and for lips against speech.

Kind = Literal["traits", "joint", "sampler", "reactions"]
Split = Literal["train", "validation", "test"]
Media = Literal["video", "audio", "image"]
Modality = Literal["face", "voice", "words", "sound", "scene"]
ModelInput = Literal["video", "image", "audio", "text"]
LabelledBy = Literal["model", "corpus", "reviewer"]
Author = Literal["rules", "model", "people"]
TurnRole = Literal["turn", "interruption", "backchannel"]
Verdict = Literal["supported", "contradicted", "unverified"]
Action = Literal["merge", "split", "not a person", "reword", "speaker", "words", "relabel", "retime", "remove"]
KINDS: tuple[Kind, ...] = get_args(Kind)
MODALITIES: tuple[Modality, ...] = get_args(Modality)
SPLITS: tuple[Split, ...] = get_args(Split)
TABLE_FOLDERS = ("records", "clips", "rejected")
SHARD_PATH = r"^(?:records/[a-z]+|clips|rejected)/[\w-]+\.parquet$"


def rule(description: str | None = None, **keywords: object) -> Meta:
    """JSON Schema keywords. jsonschema enforces them and decoding does not, so a rejected draft can break them."""
    return Meta(description=description, extra_json_schema=keywords)


Text = Annotated[str, rule(minLength=1)]
Seconds = Annotated[float, rule("Seconds from the start of the source.", minimum=0)]
Fraction = Annotated[float, rule(minimum=0, maximum=1)]
Index = Annotated[int, rule(minimum=0)]
Box = Annotated[list[Fraction], rule("Left, top, right and bottom, as fractions of the frame.", maxItems=4)]
CorrectionIds = Annotated[list[Text] | None, rule("The corrections, made by people, that changed it.")]


class Timed(Struct, frozen=True):
    start: Seconds
    end: Seconds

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
    text: Text
    speaker: Annotated[Text | None, rule("A voice of the source; in format 1, of this clip.")] = None
    confidence: Fraction | None = None
    person: Annotated[Text | None, rule("Who says it: an id in `people`.")] = None


class Share(Struct, frozen=True):
    label: Text
    probability: Fraction


class Evidence(Timed, frozen=True, kw_only=True):
    """A timed observation. Its cue and label are open, for a corpus's labels and a user's perceivers."""

    id: Text = ""
    modality: Modality
    person: Annotated[Text | None, rule("An id in `people`; where that is null, a track of this clip.")] = None
    place: Annotated[Text | None, rule("Picks out that person in the picture alone.")] = None
    speaker: Annotated[Text | None, rule("A voice of the source; in format 1, of this clip.")] = None
    cue: Text
    label: Text
    confidence: Fraction | None = None
    distribution: list[Share] = []
    quote: str | None = None
    box: Box = []
    origin: Annotated[Text, rule("A model's revision, or a corpus.")]
    labelled_by: LabelledBy = "model"
    licence: Text | None = None
    toward: Annotated[Text | None, rule("The other person, where it is between two.")] = None
    corrections: CorrectionIds = None


class Track(Struct, frozen=True):
    """One face through one shot. `expressions` has a distribution for each of `expression_times`."""

    person: Text
    times: list[Seconds]
    boxes: list[Box]
    expression_times: list[Seconds]
    expressions: list[list[Share]]
    link_confidence: Annotated[Fraction | None, rule("Ranks how surely it is that person's; not calibrated.")] = None


class Person(Struct, frozen=True):
    """One human through a whole source. The references are for this clip alone."""

    id: Text
    reference: Annotated[Text | None, rule("Picks them out for someone who sees and hears the clip.")]
    voice_reference: Annotated[Text | None, rule("Picks them out by ear. Null if they say nothing here.")] = None
    in_view: Annotated[bool, rule("Whether this clip shows their face.")] = False
    sight_reference: Annotated[Text | None, rule("Picks them out in the picture alone. Null if not in view.")] = None
    corrections: CorrectionIds = None


class Turn(Timed, frozen=True, kw_only=True):
    """A stretch of one person's speech. Ids run through the source, so they may name a turn of another clip."""

    id: Text
    person: Annotated[Text | None, rule("An id in `people`. Null where it is unsure whose voice this is.")]
    speaker: Annotated[Text | None, rule("A voice, the same through the source.")] = None
    text: Annotated[str, rule("Empty where no words were made out.")] = ""
    role: Annotated[TurnRole, rule("A backchannel is a brief sign of listening, and takes no floor.")] = "turn"
    gap: Annotated[float | None, rule("Seconds since the last holder of the floor stopped; below 0 if before.")] = None
    overlaps: Annotated[list[Text], rule("The turns that are heard at the same time.")] = []
    gives_way_to: Annotated[Text | None, rule("The turn that spoke over this one, and went on when it stopped.")] = None
    replies_to: Annotated[Text | None, rule("The other voice's turn that this one follows closely.")] = None
    addresses: Annotated[Text | None, rule("The person whom the speaker faces for most of it.")] = None
    confidence: Annotated[Fraction | None, rule("That this is the voice that it was given to.")] = None
    corrections: CorrectionIds = None


class AppliedCorrection(Struct, frozen=True):
    """corrections.jsonl says who made it, and what it is."""

    id: Text
    action: Action


class Clip(Timed, frozen=True, kw_only=True):
    clip_id: Annotated[Text, rule("The source's id and the span.")]
    source_id: Annotated[Text, rule("The start of the SHA-256 of the source's content.")]
    source_uri: Annotated[Text, rule("Where the source was found.")]
    media: Annotated[Media, rule("What the source is.")]
    split: Annotated[Split, rule("Its source's split.")]
    frame_times: Annotated[list[Seconds], rule("Each candidate frame's presentation time.")]
    frames: Annotated[list[Annotated[bytes, rule(contentMediaType="image/jpeg")]], rule("The candidate frames.")]
    embeddings: Annotated[list[list[Annotated[float, rule(format="float")]]], rule("A unit vector for each frame.")]
    audio: Annotated[bytes | None, rule("16 kHz mono FLAC, from `start`.", contentMediaType="audio/flac")]
    preview: Annotated[bytes | None, rule("The picture at 12 frames a second, H.264.", contentMediaType="video/mp4")]
    language: Annotated[Text | None, rule("The language of the words.")]
    words: Annotated[list[Word], rule("Timed words.")]
    evidence: Annotated[list[Evidence], rule("What was perceived, or labelled by a corpus.")]
    tracks: Annotated[list[Track], rule("Each face's boxes and expression distributions over time.")]
    people: Annotated[list[Person] | None, rule("Who is there. Null where people were not linked.")] = None
    turns: Annotated[list[Turn] | None, rule("The dialogue. Null where people were not linked.")] = None
    shots: Annotated[list[Span] | None, rule("The stretches between cuts. Null in a format 1 clip.")] = None
    is_cut: Annotated[bool | None, rule("False for a span that only an annotation names. Null in format 1.")] = None
    corrections: Annotated[list[AppliedCorrection] | None, rule("What people corrected in its scene.")] = None


class Relevance(Struct, frozen=True):
    """A score for each of the clip's frames, and the frames kept, in time order."""

    scores: list[Fraction]
    selected: Annotated[list[Index], rule(uniqueItems=True)]


class Check(Struct, frozen=True):
    name: Text
    passed: bool
    score: float | None = None


class Reaction(Struct, frozen=True):
    """A plausible emotion, with its reason and whose view it is."""

    emotion: Text
    reason: Text
    view: Text


class FrameRef(Struct, frozen=True):
    clip_id: Text
    frame: Index


class Claim(Timed, frozen=True, kw_only=True):
    """One thing that a step asserts of this stretch of time, to be looked up in the scene."""

    modality: Modality
    cue: Annotated[Text, rule("A cue of the evidence, or a move in the dialogue.")]
    label: Annotated[Text | None, rule("Null stands for any.")] = None
    person: Annotated[Text | None, rule("An id in `people`. Null stands for anyone.")] = None
    toward: Annotated[Text | None, rule("The other person, where it is between two.")] = None
    quote: str | None = None
    is_denied: Annotated[bool, rule("True where the step says that this does not happen.")] = False


class Step(Struct, frozen=True):
    """One sentence of an answer."""

    text: Text
    evidence_ids: list[Text]
    verdict: Verdict
    inferred: Annotated[bool, rule("An interpretation, rather than something seen or heard.")]
    claims: list[Claim] = []
    seen_by: Annotated[Text | None, rule("The model whose second look confirmed what no perceiver saw.")] = None


class Review(Struct, frozen=True):
    """A person's decision, kept apart from what the models said. An edit keeps the text as it was generated."""

    verdict: Literal["accepted", "rejected", "edited"]
    original_instruction: str | None = None
    original_response: str | None = None
    original_answer: str | None = None
    original_label: str | None = None
    original_steps: list[Step] | None = None
    original_options: list[str] | None = None
    original_answer_index: int | None = None


class Provenance(Struct, frozen=True):
    """The writer, the models or corpora behind the evidence, and whose label the answer is."""

    writer: Text
    origins: list[Text]
    labelled_by: LabelledBy = "model"
    question_origin: Text | None = None
    licence: Text | None = None
    asked_by: Annotated[Author | None, rule("Whose question it is. Null in format 1.")] = None
    answered_by: Annotated[Author | None, rule("Whose short answer it is. Null in format 1.")] = None
    corrections: Annotated[list[Text] | None, rule("People's corrections to the evidence that it cites.")] = None


class Record(Struct, frozen=True, kw_only=True):
    id: Annotated[Text, rule("Stable while the clip, the question and the written answer stay the same.")]
    schema_version: Annotated[int, rule("The format it was made in.", minimum=1, maximum=FORMAT_VERSION)] = (
        FORMAT_VERSION
    )
    kind: Annotated[Kind, rule("What the record teaches.")]
    task: Annotated[Text, rule("The type of question.")]
    split: Annotated[Split, rule("Its clip's split.")]
    clip_id: Annotated[Text, rule("The row in `clips` that it is about.")]
    modalities: Annotated[list[ModelInput], rule("The inputs that a model is given.", minItems=1, uniqueItems=True)]
    instruction: Annotated[Text, rule("The question.")]
    response: Annotated[Text, rule("The answer, with its reasons.")]
    answer: Annotated[Text | None, rule("The short answer alone.")] = None
    label: Annotated[Text | None, rule("The answer's class, where it has one.")] = None
    options: Annotated[list[Text] | None, rule("Multiple choice only.", minItems=2)] = None
    answer_index: Annotated[Index | None, rule("The right option.")] = None
    evidence_ids: Annotated[list[Text], rule("The items of the clip's `evidence` that it rests on.", uniqueItems=True)]
    relevance: Annotated[Relevance | None, rule("Each frame's score, and those kept. Null without a picture.")] = None
    target_frames: Annotated[
        list[Index] | None,
        rule("Frames known to hold the answer: indices into `composite` if there is one, else into the clip's frames."),
    ] = None
    composite: Annotated[
        list[FrameRef] | None, rule("Descriptive sampler records: this clip's frames, shuffled among two other clips'.")
    ] = None
    reactions: Annotated[list[Reaction] | None, rule(minItems=1)] = None
    twin_group: Annotated[
        Text | None, rule("Shared by records that put one question to clips whose answers differ.")
    ] = None
    checks: Annotated[list[Check], rule("The verifier's checks.")] = []
    review: Review | None = None
    provenance: Provenance
    steps: Annotated[list[Step] | None, rule("The response as checked steps. Null where it was written whole.")] = None


class Rejected(Record, frozen=True, kw_only=True):
    """A record that was set aside. The writer may have left it without a response."""

    response: str
    reason: Annotated[str, rule(enum=[reason.value for reason in Reason])]
    detail: str


def rejected(record: Record, reason: Reason, detail: str) -> Rejected:
    return Rejected(**asdict(record), reason=reason.value, detail=detail)


class Failure(Struct, frozen=True, order=True):
    source_uri: Text
    stage: Text
    error: Text


class Shard(Struct, frozen=True):
    path: Annotated[str, rule(pattern=SHARD_PATH)]
    table: Text
    split: Split
    rows: Index
    bytes: Index
    sha256: Annotated[str, rule(pattern="^[0-9a-f]{64}$")]


class Manifest(Struct, frozen=True):
    format_version: Annotated[int, rule(minimum=1, maximum=FORMAT_VERSION)]
    checksum: Annotated[Text, rule("Covers every file's checksum.")]
    settings: dict[str, Any]
    models: dict[str, str]
    counts: dict[str, dict[str, float]]
    files: list[Shard]
    engine: Annotated[
        dict[str, list[str]] | None,
        rule("By stage, each device, precision, library and processor that computed a result. Null in format 1."),
    ] = None
