"""Accuracy, precision against coverage and calibration of the perceivers, on data held out from their fitting."""

import csv
from collections import defaultdict

import numpy as np

from benchmarks import footage
from benchmarks.shared import print_table
from fitting import heads, labelled
from gift.pipelines.settings import Settings
from gift.runtime.statistics import proportion
from gift.transforms.elements import Perceived
from gift.transforms.perceive.faces import Faces
from gift.transforms.perceive.head import Head
from gift.transforms.perceive.sounds import Sounds
from gift.transforms.perceive.voice import Voice
from tests.making import hearing_stages
from tests.shared_data import MEDIA

SOUNDS = {"crowd.mp3": "applause", "laughter.mp3": "laughter", "music-jazz.ogg": "music", "music-trumpet.ogg": "music"}
SOUNDS |= {"rain.mp3": "running water", "silence.wav": None}


def calibration_error(confidence, right):
    bins = np.minimum((confidence * 10).astype(int), 9)
    return float(sum(abs((confidence - right)[bins == at].sum()) for at in range(10)) / len(right))


def row(name, head_name, x, labels):
    """A case with NaN features is one that perception abstains on; it counts against coverage."""
    head, seen = Head.load(heads.HEADS / head_name), ~np.isnan(x[:, 0])
    probabilities = head(x[seen])
    guesses, confidence = np.array(head.card.labels)[probabilities.argmax(1)], probabilities.max(1)
    right, claimed = guesses == labels[seen], confidence >= head.card.threshold
    if head_name == "voice":  # A lone recording has no other lines to give its speaker a norm.
        claimed &= head.is_familiar(x[seen])
    ranked = right[np.argsort(-confidence)]
    return {
        "perceiver and data": name,
        "cases": len(x),
        "accuracy": f"{right.mean():.1%}",
        "claims right": str(proportion(right[claimed].sum(), int(claimed.sum()))),
        "coverage": f"{claimed.sum() / len(x):.1%}",
        "right at 25/50/75% coverage": " / ".join(
            f"{ranked[: int(share * len(x))].mean():.0%}" for share in (0.25, 0.5, 0.75)
        ),
        "calibration error": calibration_error(confidence, right),
    }


def labelled_rows():
    faces, voices, lines = labelled.faces("validation"), labelled.voices(), labelled.sentences("dev")
    yield row("face, FER-2013 validation", "face", faces["x"], faces["label"])
    held_out = ~np.isin(voices["actor"], labelled.FITTING_ACTORS)
    clean, odd = held_out & ~voices["noisy"], voices["actor"] % 2 == 1
    groups = {
        "": clean,
        ", men (as RAVDESS lists them)": clean & odd,
        ", women": clean & ~odd,
        ", with noise": held_out & voices["noisy"],
    }
    for group, chosen in groups.items():
        yield row(f"voice, RAVDESS actors 13-18{group}", "voice", voices["x"][chosen], voices["label"][chosen])
    for name, labels in heads.word_labels(lines).items():
        yield row(f"{name}, MELD dev", name, lines["x"], labels)


def claims(path, perceiver, *earlier):
    evidence = footage.whole_clip(path, *earlier, perceiver).result(perceiver.name, Perceived).evidence
    return [item for item in evidence if item.cue in ("emotion", "event", "presence", "turn")]


def real_rows():
    settings = Settings()
    hearing, voice = hearing_stages(), Voice(settings.perceive.voice)
    with open(MEDIA / "videos.csv") as file:
        videos = list(csv.DictReader(file))
    acted = {footage.video(video["video"]): video["emotion"] for video in videos if video["emotion"]}
    faceless = [footage.video(video["video"]) for video in videos if video["has_face"] == "no"]
    read, sounds = sorted((MEDIA / "speech").iterdir()), [MEDIA / "sounds" / name for name in SOUNDS]
    for path in [*acted, *read, *sounds]:
        footage.whole_clip(path, *hearing)
    found = defaultdict(dict)
    for path in [*acted, *faceless]:
        found["face"][path] = claims(path, Faces(settings.perceive.faces))
    for path in [*acted, *read, *sounds]:
        found["voice"][path] = claims(path, voice, *hearing)
    for path in [*read, *sounds]:
        found["sound"][path] = claims(path, Sounds(settings.perceive.sounds), *hearing)

    def tally(name, modality, truths):
        made = [
            (item.label, truth)
            for path, truth in truths.items()
            for item in found[modality][path]
            if truth is None or item.cue in ("emotion", "event")
        ]
        covered = sum(any(item.label == truth for item in found[modality][path]) for path, truth in truths.items())
        return {
            "real media": name,
            "files": len(truths),
            "claims": len(made),
            "right": sum(a == b for a, b in made),
            "files with a right claim": covered,
        }

    yield tally("face, MEAD", "face", acted)
    yield tally("voice, MEAD", "voice", acted)
    yield tally("voice, read passages taken as neutral", "voice", dict.fromkeys(read, "neutral"))
    yield tally("sound events", "sound", {MEDIA / "sounds" / name: event for name, event in SOUNDS.items() if event})
    yield tally("face, footage without faces", "face", dict.fromkeys(faceless))
    yield tally("voice, on silence, music, rain, a crowd and laughter", "voice", dict.fromkeys(sounds))
    yield tally("sound events, on speech and silence", "sound", dict.fromkeys([*read, sounds[-1]]))


if __name__ == "__main__":
    print_table(list(labelled_rows()))
    print_table(list(real_rows()))
