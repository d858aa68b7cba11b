"""What makes gift quick must not change what it finds."""

import types

import cv2
import numpy as np
import pytest
import soundfile
import torch
from faster_whisper import decode_audio
from PIL import Image
from scipy.spatial.distance import cosine
from torch.backends.quantized import _get_qengine_str

from gift.demo import demo_corpus
from gift.pipelines.settings import Settings
from gift.runtime.errors import SetupError
from gift.runtime.pretrained import load_preprocessor, load_pretrained
from gift.runtime.text import plain_words
from gift.transforms.embed.stage import Embed
from gift.transforms.engine import code_fingerprint
from gift.transforms.networks import appearance_encoder, whisper_engine
from gift.transforms.networks.clip_towers import ImageTower
from gift.transforms.networks.int8 import convert_clip, convert_encoder, convert_whisper, onnx_graphs, scaling
from gift.transforms.networks.int8.smoothing import smooth
from gift.transforms.networks.int8.torch_layers import quantize
from gift.transforms.networks.language_model import LanguageModel
from gift.transforms.networks.sentence_encoder import SentenceEncoder
from gift.transforms.networks.whisper import Whisper, _timed_words
from gift.transforms.networks.word_times import token_starts
from tests.making import clips_of, ffmpeg, speech

models = pytest.mark.models


def test_tokens_start_where_the_decoder_looked():
    edges, scores = [0, 20, 35, 90, 150], np.zeros((4, 2, 150))
    for step, (first, last) in enumerate(zip(edges, edges[1:], strict=False)):
        scores[step, :, first:last] = 5
    assert token_starts(scores, 1) == pytest.approx([0, 0.4, 0.7, 1.8], abs=0.021)
    assert token_starts(scores[..., :1], 2).tolist() == [0, 0, 0]


def test_smoothing_changes_weights_and_not_results():
    from timm.models.vision_transformer import VisionTransformer

    model, pictures = VisionTransformer(32, 8, embed_dim=32, depth=2, num_heads=2).eval(), torch.randn(2, 3, 32, 32)
    before, weight = model(pictures), model.blocks[1].mlp.fc1.weight.clone()
    smooth(model, model, (32, 32))
    assert torch.allclose(model(pictures), before, atol=1e-4) and not torch.allclose(
        model.blocks[1].mlp.fc1.weight, weight
    )


@pytest.mark.parametrize(("script", "stage"), [(convert_clip, "embed"), (convert_whisper, "transcribe")])
def test_editing_the_quantiser_converts_again_and_reruns_the_stage(script, stage, tmp_path, monkeypatch):
    monkeypatch.setenv("GIFT_CACHE", str(tmp_path))
    monkeypatch.setattr(onnx_graphs, "call_apart", lambda *_: None)
    monkeypatch.setattr(onnx_graphs, "code_fingerprint", code_fingerprint.code_fingerprint.__wrapped__)
    before, read = onnx_graphs.converted(script, "net", "net@1"), code_fingerprint._read
    assert onnx_graphs.converted(script, "net", "net@1") == before != onnx_graphs.converted(script, "net", "net@2")
    monkeypatch.setattr(code_fingerprint, "_read", lambda name: ("", []) if name == scaling.__name__ else read(name))
    assert onnx_graphs.converted(script, "net", "net@1") != before
    assert scaling.__name__ in code_fingerprint.modules_behind(f"gift.transforms.{stage}.stage")


def test_8_bit_layers_agree_with_float32():
    """One token is far larger than the rest, as in a transformer."""
    model, tokens = torch.nn.Sequential(torch.nn.Linear(256, 64)), torch.randn(8, 256)
    tokens[0] *= 500
    with torch.inference_mode():
        expected = model(tokens)
        errors = (quantize(model)(tokens) - expected).norm(dim=1) / expected.norm(dim=1)
    assert errors.min() > 0 and errors.max() < 0.03


