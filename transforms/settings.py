"""Each stage's settings. A stage's cache key covers its own section and no other."""

from typing import Annotated, Literal

from msgspec import Meta

from gift.runtime.sections import Amount, Count, Positive, Proportion, Section, about


class ResourceSettings(Section, frozen=True):
    """For each machine. No cache key covers them."""

    cores: Annotated[Count | None, about("Cores to use. Unset: all that the machine allows.")] = None
    memory_gb: Annotated[Positive | None, about("Memory for models and batches. Unset: 80% of what is free.")] = None


class IngestSettings(Section, frozen=True):
    max_hours: Annotated[Positive, about("Longer sources are refused.")] = 12.0
    max_side: Annotated[Count, about("Pictures wider or taller than this many pixels are refused.")] = 8192
    timeout: Annotated[Positive, about("Seconds that ffmpeg may go without progress on a file.")] = 60.0
    encoding: Annotated[str | None, about("Of tables and subtitles that are not Unicode. Unset: guessed.")] = None
    validation_share: Annotated[Proportion, about("Share of sources in the validation split.")] = 0.1
    test_share: Annotated[Proportion, about("Share of sources in the test split.")] = 0.1

    def __post_init__(self) -> None:
        if self.validation_share + self.test_share > 1:
            raise ValueError("validation_share and test_share add up to more than 1")
        if self.encoding:
            import chardet

            chardet.detect(b"", include_encodings=[self.encoding], empty_input_encoding=self.encoding)  # Or it raises.


class DecodeSettings(Section, frozen=True):
    clip_seconds: Annotated[float, Meta(ge=5, le=600), about("The length that clips are cut to.")] = 60.0
    frames: Annotated[Count, about("Candidate frames a clip.")] = 32
    frame_size: Annotated[int, Meta(ge=64, le=1920), about("Longer side of a stored frame, in pixels.")] = 640
    audio_track: Annotated[Count | None, about("Which audio track, from 1. Unset: the file's default.")] = None


class TranscribeSettings(Section, frozen=True):
    model: Annotated[str, about("A Whisper model in transformers' layout.")] = "openai/whisper-small"
    language: Annotated[str | None, about("A code such as `en`. Unset: detected for each clip.")] = None
    subtitles: Annotated[bool, about("Take words from subtitles where there are some.")] = True
    speaker_model: Annotated[str, about("GE2E weights, or an x-vector model.")] = "builtin:resemblyzer"
    speaker_distance: Annotated[Proportion, about("Cosine distance beyond which two voices differ.")] = 0.3


class EmbedSettings(Section, frozen=True):
    model: Annotated[str, about("A hub name, a folder, or open_clip's `ARCHITECTURE:TAG`.")] = (
        "google/siglip-base-patch16-224"
    )
    exact: Annotated[bool, about("Embed every frame in float32, without 8 bits or reuse.")] = False
    rate: Annotated[Amount, about("Frames embedded a second where little changes; the rest are blends.")] = 0.4


Threshold = Annotated[Proportion | None, about("Abstain below this confidence. Unset: the head's calibrated one.")]
Enabled = Annotated[bool, about("Whether this perceiver runs.")]


class FaceSettings(Section, frozen=True):
    enabled: Enabled = True
    detector: Annotated[str, about("MediaPipe's detector and mesh files.")] = "builtin:mediapipe"
    frame_size: Annotated[int, Meta(ge=192, le=3840), about("Longer side of the frames that faces are read in.")] = 1280
    model: Annotated[str, about("A fitted head, or an image classifier of expressions.")] = "builtin:face"
    threshold: Threshold = None


class VoiceSettings(Section, frozen=True):
    enabled: Enabled = True
    model: Annotated[str, about("A fitted head, or an audio classifier of emotions.")] = "builtin:voice"
    threshold: Threshold = None
    arousal_model: Annotated[str, about("A fitted head, or an audio classifier of arousal.")] = "builtin:arousal"
    arousal_threshold: Threshold = None
    languages: Annotated[tuple[str, ...], about("Languages that the models are trusted in.")] = ("en",)


class WordSettings(Section, frozen=True):
    enabled: Enabled = True
    sentiment_model: Annotated[str, about("A fitted head, or a text classifier.")] = "builtin:sentiment"
    emotion_model: Annotated[str, about("A fitted head, or a text classifier.")] = "builtin:word-emotion"
    threshold: Threshold = None
    languages: Annotated[tuple[str, ...], about("Languages that the models are trusted in.")] = ("en",)


class SoundSettings(Section, frozen=True):
    enabled: Enabled = True
    model: Annotated[str, about("gift's detector, Whisper, or an AudioSet tagger such as AST.")] = "builtin:sounds"
    second_model: Annotated[str | None, about("Whisper or a tagger, for sounds that the detector does not know.")] = (
        "openai/whisper-base"
    )
    threshold: Annotated[Proportion | None, about("Abstain below this. Unset: calibrated, or 0.6 for a tagger.")] = None


class SceneSettings(Section, frozen=True):
    enabled: Enabled = True
    model: Annotated[str | None, about("A vision-language model. Unset: the frame embeddings give the setting.")] = None
    threshold: Annotated[
        Proportion | None, about("Abstain below this confidence. Unset: 0.4 with a `model`, else 0.5.")
    ] = None


