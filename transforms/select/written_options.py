"""The blind filter on options that a model wrote. It leaves a record's open form alone."""

from collections.abc import Sequence

import numpy as np

from gift.runtime.hashing import seeded
from gift.schemas.types import Record
from gift.transforms.select.choosing import Candidate, Choice, Chosen, WrittenOptions, shuffled
from gift.transforms.wording.terms import stems

_SLACK = 0.02  # Over chance.
_ONE_RECORD = 0.75  # Of slack in all, so that a small dataset keeps some.


def written_options(record: Record, wrong_answers: Sequence[str]) -> WrittenOptions:
    """The predictors take the longest option, the shortest, and the one most like the question."""
    options = [record.answer or "", *wrong_answers]
    lengths = np.array([len(option) for option in options])
    overlaps = np.array([len(stems(option) & stems(record.instruction)) for option in options])
    best = [scores == scores.max() for scores in (lengths, -lengths, overlaps)]
    return WrittenOptions(seeded(record.id).sample(options, len(options)), [float(b[0] / b.sum()) for b in best])


def even_out(candidates: Sequence[Candidate]) -> Chosen:
    """Drops the forms that help the predictor most, until none is over chance."""
    members = [(candidate, candidate.written_options) for candidate in shuffled(candidates)]
    written = [(candidate, own) for candidate, own in members if own]
    leads = np.array([np.array(own.credits) - 1 / len(own.options) - _SLACK for _, own in written])
    is_kept = np.ones(len(written), bool)
    while (over := leads[is_kept].sum(0) - _ONE_RECORD).max() > 0:
        is_kept[np.where(is_kept, leads @ over.clip(0), -np.inf).argmax()] = False
    for (candidate, own), stays in zip(written, is_kept, strict=True):
        if stays:
            yield candidate.clip_id, Choice(candidate.record_id, options=own.options)
