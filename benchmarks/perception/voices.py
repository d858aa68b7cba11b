"""The voice heads on corpora, shows and actors that they were not fitted on, beside the last release's head."""

import functools
import subprocess
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from benchmarks.perception.real_media import acted_videos, read_passages, sound_files, tally
from benchmarks.perception.scoring import calibration_error
from benchmarks.release import LAST_RELEASE
from benchmarks.shared import print_table, scratch
from fitting.linear_head import HEADS
from fitting.stored import stored
from fitting.voice_corpora import CORPORA, FITTING_SHOW, HELD_OUT, MUSTARD, RAVDESS, RECORDINGS, Labels
from fitting.voice_data import Example, speech_in
from fitting.voices import TASKS, Task, all_examples, counts_of, fit, is_for_fitting
from gift.pipelines.settings import Settings
from gift.runtime.statistics import Estimate
from gift.schemas.labels import Emotion
from gift.schemas.types import SAMPLE_RATE
from gift.transforms.hear.stage import Hear
from gift.transforms.perceive.classifiers import shares_of
from gift.transforms.perceive.head import Head
from gift.transforms.perceive.vocal_emotion import is_usual_manner
from gift.transforms.perceive.voice import Voice
from gift.transforms.perceive.voice_readers import SamplesReader, line_features
from tests.making import hearing_stages

_COVERAGE = 0.4
IN_EVERY_CORPUS = (Emotion.ANGRY, Emotion.HAPPY, Emotion.NEUTRAL, Emotion.SAD)
_DRAWS = 500
_EVERY_NTH_FOR_THE_RELEASE = 3


class Outcomes(NamedTuple):
    truth: np.ndarray
    guess: np.ndarray
    confidence: np.ndarray
    claimed: np.ndarray

    def at(self, chosen: np.ndarray) -> "Outcomes":
        return Outcomes(*(column[chosen] for column in self))

    @property
    def weights(self) -> np.ndarray:
        weights = 1 / counts_of(self.truth.tolist())
        return weights / weights.sum()


def accuracy(found: Outcomes) -> float:
    return found.weights @ (found.guess == found.truth)


def coverage(found: Outcomes) -> float:
    return found.weights @ found.claimed


def claims_right(found: Outcomes) -> float:
    return found.weights @ (found.claimed & (found.guess == found.truth)) / max(coverage(found), 1e-9)


def right_among_surest(found: Outcomes) -> float:
    order = np.argsort(-found.confidence)
    surest = order[: np.searchsorted(np.cumsum(found.weights[order]), _COVERAGE) + 1]
    return np.average((found.guess == found.truth)[surest], weights=found.weights[surest])


def _estimate(measure: Callable[[Outcomes], float], sets: Sequence[Outcomes]) -> Estimate:
    """The mean over the sets, with an interval from drawing their recordings again."""
    random = np.random.default_rng(0)

    def drawn(found: Outcomes) -> Outcomes:
        return found.at(random.integers(len(found.truth), size=len(found.truth)))

    draws = [np.mean([measure(drawn(found)) for found in sets]) for _ in range(_DRAWS)]
    low, high = np.percentile(draws, [2.5, 97.5])
    return Estimate(np.mean([measure(found) for found in sets]), low, high, sum(len(found.truth) for found in sets))


def _commonest_guess(found: Outcomes) -> str:
    shares = {label: found.weights @ (found.guess == label) for label in np.unique(found.guess)}
    label = max(shares, key=shares.get)
    return f"{label} {shares[label]:.0%}"


def row(name: str, *sets: Outcomes) -> dict[str, object]:
    errors = [calibration_error(found.confidence, found.guess == found.truth) for found in sets]
    return {
        "tested on": name,
        "cases": sum(len(found.truth) for found in sets),
        "accuracy": f"{np.mean([accuracy(found) for found in sets]):.1%}",
        "chance": f"{np.mean([1 / len(set(found.truth)) for found in sets]):.1%}",
        f"right at {_COVERAGE:.0%} coverage": _estimate(right_among_surest, sets),
        "claims right": _estimate(claims_right, sets) if all(found.claimed.any() for found in sets) else "",
        "coverage": f"{np.mean([coverage(found) for found in sets]):.1%}",
        "calibration error": float(np.mean(errors)),
        "commonest guess": "; ".join(map(_commonest_guess, sets)),
    }


def outcomes(head: Head, task: Task, tested: Sequence[Example], *, with_norms: bool = False) -> Outcomes:
    """Each recording alone or, `with_norms`, as if all of a speaker's were one source."""
    tested = [example for example in tested if task.truth(example.labels)]
    tops = [shares_of(head.card.labels, head(line_features(example.states)))[0] for example in tested]
    claimed = np.array([top.probability >= head.card.threshold for top in tops])
    if with_norms:
        by_speaker = defaultdict(list)
        for example, top in zip(tested, tops, strict=True):
            by_speaker[example.labels.speaker].append(top)
        for at, (example, top) in enumerate(zip(tested, tops, strict=True)):
            others = [other for other in by_speaker[example.labels.speaker] if other is not top]
            claimed[at] &= not is_usual_manner(top, others)
    truths = np.array([task.truth(example.labels) for example in tested])
    return Outcomes(truths, np.array([top.label for top in tops]), np.array([top.probability for top in tops]), claimed)