class PerceiveSettings(Section, frozen=True):
    faces: FaceSettings = FaceSettings()
    voice: VoiceSettings = VoiceSettings()
    words: WordSettings = WordSettings()
    sounds: SoundSettings = SoundSettings()
    scene: SceneSettings = SceneSettings()
    extra: Annotated[tuple[str, ...], about("Your own perceivers, as `module:Class` or `file.py:Class`.")] = ()


class PeopleSettings(Section, frozen=True):
    segmentation_model: Annotated[str, about("pyannote's speaker segmentation, as ONNX.")] = (
        "onnx-community/pyannote-segmentation-3.0"
    )
    appearance_model: Annotated[str, about("A DINOv2 model, which links faces across cuts.")] = "facebook/dinov2-small"
    clothes_model: Annotated[str, about("A CLIP-style model, which compares heads and names clothes.")] = (
        "google/siglip-base-patch16-224"
    )
    leniency: Annotated[float, Meta(ge=-20, le=20), about("Log odds added in favour of linking two faces.")] = 0.0
    confidence: Annotated[Proportion, about("Below this confidence, speech is given to nobody.")] = 0.8


class QuestionSettings(Section, frozen=True):
    made: Annotated[bool, about("Ask questions of the evidence, beside any imported ones.")] = True
    imported_options: Annotated[bool, about("Keep a corpus's own options, with whatever they give away.")] = False
    per_task: Annotated[Count, about("At most this many questions of one task for a clip.")] = 3
    tasks: Annotated[tuple[str, ...], about("The tasks to ask. Empty: all.")] = ()
    weights: Annotated[dict[str, Amount], about("By task: scales `per_task`, and its part of `per_clip`.")] = {}
    per_clip: Annotated[Count | None, about("At most this many made questions for a clip.")] = None
    extra: Annotated[tuple[str, ...], about("Your own proposers, as `module:Class` or `file.py:Class`.")] = ()


class ProposeSettings(Section, frozen=True):
    route: Annotated[
        Literal["endpoint", "local", "files"] | None, about("How to reach a model that proposes. Unset: rules alone.")
    ] = None
    model: Annotated[str | None, about("Its name at the endpoint, in the batch, or on the hub.")] = None
    questions: Annotated[Count, about("The most questions to ask it for, of one clip.")] = 6
    images: Annotated[bool, about("Show it frames, with the people marked.")] = False
    frames: Annotated[Count, about("How many frames a clip.")] = 12
    reread: Annotated[bool, about("In the second request, have it look for errors in the records that passed.")] = True
    max_tokens: Annotated[Count, about("Longest reply, in tokens. Reasoning counts.")] = 8000
    prompts: Annotated[str | None, about("A folder whose files replace the built-in prompts.")] = None

    def __post_init__(self) -> None:
        if self.route and not self.model:
            raise ValueError("route is set, so model must be too")


class ScoreSettings(Section, frozen=True):
    text_model: Annotated[str, about("Compares a question with the spoken words.")] = (
        "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
    )
    keep: Annotated[Count, about("Frames kept for each question.")] = 8
    sampler: Annotated[str | None, about("A training run whose sampler scores the frames instead.")] = None


class GenerateSettings(Section, frozen=True):
    writer: Annotated[Literal["composer", "local", "endpoint"], about("What words the records.")] = "composer"
    model: Annotated[str, about("The model of the `local` or `endpoint` writer.")] = (
        "HuggingFaceTB/SmolLM2-360M-Instruct"
    )
    prompts: Annotated[str | None, about("A folder whose files replace the built-in prompts.")] = None
    images: Annotated[bool, about("Show the chosen frames to the model.")] = False
    max_tokens: Annotated[Count, about("Longest reply, in tokens.")] = 300


class EndpointSettings(Section, frozen=True):
    url: Annotated[str | None, about("Base URL of an OpenAI-compatible API, ending in `/v1`.")] = None
    key_variable: Annotated[str, about("The environment variable that holds the key.")] = "GIFT_API_KEY"
    concurrency: Annotated[Count, about("Requests in flight, for each worker.")] = 4
    attempts: Annotated[Count, about("Tries for one request.")] = 6
    timeout: Annotated[Positive, about("Seconds to wait for a reply.")] = 120.0
    token_budget: Annotated[Count | None, about("Stop the run before it spends more tokens.")] = None
    reasoning_effort: Annotated[str | None, about("For a reasoning model, such as `low`.")] = None
    image_tokens: Annotated[Count | None, about("What one frame costs. Unset: OpenAI's tariff for the model.")] = None
    input_price: Annotated[Amount, about("Price of a million prompt tokens, for dry runs.")] = 0.0
    output_price: Annotated[Amount, about("Price of a million reply tokens, for dry runs.")] = 0.0


class VerifySettings(Section, frozen=True):
    model: Annotated[str, about("An entailment (NLI) model.")] = "cross-encoder/nli-deberta-v3-small"
    entailment: Annotated[Proportion, about("Reported speech needs this much entailment by a line.")] = 0.5
    sightings: Annotated[
        Literal["none", "confirmed", "any"], about("Which to keep, of what a model sees and no perceiver did.")
    ] = "confirmed"


class SelectSettings(Section, frozen=True):
    max_label_share: Annotated[Proportion, about("Cap on one label's share of a `traits` task.")] = 1.0
    max_answer_share: Annotated[Proportion, about("Cap on one answer's share of a `joint` task.")] = 0.6
    max_options: Annotated[int, Meta(ge=2, le=8), about("Most options in a multiple-choice record.")] = 4


class ShardSettings(Section, frozen=True):
    megabytes: Annotated[Positive, about("Size that shards aim for.")] = 256.0