def test_8_bit_layers_agree_with_float32_on_the_engine_of_arm_machines(monkeypatch):
    monkeypatch.setattr(torch.backends.quantized, "engine", "qnnpack")
    test_8_bit_layers_agree_with_float32()
    assert torch.backends.quantized.engine == "qnnpack"


@models
def test_a_language_model_answers_on_the_engine_of_arm_machines(monkeypatch):
    monkeypatch.setattr(torch.backends.quantized, "engine", "qnnpack")
    model = LanguageModel("HuggingFaceTB/SmolVLM2-256M-Video-Instruct")
    (reply,) = model.reply([("What is the capital of France?", "The capital of France is")], [], 4, stop=".,")
    assert reply[0] == "Paris"


def test_8_bit_layers_run_where_torch_has_chosen_no_engine(monkeypatch):
    """As on Apple silicon. Other builds refuse to be set to none, so torch is only made to say so."""
    monkeypatch.setattr(torch.backends.quantized, "engine", "qnnpack")  # Restores this machine's own afterwards.
    chosen = []
    monkeypatch.setattr(torch._C, "_get_qengine", lambda: 0)
    monkeypatch.setattr(torch._C, "_set_qengine", chosen.append)
    test_8_bit_layers_agree_with_float32()
    assert list(map(_get_qengine_str, chosen)) == ["qnnpack"]


@models
def test_a_reply_is_as_confident_however_it_ends():
    """Stands in for the rounding that decides between tied endings, by favouring each in turn."""
    model = LanguageModel("HuggingFaceTB/SmolVLM2-256M-Video-Instruct")
    tokens = model._tokenizer.encode
    steps_by_ending = {ending: tokens(f" a green curtain{ending}") for ending in (".", ",", " with a white border.")}
    tied = [tokens(ending)[0] for ending in steps_by_ending]
    replies = []
    for wanted in steps_by_ending.values():
        steps = iter(enumerate(wanted))

        def scripted(_, __, logits, steps=steps):
            at, token = next(steps)
            logits = torch.full_like(logits, -50)
            logits[..., tied if at == 3 else [token]] = 0
            logits[..., token] += 0.01
            return logits

        with model._model.lm_head.register_forward_hook(scripted):
            replies += model.reply([("Describe.", "It shows")], [], 16, stop=".,", stop_phrases=["with"])
    assert replies == [("a green curtain", pytest.approx(1, abs=1e-3))] * 3


@models
def test_embeddings_stay_true_to_the_source(tmp_path):
    """Through the stored JPEG and 8 bits, against float32 on the source's own pixels."""
    video, settings = demo_corpus() / "single_face.mp4", Settings().embed
    (clip,) = clips_of(video, tmp_path, Embed(settings), **{"decode.frames": 4})
    times = clip.timeline.frame_times
    frames = [Image.open(ffmpeg(f"-i {video} -ss {t - 0.005} -frames:v 1", tmp_path / f"{t}.png")) for t in times]
    assert (ImageTower(settings.model, exact=True)(frames) * clip.embeddings).sum(1).mean() > 0.99


@models
def test_both_whisper_engines_agree_with_transformers(tmp_path, monkeypatch):
    name, sound = (
        "openai/whisper-base",
        ffmpeg(f"-i {demo_corpus()}/obama_speech.mp4 -ac 1 -ar 16000", tmp_path / "a.wav"),
    )
    samples, processor = soundfile.read(sound, dtype="float32")[0], load_preprocessor("AutoProcessor", name)
    reference = load_pretrained("WhisperForConditionalGeneration", name)
    mel = processor(samples, sampling_rate=16_000, return_tensors="pt").input_features.to(
        reference.device, reference.dtype
    )
    expected = processor.decode(
        reference.generate(mel, language="en", num_beams=1)[0], skip_special_tokens=True
    ).split()
    eight_bits = Whisper(name)
    monkeypatch.setattr(whisper_engine, "device", lambda: "a GPU's engine, wherever the weights are")
    heard = []
    for whisper in (Whisper(name), eight_bits):
        encoded = whisper.encode([samples[:24_000], samples])  # The first ends sooner, and the second takes its row.
        assert whisper.spoken_languages(encoded)[1][0] == "en"
        heard.append(whisper.transcribe(encoded, ["en", "en"])[1].words)
    assert [word.text for word in heard[0]] == expected and len(expected) > 8
    assert [word.text.strip(".,") for word in heard[1][:8]] == [word.strip(".,") for word in expected[:8]]
    assert [word.end for word in heard[1][:8]] == pytest.approx([word.end for word in heard[0][:8]], abs=0.15)


