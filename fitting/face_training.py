"""Fine-tunes a ResNet-18 on faces. A run that is stopped goes on from its checkpoint."""

from pathlib import Path

import numpy as np
import timm
import torch
from tqdm import trange

from fitting.face_augmentation import augmented, with_mouth_of
from fitting.face_data import Faces
from gift.schemas.labels import Emotion
from gift.transforms.networks.expression_network import SIDE, network_input, resized

_BACKBONE = "resnet18.a1_in1k"
_SIDES = [64] * 1600 + [80] * 300 + [SIDE] * 300  # Of each step's faces. Small ones teach the early steps as well.
_BATCH = 64
_LEARNING_RATE, _WEIGHT_DECAY = 1.5e-3, 0.05
_WARM_UP_STEPS, _COOL_DOWN_STEPS = 80, 900
_SMOOTHING, _NOISY_SMOOTHING = 0.02, 0.2
_TALKING = 0.15  # The share of unsmiling faces that get another's mouth.
_CHECKPOINT_EVERY = 100


def trained(faces: Faces, checkpoint: Path) -> torch.nn.Module:
    """Its logits are of the sorted labels, and take each to be as likely as any other beforehand."""
    torch.manual_seed(0)
    _, classes, counts = np.unique(faces["label"], return_inverse=True, return_counts=True)
    # Sampling evens the classes out half way, and the loss does the rest (Menon et al., logit adjustment).
    chances = counts[classes] ** -0.5 / np.sqrt(counts).sum()
    log_prior = torch.tensor(np.log(counts) / 2, dtype=torch.float32)
    smoothing = np.where(faces["is_noisy"], _NOISY_SMOOTHING, _SMOOTHING)[:, None]
    targets = np.eye(len(counts))[classes] * (1 - smoothing) + smoothing * np.sqrt(counts) / np.sqrt(counts).sum()

    network = _network(len(counts))
    optimiser = torch.optim.AdamW(network.parameters(), _LEARNING_RATE, weight_decay=_WEIGHT_DECAY, fused=True)
    schedule = torch.optim.lr_scheduler.LambdaLR(optimiser, _share_of_rate)
    parts = {"network": network, "optimiser": optimiser, "schedule": schedule}
    if checkpoint.exists():
        for name, state in torch.load(checkpoint).items():
            parts[name].load_state_dict(state)
    steps = trange(schedule.last_epoch, len(_SIDES), desc="faces", mininterval=30)
    for step in steps:
        random = np.random.default_rng(step)
        chosen = random.choice(len(classes), _BATCH, p=chances)
        with torch.autocast("cpu", torch.bfloat16):
            logits = network(_batch(faces, chosen, _SIDES[step], random))
        loss = torch.nn.functional.cross_entropy(logits.float() + log_prior, torch.tensor(targets[chosen]).float())
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        schedule.step()
        steps.set_postfix(loss=loss.item(), refresh=False)
        if (step + 1) % _CHECKPOINT_EVERY == 0:
            torch.save({name: part.state_dict() for name, part in parts.items()}, checkpoint.with_suffix(".part"))
            checkpoint.with_suffix(".part").replace(checkpoint)
    return network.eval()


def _share_of_rate(step: int) -> float:
    return min((step + 1) / _WARM_UP_STEPS, 1, (len(_SIDES) - step) / _COOL_DOWN_STEPS)


def _network(labels: int) -> torch.nn.Module:
    network = timm.create_model(_BACKBONE, pretrained=True, num_classes=labels, drop_rate=0.2)
    network.layer4 = network.layer4[:1]  # The last block is two fifths of the weights.
    for early in (network.conv1, network.bn1, network.layer1):
        early.requires_grad_(False)
    return network.to(memory_format=torch.channels_last)


def _batch(faces: Faces, chosen: np.ndarray, side: int, random: np.random.Generator) -> torch.Tensor:
    unsmiling = faces["label"] != Emotion.HAPPY.value
    mouths = np.flatnonzero(unsmiling & ~faces["is_noisy"])
    batch = []
    for at in chosen:
        face = faces["face"][at]
        if unsmiling[at] and not faces["is_noisy"][at] and random.random() < _TALKING:
            face = with_mouth_of(face, faces["face"][random.choice(mouths)])
        batch.append(resized(augmented(face, random), side))
    return torch.from_numpy(network_input(batch))
