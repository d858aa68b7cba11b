import numpy as np
import pytest
import soundfile
import torch
from scipy import signal

from fitting import sound_synthesis
from fitting.sounds import Network, detector
from gift.schemas.types import SAMPLE_RATE, Span, Turn, Word
from gift.transforms.elements import Perceived, Scene, Transcript
from gift.transforms.hear.stage import Hear
from gift.transforms.hear.states import LAYERS, WIDTH
from gift.transforms.perceive.sound_detector import candidates
from gift.transforms.perceive.sound_finder import SoundFinder
from gift.transforms.perceive.sound_makers import makers_turn
from gift.transforms.perceive.sounds import Sounds
from gift.transforms.perceive.steady_tones import is_steady_tone
from gift.transforms.settings import SoundSettings
from tests.making import clips_of, ffmpeg, scene_stages, speech

models = pytest.mark.models
TEXT = "We walked along the river for an hour and then took the late train back to the city."
SMALL = {"perceive.faces.enabled": False, "transcribe.model": "openai/whisper-tiny"}


def heard(path, folder, settings=None):
    """The clip, and its sound events."""
    (clip,) = clips_of(path, folder, *scene_stages(**SMALL), Hear(), Sounds(settings or SoundSettings()))
    return clip, clip.result("sounds", Perceived).evidence


def spoken_over(sound, start, folder):
    """A line of about five seconds, with a sound under it that is nearly as loud."""
    samples, rate = soundfile.read(speech(folder / "line.wav", TEXT))
    samples = signal.resample_poly(samples, SAMPLE_RATE, rate) / 4
    first = int(start * SAMPLE_RATE)
    samples[first : first + len(sound)] += sound * 0.8 * samples.std() / sound.std()
    soundfile.write(folder / "mixed.wav", samples, SAMPLE_RATE)
    return folder / "mixed.wav"


def test_one_voice_makes_one_sound_at_a_time_and_music_may_go_on_under_it():
    scores = np.zeros((20, 3))
    scores[3:9] = [0.7, 0.45, 0]
    scores[5] = 0  # A breath between two bouts.
    scores[:, 2] = 0.9
    found = candidates(scores, ["laughter", "crying", "music"])
    assert [(one.event, round(one.start, 1), round(one.end, 1)) for one in found] == [
        ("music", 0, 4),
        ("laughter", 0.6, 1.8),
    ]
    assert [one.confidence for one in found] == pytest.approx([0.9, 0.7])


def test_a_blip_is_not_taken_for_music():
    assert candidates(np.array([[0], [1], [1], [0]]), ["music"])[0].confidence < 0.5


