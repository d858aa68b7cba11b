"""A trained run's replies to the ablation's cases."""

from collections.abc import Iterator, Sequence

import torch
from tqdm import tqdm

from gift.learning.cases import SCORED_FRAMES, UNIFORM_FRAMES, Case, Reply
from gift.model.decoding import choose_option, generate_answer
from gift.model.example import Example
from gift.model.features import Features
from gift.model.questions import clips_of, frame_refs, with_close_up
from gift.model.trained import inference_precision
from gift.model.vegas import Vegas
from gift.runtime.spacing import evenly_spaced
from gift.schemas.dataset import Dataset


def run_replies(model: Vegas, features: Features, dataset: Dataset, cases: Sequence[Case]) -> Iterator[Reply]:
    given = [record for case in cases for record in (case.seen, case.heard, case.read) if record]
    features.take_clips(dataset, cases[0].record.split, {name for record in given for name in clips_of(record)})
    features.encode_hints(case.record.instruction for case in cases if case.seen)
    with torch.no_grad():
        frames = [model.select(case_example(model, features, case)).frames for case in cases]
    chosen = zip(cases, frames, strict=True)
    features.encode_frames(ref for case, own in chosen if case.seen for ref in frame_refs(case.seen, own))
    for case, own in zip(tqdm(cases, "evaluating", leave=False, disable=None), frames, strict=True):
        example, options = case_example(model, features, case)._replace(frames=own), case.record.options
        with inference_precision():
            answer = (
                options[choose_option(model, example, options)] if options else generate_answer(model, example).text
            )
        yield Reply(answer, frames=own)


def case_example(model: Vegas, features: Features, case: Case) -> Example:
    record, frames = case.record, None
    pictures = features.pictures(case.seen.clip_id, case.seen.composite) if case.seen else None
    if case.condition == UNIFORM_FRAMES and pictures:
        frames = evenly_spaced(range(len(pictures.embeddings)), model.sizes.sampler.keep)
    if case.condition == SCORED_FRAMES and record.relevance:
        frames = evenly_spaced(record.relevance.selected, model.sizes.sampler.keep)
    example = Example(
        record.instruction,
        pictures=pictures,
        hint=features.hint(record.instruction) if pictures and pictures.is_video else None,
        sound=features.sound(case.heard.clip_id) if case.heard else None,
        words=features.clip(case.read.clip_id).words if case.read else (),
        options=record.options or (),
        frames=frames,
    )
    return with_close_up(features, case.seen.clip_id, example) if case.seen and record.kind != "sampler" else example
