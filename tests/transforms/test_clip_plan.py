import numpy as np
import pytest
import soundfile

from gift.schemas.types import SAMPLE_RATE, Span
from gift.transforms.decode import pauses, stage
from gift.transforms.decode.clip_plan import clip_end
from gift.transforms.decode.pauses import Pauses
from tests.making import clips_of, ffmpeg, pattern

GAPS = [Span(time - 0.2, time + 0.2) for time in (35, 40, 45, 50, 55, 63)]


class KnownPauses(Pauses):
    def __init__(self, turn_ends):
        self.turn_ends = turn_ends

    def around(self, window):
        return GAPS

    def ends_a_turn(self, pause):
        return any(map(pause.holds, self.turn_ends))


@pytest.mark.parametrize(
    ("shots", "scenes", "turn_ends", "cut"),
    [
        pytest.param([35, 50], [35], [50], 35, id="a scene before a turn"),
        pytest.param([50, 63], [63], [50], 63, id="a scene a little past the length"),
        pytest.param([37, 50], [37], [], 50, id="no scene change within speech"),
        pytest.param([40, 55], [], [40, 50], 40, id="a turn with a shot change before one without"),
        pytest.param([55], [], [40], 40, id="a turn before a reverse shot within one"),
        pytest.param([], [], [40, 50], 50, id="the later turn"),
        pytest.param([45], [], [], 45, id="a shot change before a plain pause"),
        pytest.param([], [], [], 55, id="the last pause within the length"),
    ],
)
def test_the_strongest_boundary_is_chosen(shots, scenes, turn_ends, cut):
    ends = [clip_end(start, 100, shots, scenes.__contains__, KnownPauses(turn_ends), 60) for start in (0, cut + 10)]
    assert ends == [cut, 100]


@pytest.mark.models
def test_a_source_is_cut_where_the_voice_changes_and_not_in_a_longer_pause(media, tmp_path):
    def lines(actor):
        paths = sorted((media / "ravdess").rglob(f"03-01-01-*-{actor}.flac"))
        voices = [soundfile.read(path)[0] for path in paths]
        loud = [np.flatnonzero(np.abs(voice) > 0.05 * np.abs(voice).max()) for voice in voices]
        return [voice[at[0] : at[-1]] / np.abs(voice).max() / 2 for voice, at in zip(voices, loud, strict=True)]

    def spoken(said, pause):
        return np.concatenate([np.pad(line, (0, int(pause * SAMPLE_RATE))) for line in said])

    first, second = spoken(lines("01"), 0.4), spoken(lines("02"), 0.9)
    soundfile.write(tmp_path / "two.wav", np.concatenate([first, second]), SAMPLE_RATE)
    change = len(first) / SAMPLE_RATE - 0.2
    clips = clips_of(tmp_path / "two.wav", tmp_path, **{"decode.clip_seconds": 1.7 * change})
    assert clips[0].ref.end == pytest.approx(change, abs=0.25)


def test_a_source_that_stays_whole_needs_no_model(tmp_path, monkeypatch):
    monkeypatch.delattr(stage.catalogue, "revision")
    monkeypatch.setattr(pauses, "SpeakerSegmentation", lambda: pytest.fail("It was loaded."))
    assert len(clips_of(pattern(tmp_path / "a.mp4"), tmp_path)) == 1


def test_only_a_new_segmentation_model_cuts_a_source_again(tmp_path, monkeypatch):
    path = ffmpeg("-f lavfi -i anullsrc=r=16000:d=12", tmp_path / "a.flac")
    planned = []
    monkeypatch.setattr(
        "gift.transforms.decode.cutter.clip_end", lambda *given: planned.append(given) or clip_end(*given)
    )
    counts = []
    for revision in ("first", "first", "second"):
        monkeypatch.setattr(stage.catalogue, "revision", lambda _, revision=revision: revision)
        assert len(clips_of(path, tmp_path, **{"decode.clip_seconds": 7})) == 2
        counts.append(len(planned))
    assert counts == [2, 2, 4]
