"""The sound perceiver."""

from benchmarks.perception.real_media import read_passages, sound_files, tally
from benchmarks.shared import print_table
from gift.pipelines.settings import Settings
from gift.transforms.perceive.sounds import Sounds
from tests.making import hearing_stages


def real_rows():
    stages = Sounds(Settings().perceive.sounds), *hearing_stages()
    yield tally("sound events", {path: event for path, event in sound_files().items() if event}, *stages)
    eventless = [*read_passages(), *(path for path, event in sound_files().items() if not event)]
    yield tally("sound events, on speech and silence", dict.fromkeys(eventless), *stages)


def main():
    print_table(list(real_rows()))
