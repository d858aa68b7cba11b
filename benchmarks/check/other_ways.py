"""Other ways to score a statement against a scene. Each gives a number, which is higher for a likelier statement."""

import functools
from collections.abc import Sequence

import numpy as np

from benchmarks.check.cases import Statement
from gift import Dataset
from gift.checking import Checked
from gift.schemas.cues import Cue
from gift.transforms.networks.entailment import Entailment
from gift.transforms.networks.sentence_encoder import SentenceEncoder
from gift.transforms.settings import ScoreSettings, VerifySettings
from gift.transforms.wording.references import References
from gift.transforms.wording.statements import plain_statement

_TOLD = (Cue.LINE, Cue.SMILE, Cue.NOD, Cue.HEAD_SHAKE, Cue.GAZE, Cue.EVENT)


def scores(dataset: str, cases: Sequence[Statement], checked: Sequence[Checked]) -> dict[str, np.ndarray]:
    scripts = [_script(dataset, case.source) for case in cases]
    texts = [case.response for case in cases]
    encode = SentenceEncoder(ScoreSettings().text_model)
    vectors = {script: encode(script) for script in set(scripts)}
    nearest = [(vectors[script] @ vector).max() for script, vector in zip(scripts, encode(texts), strict=True)]
    entailed = Entailment(VerifySettings().model)([" ".join(script) for script in scripts], texts)[:, 0]
    return {
        "gift check, letting unread clauses pass": np.array([_is_partly_supported(row) for row in checked], float),
        "entailment by the scene's whole script": entailed,
        "likeness to the script's nearest sentence": np.array(nearest),
    }


def _is_partly_supported(row: Checked) -> bool:
    has_evidence = any(step.evidence_ids for step in row.steps)
    return has_evidence and row.verdict != "contradicted" and not any(step.inferred for step in row.steps)


@functools.cache
def _script(dataset: str, source: str) -> tuple[str, ...]:
    clips = sorted(
        (clip for clip in Dataset(dataset).clips() if clip.source_uri.endswith(source)), key=lambda c: c.start
    )
    return tuple(
        plain_statement(item, References(clip.people or [], clip.evidence).subject(item), is_timed=False)
        for clip in clips
        for item in clip.evidence
        if item.cue in _TOLD
    )