@models
def test_a_sound_gives_the_very_same_words_whatever_it_is_batched_with(tmp_path):
    texts = ["Good morning.", "The committee will meet again on Thursday, in the usual room.", "Please sit down."]
    paths = [speech(tmp_path / f"{at}.wav", text) for at, text in enumerate(texts)]
    sounds, whisper = [decode_audio(str(path)) for path in paths], Whisper("openai/whisper-small")
    together = whisper.transcribe(whisper.encode(sounds), ["en"] * 3)
    assert together == [whisper.transcribe(whisper.encode([sound]), ["en"])[0] for sound in sounds]
    assert [plain_words(" ".join(word.text for word in own.words)) for own in together] == list(map(plain_words, texts))


@models
def test_the_8_bit_encoders_agree_with_float32(monkeypatch):
    name, texts = Settings().score.text_model, ["I hate this.", "What a wonderful day it has been, my dear friend!"]
    assert (SentenceEncoder(name)(texts) * SentenceEncoder(name, exact=True)(texts)).sum(1).min() > 0.99
    name, picture = (
        Settings().people.appearance_model,
        cv2.VideoCapture(str(demo_corpus() / "single_face.mp4")).read()[1],
    )
    rounded = appearance_encoder.AppearanceEncoder(name)([picture])[0]
    monkeypatch.setattr(appearance_encoder, "device", lambda: "a GPU's engine, wherever the weights are")
    assert cosine(rounded[0], appearance_encoder.AppearanceEncoder(name)([picture])[0][0]) < 0.03


def test_a_conversion_that_fails_is_named_with_its_cause(tmp_path, monkeypatch):
    monkeypatch.setenv("GIFT_CACHE", str(tmp_path))
    with pytest.raises(SetupError, match="Could not convert /no/such to 8 bits: There is no model at /no/such"):
        onnx_graphs.converted(convert_encoder, "/no/such", "1", None)


def test_a_word_with_a_sign_inside_stays_whole():
    texts = [" Hey", ",", " y", "'all", " see", " a", ".com", " for", " 1", ",000", ".", " Get", " 'em", ""]
    tokenizer = types.SimpleNamespace(eot=0, split_to_word_tokens=lambda _: (texts, [[0]] * len(texts)))
    words = _timed_words(tokenizer, [], np.arange(len(texts), dtype=float), np.ones(len(texts)))
    assert [word.text for word in words] == ["Hey,", "y'all", "see", "a.com", "for", "1,000.", "Get", "'em"]
    assert (words[1].start, words[1].end) == (2, 4)


def test_a_model_that_is_not_whisper_is_named(tmp_path):
    with pytest.raises(SetupError, match="not a Whisper model"):
        Whisper(str(tmp_path))


@pytest.mark.parametrize(("name", "is_quick"), [("ViT-B-32:openai", True), ("ViT-B-32:laion2b_s34b_b79k", False)])
def test_open_clip_weights_get_the_activation_that_they_were_trained_with(monkeypatch, name, is_quick):
    import open_clip
    import torch

    from gift.transforms.networks.open_clip_loader import load_model

    asked = {}
    monkeypatch.setattr(open_clip, "create_model", lambda *_, **options: asked.update(options) or torch.nn.Identity())
    load_model(name)
    assert asked["force_quick_gelu"] is is_quick
