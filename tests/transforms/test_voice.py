"""The voice perceiver: norms over a whole source, the heads on the shared states, and models with their own encoder."""

from types import SimpleNamespace

import numpy as np
import pytest
import soundfile

from gift.runtime.errors import SetupError
from gift.schemas.types import SAMPLE_RATE, Share, Span
from gift.transforms.clip import ClipView
from gift.transforms.elements import SUBTITLES, Transcript, Utterance
from gift.transforms.hear.stage import Heard
from gift.transforms.hear.states import LAYERS, STEP_SECONDS, WIDTH, hear, load_encoder
from gift.transforms.networks.voice_activity import speech_spans
from gift.transforms.perceive.head import Head, HeadCard
from gift.transforms.perceive.vocal_emotion import is_borne_out
from gift.transforms.perceive.voice import Voice
from gift.transforms.perceive.voice_readers import SHARED_ENCODER, load_reader
from gift.transforms.settings import VoiceSettings

CLIP_SECONDS = 4
FEATURES = len(LAYERS) * WIDTH


class OneLine:
    """A clip whose first half is a tone, and whose states there give a head of `saved_head` these odds of anger."""

    sound_of = ClipView.sound_of

    def __init__(self, number, hertz=120, odds=1, speaker="speaker 1", *, seconds=2, is_cut=True, **transcript):
        start = number * CLIP_SECONDS
        self.ref, self.is_cut = Span(start, start + CLIP_SECONDS), is_cut
        self.samples = 0.1 * np.sin(2 * np.pi * hertz * np.arange(CLIP_SECONDS * SAMPLE_RATE) / SAMPLE_RATE)
        line = Utterance(start, start + seconds, "one two three four five", speaker, 1, 5)
        fields = {"origin": "test", "language": "en"} | transcript
        self.scene = SimpleNamespace(
            transcript=Transcript(**fields, utterances=[line], speech=[Span(start, start + 2)])
        )
        self._states = np.full((round(CLIP_SECONDS / STEP_SECONDS), FEATURES), -9, np.float16)
        self._states[: len(self._states) // 2] = np.log(odds)

    def result(self, name, kind):
        return Heard(self._states.tobytes())


def saved_head(folder, encoder=SHARED_ENCODER, bias=0, familiar_within=1):
    weight = np.zeros((FEATURES, 2))
    weight[0, 0] = encoder == SHARED_ENCODER
    card = HeadCard(encoder, ["angry", "neutral"], 0.7, familiar_within, "nothing", "none")
    Head(card, weight, np.array([bias, 0]), np.zeros(FEATURES), np.ones(FEATURES)).save(folder)
    return str(folder)


def labels(clips, cue, **settings):
    stage = Voice(VoiceSettings(**settings))
    return [[item.label for item in own.evidence if item.cue == cue] for own in stage.run_batch(clips, stage.load())]


def test_a_norm_spans_the_clips_of_a_source_and_keeps_to_one_speaker():
    clips = [OneLine(0), OneLine(1), OneLine(2), OneLine(3, hertz=200), OneLine(4, hertz=200, speaker="speaker 2")]
    assert labels(clips, "pitch") == [[], [], [], ["higher"], []]


def test_a_line_is_not_its_own_norm_through_a_span_that_repeats_it():
    repeats = [OneLine(0, is_cut=False), OneLine(0, is_cut=False)]
    assert not any(labels([OneLine(0), *repeats, OneLine(1, hertz=200)], "pitch"))


@pytest.mark.parametrize(("origin", "pace"), [("test", ["slower"]), (SUBTITLES, [])])
def test_subtitles_give_no_pace(origin, pace):
    clips = [OneLine(number, seconds=seconds, origin=origin) for number, seconds in enumerate((2, 2, 2, 3.5))]
    assert labels(clips, "pace")[-1] == pace


def test_a_head_claims_above_its_threshold_and_in_trusted_languages(tmp_path):
    model = saved_head(tmp_path)
    clips = [OneLine(0, odds=4, speaker=None), OneLine(1, odds=2, speaker=None), OneLine(2, odds=4, language="de")]
    assert labels(clips, "emotion", model=model) == [["angry"], [], []]
    assert labels(clips, "emotion", model=model, threshold=0.6, languages=("en", "de")) == [["angry"]] * 3


def test_a_subtitle_that_runs_on_is_read_only_where_there_is_speech(tmp_path):
    assert labels([OneLine(0, odds=4, seconds=3.8)], "emotion", model=saved_head(tmp_path)) == [["angry"]]


def test_an_emotion_in_most_of_a_speakers_lines_is_claimed_only_where_it_is_plain(tmp_path):
    def emotions(*odds):
        return labels([OneLine(at, odds=own) for at, own in enumerate(odds)], "emotion", model=saved_head(tmp_path))

    assert emotions(4, 4, 20) == [[], [], ["angry"]]
    assert emotions(0.25, 0.25, 0.25, 4) == [["neutral"], ["neutral"], ["neutral"], ["angry"]]


def test_a_head_made_for_the_release_hears_the_sound_itself_and_keeps_its_rule(tmp_path):
    clips = [OneLine(0)]
    familiar = saved_head(tmp_path / "familiar", "openai/whisper-small", bias=5, familiar_within=1e9)
    unfamiliar = saved_head(tmp_path / "unfamiliar", "openai/whisper-small", bias=5, familiar_within=0)
    assert labels(clips, "emotion", model=familiar) == [["angry"]]
    assert labels(clips, "emotion", model=unfamiliar) == [[]]
    assert is_borne_out(Share("angry", 0.9), {"higher", "louder"}) and not is_borne_out(Share("angry", 0.99), set())


def test_a_specialist_replaces_either_head(tmp_path):
    import transformers as t

    small = {"hidden_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2, "intermediate_size": 16}
    config = t.Wav2Vec2Config(**small, conv_dim=[8] * 7, num_conv_pos_embedding_groups=2, id2label={0: "neu", 1: "Joy"})
    model = t.Wav2Vec2ForSequenceClassification(config)
    model.classifier.bias.data[1] = 20
    for part in (model, t.Wav2Vec2FeatureExtractor()):
        part.save_pretrained(tmp_path)
    assert labels([OneLine(0)], "emotion", model=str(tmp_path), threshold=0.5) == [["happy"]]
    assert labels([OneLine(0)], "arousal", arousal_model=str(tmp_path), arousal_threshold=0.5) == [["happy"]]
    with pytest.raises(SetupError, match="threshold"):
        labels([OneLine(0)], "arousal", arousal_model=str(tmp_path))


@pytest.mark.parametrize(
    ("codes", "emotion", "arousal"), [("05-02", "angry", "animated"), ("02-01", "neutral", "subdued")]
)
def test_the_built_in_heads_read_a_held_out_actor(media, codes, emotion, arousal):
    samples = soundfile.read(next((media / "ravdess").rglob(f"03-01-{codes}-01-01-14.flac")), dtype="float32")[0]
    speech = speech_spans(samples)
    states = hear(load_encoder(), samples)[round(speech[0].start / STEP_SECONDS) : round(speech[-1].end / STEP_SECONDS)]
    for name, label in (("builtin:voice", emotion), ("builtin:arousal", arousal)):
        assert load_reader(name, None).read(samples, states).shares[0].label == label
