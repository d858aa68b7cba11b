"""The voice perceiver."""

import numpy as np

from benchmarks.perception.real_media import acted_videos, read_passages, sound_files, tally
from benchmarks.perception.scoring import head_row
from benchmarks.shared import print_table
from fitting import voice_data
from gift.pipelines.settings import Settings
from gift.transforms.perceive.voice import Voice
from tests.making import hearing_stages


def labelled_rows():
    voices = voice_data.voices()
    held_out = ~np.isin(voices["actor"], voice_data.FITTING_ACTORS)
    clean, odd = held_out & ~voices["noisy"], voices["actor"] % 2 == 1
    groups = {
        "": clean,
        ", men (as RAVDESS lists them)": clean & odd,
        ", women": clean & ~odd,
        ", with noise": held_out & voices["noisy"],
    }
    for group, chosen in groups.items():
        yield head_row(f"voice, RAVDESS actors 13-18{group}", "voice", voices["x"][chosen], voices["label"][chosen])


def real_rows():
    stages = Voice(Settings().perceive.voice), *hearing_stages()
    yield tally("voice, MEAD", acted_videos(), *stages)
    yield tally("voice, read passages taken as neutral", dict.fromkeys(read_passages(), "neutral"), *stages)
    yield tally("voice, on silence, music, rain, a crowd and laughter", dict.fromkeys(sound_files()), *stages)


def main():
    print_table(list(labelled_rows()))
    print_table(list(real_rows()))