def _in_every_corpus(found: Outcomes) -> Outcomes:
    return found.at(np.isin(found.truth, IN_EVERY_CORPUS))


def _by_group(name: str, head: Head, task: Task, tested: Sequence[Example]) -> Iterator[dict[str, object]]:
    yield row(name, outcomes(head, task, tested))
    for group in sorted({example.labels.group for example in tested} - {""}):
        own = [example for example in tested if example.labels.group == group]
        yield row(f"{name}, {group}", outcomes(head, task, own))


def left_out_rows(task: Task, examples: Sequence[Example]) -> Iterator[dict[str, object]]:
    fitting = [example for example in examples if is_for_fitting(example.labels)]
    alone, with_norms = [], []
    for corpus in CORPORA:
        head = fit(task, [example for example in fitting if example.labels.corpus != corpus])
        tested = [example for example in examples if example.labels.corpus == corpus and not example.is_roughened]
        yield from _by_group(f"{corpus} left out", head, task, tested)
        alone.append(outcomes(head, task, tested))
        with_norms.append(outcomes(head, task, tested, with_norms=True))
    yield row("mean", *alone)
    if task is TASKS["voice"]:
        yield row("mean, on the four emotions that every corpus has", *map(_in_every_corpus, alone))
        yield row("mean, against each speaker's usual manner", *with_norms)


def held_out_rows(name: str, examples: Sequence[Example]) -> Iterator[dict[str, object]]:
    head, task = Head.load(HEADS / name), TASKS[name]
    actors = [example for example in examples if example.labels.fold == HELD_OUT]
    yield from _by_group("RAVDESS actors 13-18", head, task, [own for own in actors if not own.is_roughened])
    yield row("the same, roughened", outcomes(head, task, [own for own in actors if own.is_roughened]))
    lines = [example for example in examples if example.labels.corpus == MUSTARD and not example.is_roughened]
    other_shows = [line for line in lines if line.labels.fold != FITTING_SHOW]
    yield row(f"MUStARD's other shows, fitted on {FITTING_SHOW}", outcomes(head, task, other_shows))
    # Within MUStARD, the shows swap places.
    swapped = [own for own in examples if is_for_fitting(own.labels) != (own.labels.corpus == MUSTARD)]
    own_show = [line for line in lines if line.labels.fold == FITTING_SHOW]
    yield row(f"{FITTING_SHOW}, fitted on the other shows", outcomes(fit(task, swapped), task, own_show))


@functools.cache
def _release_reader() -> SamplesReader:
    folder = scratch("perception/release-voice")
    for name in ("head.json", "head.safetensors"):
        stored_as = f"{LAST_RELEASE}:transforms/perceive/heads/voice/{name}"
        (folder / name).write_bytes(subprocess.check_output(["git", "show", stored_as], cwd=HEADS))
    return SamplesReader(str(folder), None)


def _release_outcomes(corpus: str) -> Outcomes:
    def is_tested(labels: Labels) -> bool:
        return corpus != RAVDESS or labels.fold == HELD_OUT

    def rows() -> Iterator[dict]:
        reader, recordings = _release_reader(), [own for own in RECORDINGS[corpus]() if is_tested(own.labels)]
        for labels, samples in recordings[::_EVERY_NTH_FOR_THE_RELEASE]:
            speech = speech_in(samples)
            spoken = samples[round(speech[0].start * SAMPLE_RATE) : round(speech[-1].end * SAMPLE_RATE)]
            reading = reader.read(spoken, states=np.zeros(0))
            top, claimed = reading.shares[0], reader.believes(reading, [], set())
            yield {"truth": labels.emotion, "guess": top.label, "confidence": top.probability, "claimed": claimed}

    return Outcomes(**stored(f"voices-{LAST_RELEASE}-{corpus}", rows))


def release_rows() -> Iterator[dict[str, object]]:
    """Its head was fitted on RAVDESS, so there only the actors are left out."""
    found = {corpus: _release_outcomes(corpus) for corpus in CORPORA}
    for corpus, own in found.items():
        yield row(f"{LAST_RELEASE}, {corpus}", own)
    yield row(f"{LAST_RELEASE}, mean without RAVDESS", *(own for corpus, own in found.items() if corpus != RAVDESS))


def real_rows() -> Iterator[dict[str, object]]:
    stages = Voice(Settings().perceive.voice), *hearing_stages(), Hear()
    yield tally("voice, MEAD", acted_videos(), *stages)
    yield tally("voice, read passages taken as neutral", dict.fromkeys(read_passages(), "neutral"), *stages)
    yield tally("voice, on silence, music, rain, a crowd and laughter", dict.fromkeys(sound_files()), *stages)


def main() -> None:
    examples = all_examples()
    for name, task in TASKS.items():
        print(f"\n{name}")
        print_table([*left_out_rows(task, examples), *held_out_rows(name, examples)])
    print_table(list(release_rows()))
    print_table(list(real_rows()))