def test_a_steady_tone_is_told_from_a_wail_even_under_a_hum():
    phases = 2 * np.pi * np.arange(2 * SAMPLE_RATE) / SAMPLE_RATE
    tone, buzz, dial = np.sin(997 * phases), signal.square(123 * phases), np.sin(350 * phases) + np.sin(440 * phases)
    wail = np.sin(440 * phases + 20 * np.sin(phases))
    assert all(map(is_steady_tone, (tone, buzz, dial, np.pad(tone, SAMPLE_RATE // 5))))
    assert not any(map(is_steady_tone, (wail, wail / 4 + np.sin(50 * phases), tone[:100], 0 * tone)))


@pytest.mark.parametrize("steps", [1, 9])
def test_the_detector_computes_what_was_fitted(steps):
    network, states = Network().eval(), torch.randn(steps, len(LAYERS), WIDTH)
    weights = {**network.state_dict(), "mean": torch.ones(1), "spread": torch.ones(1) * 2}
    scores = detector({name: values.numpy() for name, values in weights.items()}, {}).scores(states.numpy())
    expected = network((states.flatten(1)[None] - 1) / 2).sigmoid()[0].detach().numpy()
    assert scores == pytest.approx(expected, abs=1e-5)


def test_a_laugh_is_given_to_a_voice_only_where_it_can_be_no_other():
    def maker(turns, *words):
        return makers_turn(Span(2, 3), Scene([], turns, Transcript("test", words=list(words)), {}, [], []))

    own = Turn(1.9, 3.1, id="turn 2", person="person 1", speaker="speaker 1")
    other = Turn(0, 2.4, id="turn 1", person="person 2", speaker="speaker 2")
    assert maker([own]) == own and maker([own], Word(2, 3, "Haha!", None, 1)) == own
    assert maker([own], Word(2.2, 2.8, "tomorrow", None, 1)) is None
    assert maker([other, own]) is None and maker([other]) is None and maker([]) is None


@models
@pytest.mark.parametrize("has_subtitles", [False, True])
def test_applause_under_words_is_timed_whatever_gives_the_words(tmp_path, has_subtitles):
    path = spoken_over(sound_synthesis.applause(2, np.random.default_rng(7)), 1.5, tmp_path)
    if has_subtitles:
        (tmp_path / "s.srt").write_text(f"1\n00:00:00,000 --> 00:00:04,500\n{TEXT}\n")
        path = ffmpeg(f"-i {path} -i {tmp_path}/s.srt -c:a flac -c:s ass", tmp_path / "a.mkv")
    clip, (event,) = heard(path, tmp_path)
    assert (clip.transcript.origin == "subtitles") == has_subtitles and clip.transcript.words
    assert (event.label, event.person) == ("applause", None)
    assert (event.start, event.end) == pytest.approx((1.5, 3.5), abs=0.5)


@models
@pytest.mark.parametrize(
    "source", ["anullsrc", "sine=50", "sine=440", "anoisesrc=a=0.1:seed=1", "anoisesrc=c=pink:a=0.003:seed=1"]
)
def test_silence_tones_and_noise_are_no_event(tmp_path, source):
    assert not heard(ffmpeg(f"-f lavfi -i {source} -t 3", tmp_path / "a.wav"), tmp_path)[1]


@models
def test_a_real_laugh_under_words(media, tmp_path):
    laugh = ffmpeg(f"-i {media}/sounds/laughter.mp3 -t 1.4 -ac 1 -ar {SAMPLE_RATE}", tmp_path / "laugh.wav")
    _, (event,) = heard(spoken_over(soundfile.read(laugh)[0], 2, tmp_path), tmp_path)
    assert (event.label, event.speaker) == ("laughter", None) and event.holds(2.7)


@models
@pytest.mark.parametrize("model", ["builtin:sounds", "openai/whisper-base"])
def test_real_sounds(media, tmp_path, model):
    events = {"music-jazz.ogg": "music", "laughter.mp3": "laughter", "crowd.mp3": "applause"}
    for name, expected in (events | {"rain.mp3": "running water"}).items():
        start = 24 if name == "rain.mp3" else 0
        short = ffmpeg(f"-ss {start} -i {media}/sounds/{name} -t 6", tmp_path / f"{name}.wav")
        clip, found = heard(short, tmp_path, SoundSettings(model=model))
        assert not clip.transcript.words and {item.label for item in found} == {expected}


def test_an_audioset_tagger_listens_under_speech(tmp_path):
    """A tiny untrained one, with two classes forced, stands in for it."""
    import transformers

    sizes = {"hidden_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2, "intermediate_size": 16}
    config = transformers.ASTConfig(**sizes, id2label={0: "Speech", 1: "Cough", 2: "Giggle", 3: "Music"})
    model = transformers.ASTForAudioClassification(config)
    model.classifier.dense.bias.data = torch.tensor([20.0, 20, 20, -20])
    for part in (model, transformers.ASTFeatureExtractor()):
        part.save_pretrained(tmp_path)
    settings, samples = SoundSettings(model=str(tmp_path)), np.random.default_rng(0).normal(0, 0.1, 6 * SAMPLE_RATE)
    samples[4 * SAMPLE_RATE :] = 0
    found = SoundFinder(settings)(samples.astype(np.float32), np.zeros(0), talk=[Span(0, 6)])
    assert {(one.event, one.start, one.end) for one, _ in found} == {("coughing", 0, 4), ("laughter", 0, 4)}
    assert "hear" not in Sounds(settings).needs
