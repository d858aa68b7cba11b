"""Answers a question about any video: it is perceived as a build does it, and then put to a trained run."""

import io
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
import soundfile
from msgspec import Struct

from gift.building.run import run_plan
from gift.checking.scenes import SceneChecks
from gift.model import checkpoint
from gift.model.decoding import generate_answer
from gift.model.features import Features
from gift.model.plots import plot_answer
from gift.model.questions import EVERY_INPUT, question_example
from gift.model.trained import inference_precision, load_vegas, relevance
from gift.pipelines.clip_stages import bind, stages_until
from gift.pipelines.latest_people import latest_clips
from gift.pipelines.plan import Plan, work_store
from gift.pipelines.settings import Settings
from gift.runtime.errors import UsageError
from gift.runtime.spacing import evenly_spaced
from gift.schemas.types import SAMPLE_RATE, Clip, Span, Step
from gift.settings import resolve
from gift.transforms.engine import model_cache
from gift.transforms.ingest.identify import seen_sources
from gift.transforms.shard.clip_rows import clip_row
from gift.transforms.verify.free_text.reading import Reading

_MOST_FRAMES = 512
_ASKED = "asked"


class Answer(Struct, frozen=True):
    """`relevance` has a score for each of `frame_times`; `selected` indexes both. `steps` have their verdicts."""

    question: str
    answer: str
    frame_times: list[float]
    relevance: list[float]
    selected: list[int]
    picture: str | None
    steps: list[Step] = []
    notices: list[str] = []


def ask_run(run: Path, uri: str, question: str, picture: Path | None) -> Answer:
    state = checkpoint.read_state(run)
    settings = resolve(Settings(), None, {"embed.model": state.settings.model.sampler.encoder})
    with tempfile.TemporaryDirectory(prefix="gift-") as scratch:
        clips = perceived_clips(uri, settings, scratch)
        model, row = load_vegas(run), _as_one_clip(clips)
        features = Features(Path(scratch), model.sizes, model.backbone, model.device)
        features.take_clip(row)
        example = question_example(features, _ASKED, question, EVERY_INPUT)
        with inference_precision():
            text, selection, is_cut = generate_answer(model, example)
    steps = Reading(SceneChecks(settings).checker(clips, Span(row["start"], row["end"]))).answer(question, text)
    notices = list(filter(None, [state.unfinished_notice(run)]))
    if is_cut:
        notices.append(f"The answer breaks off at this run's limit of {model.sizes.response_tokens} tokens.")
    times = row["frame_times"]
    scores = [1.0] * len(times)
    if selection.scores is not None:
        scores = relevance(selection.scores).astype(float).round(4).tolist()
    if picture and times:
        picture.parent.mkdir(parents=True, exist_ok=True)
        plot_answer(question, text, times, scores, {at: row["frames"][at] for at in selection.frames}, picture)
    return Answer(
        question, text, times, scores, selection.frames, str(picture) if picture and times else None, steps, notices
    )


def perceived_clips(uri: str, settings: Settings, out: str) -> list[Clip]:
    """A run that stops at `people` says where its clips are. The perceivers after it are plain functions."""
    plan, store = Plan(uri, [], settings), work_store(out)
    run_plan(plan, out, until="people", show_progress=False)
    sources = {seen.source_id for seen in seen_sources(store)}
    if len(sources) > 1:
        raise UsageError(f"{uri} holds {len(sources)} sources. Ask about one video.")
    refs = latest_clips(sources.pop(), plan, store)
    for stage in bind(stages_until(settings, store, "perceive"), store):
        if stage.stage.name not in refs[0].results:
            refs = list(map(stage, refs))
    model_cache.release()
    return sorted((clip_row(ref, store) for ref in refs), key=lambda clip: clip.start)


def _as_one_clip(clips: Sequence[Clip]) -> dict[str, Any]:
    """So that the sampler chooses among the frames of them all."""
    frames = [frame for clip in clips for frame in zip(clip.frame_times, clip.frames, clip.embeddings, strict=True)]
    frames = evenly_spaced(frames, _MOST_FRAMES)
    return {
        "clip_id": _ASKED,
        "media": clips[0].media,
        "start": clips[0].start,
        "end": clips[-1].end,
        "frame_times": [time for time, _, _ in frames],
        "frames": [jpeg for _, jpeg, _ in frames],
        "embeddings": [vector for _, _, vector in frames],
        "audio": _joined_sound(clips),
        "words": msgspec.to_builtins([word for clip in clips for word in clip.words]),
        "evidence": msgspec.to_builtins([item for clip in clips for item in clip.evidence]),
        "tracks": msgspec.to_builtins([track for clip in clips for track in clip.tracks]),
        "people": msgspec.to_builtins([person for clip in clips for person in clip.people or ()]),
    }


def _joined_sound(clips: Sequence[Clip]) -> bytes | None:
    """Each clip's at its own time, with silence where no clip has any."""
    if not any(clip.audio for clip in clips):
        return None
    whole, file = np.zeros(round((clips[-1].end - clips[0].start) * SAMPLE_RATE), np.int16), io.BytesIO()
    for clip in clips:
        if clip.audio:
            place = whole[round((clip.start - clips[0].start) * SAMPLE_RATE) :]
            samples = soundfile.read(io.BytesIO(clip.audio), dtype="int16")[0][: len(place)]
            place[: len(samples)] = samples
    soundfile.write(file, whole, SAMPLE_RATE, format="FLAC")
    return file.getvalue()
