"""Fits the sound detector. Its thresholds come from folds that share no person or recording."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits, dropout, relu

from fitting.linear_head import HEADS
from fitting.sound_data import Example, fitting_folds
from fitting.sound_scoring import is_false, match
from gift.schemas.labels import SoundEvent
from gift.transforms.hear.states import ENCODER, LAYERS, WIDTH, steps_between
from gift.transforms.perceive.sound_detector import ONE_VOICE, Detection, DetectorCard, SoundDetector, candidates

EVENTS = [*ONE_VOICE, SoundEvent.AUDIENCE_LAUGHTER, SoundEvent.APPLAUSE, SoundEvent.MUSIC]
_HIDDEN, _CONTEXT_STEPS = 96, 9
_EPOCHS, _BATCH, _PIECE_STEPS = 12, 16, 32
_LEARNING_RATE, _WEIGHT_DECAY, _DROPOUT = 2e-3, 0.1, 0.3
_EDGE_SECONDS = 0.2  # Steps this near a mark may be either.
_MOST_MIXUP, _FEATURE_SHIFT = 0.2, 0.7
_POSITIVE_WEIGHTS = {SoundEvent.GASPING: 8.0, SoundEvent.SIGHING: 1.5}  # They are few and short.
# The share of clips in which each may be false. Laughs and cries pass for each other, and laughs are far commoner.
_FALSE_CLIPS = {SoundEvent.LAUGHTER: 0.04, SoundEvent.CRYING: 0.017, SoundEvent.SIGHING: 0.008}
_USUAL_FALSE_CLIPS = 0.004
_LOWEST_THRESHOLD = 0.5


class Network(nn.Module):
    """What `SoundDetector.scores` computes."""

    def __init__(self) -> None:
        super().__init__()
        self.narrow = nn.Conv1d(len(LAYERS) * WIDTH, _HIDDEN, 1)
        self.context = nn.Conv1d(_HIDDEN, _HIDDEN, _CONTEXT_STEPS, padding="same")
        self.score = nn.Conv1d(_HIDDEN, len(EVENTS), 1)

    def forward(self, standard: Tensor) -> Tensor:
        """[pieces, steps, features] -> [pieces, steps, events] logits."""
        hidden = nn.functional.linear(standard, self.narrow.weight[..., 0], self.narrow.bias)
        hidden = dropout(relu(hidden), _DROPOUT, self.training).mT
        hidden = hidden + relu(self.context(hidden))
        return self.score(dropout(hidden, _DROPOUT, self.training)).mT


def targets(example: Example) -> np.ndarray:
    """[steps, events]: 1, 0, or NaN where it is not known."""
    wanted = np.zeros((len(example.states), len(EVENTS)), np.float32)
    marks = [mark for mark in example.marks if mark.event in EVENTS]
    for mark in marks:
        wanted[steps_between(mark.start - _EDGE_SECONDS, mark.end + _EDGE_SECONDS), EVENTS.index(mark.event)] = np.nan
    for mark in marks:
        if mark.sure:
            wanted[steps_between(mark.start, mark.end), EVENTS.index(mark.event)] = 1
    return wanted


def fitted(examples: Sequence[Example]) -> dict[str, np.ndarray]:
    torch.manual_seed(0)
    states = torch.from_numpy(np.concatenate([example.states for example in examples])).flatten(1).float()
    mean, spread = states.mean(0), states.std(0)
    standard = states.sub_(mean).div_(spread)
    truth = torch.from_numpy(np.concatenate([targets(example) for example in examples]))
    positive_weights = torch.tensor([_POSITIVE_WEIGHTS.get(event, 1.0) for event in EVENTS])
    network = Network()
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=_WEIGHT_DECAY, fused=True)
    batches = _EPOCHS * len(standard) // (_BATCH * _PIECE_STEPS)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, _LEARNING_RATE, total_steps=batches)
    for _ in range(batches):
        steps = torch.randint(len(standard) - _PIECE_STEPS, (_BATCH, 1)) + torch.arange(_PIECE_STEPS)
        pieces, wanted = _augmented(standard[steps], truth[steps])
        losses = binary_cross_entropy_with_logits(
            network(pieces), wanted.nan_to_num(), pos_weight=positive_weights, reduction="none"
        )
        optimiser.zero_grad()
        losses[~wanted.isnan()].mean().backward()
        optimiser.step()
        schedule.step()
    return {name: values.numpy() for name, values in {**network.state_dict(), "mean": mean, "spread": spread}.items()}


def _augmented(pieces: Tensor, wanted: Tensor) -> tuple[Tensor, Tensor]:
    """Mixup, then a shift and a dropout that last the whole piece, so that no one voice can be learned by heart."""
    share, lasting = torch.rand(len(pieces), 1, 1) * _MOST_MIXUP, torch.ones_like(pieces[:, :1])
    pieces = pieces.lerp_(pieces.roll(1, 0), share).add_(_FEATURE_SHIFT * torch.randn_like(lasting))
    return pieces.mul_(dropout(lasting, _DROPOUT)), wanted.lerp(wanted.roll(1, 0), share)


def detector(weights: dict[str, np.ndarray], thresholds: dict[str, float]) -> SoundDetector:
    trained_on = "EmoGator, MUStARD, RAVDESS, EmoDB, URDU and other research footage, model-labelled and composed"
    return SoundDetector(DetectorCard(ENCODER, thresholds, trained_on, "non-commercial research use"), weights)


def left_out(folds: Sequence[list[Example]]) -> list[tuple[Example, list[Detection]]]:
    """Each example's candidates, by a network that was fitted on the other folds."""
    results = []
    for fold in folds:
        own = detector(fitted([example for other in folds if other is not fold for example in other]), {})
        results += [(example, candidates(own.scores(example.states), EVENTS)) for example in fold]
    return results


def threshold(event: SoundEvent, results: Sequence[tuple[Example, list[Detection]]]) -> float:
    worst = [
        max((one.confidence for one in found if one.event == event and is_false(one, example.marks)), default=0)
        for example, found in results
    ]
    calibrated = float(np.quantile(worst, 1 - _FALSE_CLIPS.get(event, _USUAL_FALSE_CLIPS)))
    least = round(max(_LOWEST_THRESHOLD, calibrated), 3)
    hits = [
        match(mark, [one for one in found if one.confidence >= least]) is not None
        for example, found in results
        for mark in example.marks
        if mark.sure and mark.event == event
    ]
    print(f"{event}: threshold {least}, at which {np.mean(hits):.0%} of {len(hits)} are found in folds left out")
    return least


def main() -> None:
    folds = fitting_folds()
    results = left_out(folds)
    thresholds = {event.value: threshold(event, results) for event in EVENTS}
    detector(fitted([example for fold in folds for example in fold]), thresholds).save(HEADS / "sounds")
