"""The sizes of VEGAS and of its training, and the presets."""

from typing import Annotated, Literal, get_args

from msgspec import Meta

from gift.runtime.sections import Amount, Count, Positive, Section, about

TrainingStage = Literal["sampler", "traits", "joint"]
TRAINING_STAGES: tuple[TrainingStage, ...] = get_args(TrainingStage)


class SamplerSizes(Section, frozen=True):
    encoder: Annotated[str, about("The dataset's frame encoder, in transformers' layout.")] = (
        "google/siglip-base-patch16-224"
    )
    keep: Annotated[Count, about("Frames that reach the language model.")] = 8
    width: Annotated[Count, about("Width of the sampler's transformer.")] = 256
    layers: Annotated[Count, about("Its layers.")] = 6
    heads: Annotated[Count, about("Its attention heads.")] = 4
    feed_forward: Annotated[Count, about("Its feed-forward width.")] = 256
    dropout: Annotated[float, Meta(ge=0, lt=1), about("Its dropout.")] = 0.1
    noise_samples: Annotated[Count, about("Noise samples of perturbed top-k.")] = 1000
    sigma: Annotated[Positive, about("Their standard deviation.")] = 0.05


class ModelSizes(Section, frozen=True):
    backbone: Annotated[str, about("A SmolVLM or Video-LLaVA model.")] = "HuggingFaceTB/SmolVLM2-256M-Video-Instruct"
    image_size: Annotated[Count, about("The side that frames are scaled to.")] = 128
    audio_encoder: Annotated[str, about("A Whisper model.")] = "openai/whisper-base"
    audio_tokens: Annotated[Count, about("Most tokens for a clip's sound. Each holds 0.5 to 2 s.")] = 32
    lora_rank: Annotated[Count, about("LoRA's rank; its alpha is twice this.")] = 8
    timestamps: Annotated[bool, about("Tell the model the times of frames, sound and subtitles.")] = True
    subtitle_tokens: Annotated[Count, about("Longer subtitles keep the lines nearest the moment asked.")] = 160
    response_tokens: Annotated[Count, about("Longest response. A record with a longer one is left out.")] = 192
    sampler: SamplerSizes = SamplerSizes()


class StagePlan(Section, frozen=True):
    epochs: Annotated[Amount, about("Passes over the stage's records; 0 skips it.")] = 1.0
    learning_rate: Annotated[Positive, about("The peak, after a short warm-up.")] = 3e-4


class TrainSettings(Section, frozen=True):
    model: ModelSizes = ModelSizes()
    sampler: StagePlan = StagePlan()
    traits: StagePlan = StagePlan()
    joint: StagePlan = StagePlan()
    reader_records: Annotated[int, Meta(ge=0), about("Most records that a trait reader is fitted on.")] = 500
    target_weight: Annotated[Amount, about("Weight of known target frames in the sampler's loss.")] = 1.0
    batch_size: Annotated[Count, about("Records in one forward pass, on each process.")] = 1
    accumulation: Annotated[Count, about("Forward passes in one step.")] = 4
    precision: Annotated[Literal["auto", "no", "bf16", "fp16"], about("Mixed precision; auto is off on a CPU.")] = (
        "auto"
    )
    gradient_checkpointing: Annotated[bool, about("Recompute activations to save memory.")] = False
    checkpoint_steps: Annotated[Count, about("Steps between checkpoints.")] = 20
    validation_steps: Annotated[Count, about("Steps between validations. A stage also ends with one.")] = 100
    validation_records: Annotated[Count, about("Most records of a stage that are validated on.")] = 32
    max_steps: Annotated[Count | None, about("Most steps in all. Every stage is shortened alike.")] = None
    max_minutes: Annotated[Positive | None, about("A time budget, which the stages are shortened to fit.")] = None
    data_share: Annotated[float, Meta(gt=0, le=1), about("The share of the train split's sources that is used.")] = 1.0
    seed: Annotated[int, about("Seeds new weights, the order of records and the noise.")] = 0

    def plan(self, stage: TrainingStage) -> StagePlan:
        return getattr(self, stage)


def _for_gpu(backbone: str, image_size: int, lora_rank: int, batch_size: int) -> TrainSettings:
    model = ModelSizes(
        backbone=backbone,
        image_size=image_size,
        lora_rank=lora_rank,
        audio_encoder="openai/whisper-small",
        audio_tokens=128,
        subtitle_tokens=512,
        response_tokens=320,
    )
    return TrainSettings(
        model=model,
        sampler=StagePlan(learning_rate=1e-4),
        traits=StagePlan(learning_rate=1e-4),
        joint=StagePlan(learning_rate=2e-4),
        batch_size=batch_size,
        accumulation=32 // batch_size,
        gradient_checkpointing=True,
        checkpoint_steps=200,
        validation_steps=200,
        validation_records=256,
    )


PRESETS = {
    # Its readers take up every `traits` record in seconds, so the slow passes go to the joint stage.
    "tiny": TrainSettings(traits=StagePlan(epochs=0.25)),
    "base": _for_gpu("HuggingFaceTB/SmolVLM2-500M-Video-Instruct", image_size=512, lora_rank=32, batch_size=4),
    "paper": _for_gpu("LanguageBind/Video-LLaVA-7B-hf", image_size=224, lora_rank=128, batch_size=1),
}
