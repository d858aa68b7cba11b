import json

import cv2
import numpy as np
import pytest
import torch
from PIL import Image

from gift.demo import demo_corpus
from gift.pipelines.settings import Settings
from gift.runtime import hub
from gift.runtime.errors import SetupError
from gift.schemas.types import Evidence, Share, Span
from gift.transforms.elements import Perceived
from gift.transforms.networks import open_clip_loader
from gift.transforms.networks.clip_towers import ImageTower, TextTower
from gift.transforms.perceive.classifiers import Classifier
from gift.transforms.perceive.expressions import confident_stretches, outside
from gift.transforms.perceive.features import FaceView
from gift.transforms.perceive.merge import merge_evidence
from gift.transforms.perceive.prosody import Prosody, deviations, pitch_hertz
from gift.transforms.perceive.sound_taggers import load_tagger
from gift.transforms.transcribe.stage import Transcribe
from tests.making import clips_of, ffmpeg, pattern, scene_stages

SETTINGS = Settings()
models = pytest.mark.models


@pytest.mark.parametrize("hertz", [85, 220, 400])
def test_pitch(hertz):
    phase = 2 * np.pi * hertz * np.arange(16000) / 16000
    assert np.median(pitch_hertz(np.sin(phase) + 0.8 * np.sin(2 * phase))) == pytest.approx(hertz, rel=0.02)


def test_prosody_is_judged_against_the_speakers_own_norm():
    usual = [Prosody(10, -30, 2.5), Prosody(11, -29, 2.5)]
    assert deviations(Prosody(15, -36, 2.6), usual) == {"pitch": "higher", "loudness": "quieter"}
    assert not deviations(Prosody(15, -36, 2.6), usual[:1])


def test_a_brief_smile_is_kept_and_a_single_odd_reading_is_not():
    readings = np.array([[0.9, 0.05, 0.05], [0.05, 0.9, 0.05], [0.9, 0.05, 0.05], [0.05, 0.05, 0.9], [0.5, 0.3, 0.2]])
    found = confident_stretches([0, 1, 1.5, 2.5, 3], readings, ["neutral", "happy", "angry"], 0.7, 4)
    assert [(span.start, span.end, int(mean.argmax())) for span, mean in found] == [
        (0, 1, 0),
        (1, 1.5, 1),
        (1.5, 2.5, 0),
    ]


@pytest.mark.parametrize(
    ("emotion", "seconds", "smiling", "talker", "kept"),
    [
        ("angry", 1, 0, "person 1", set()),
        ("angry", 1, 0, None, set()),
        ("angry", 1, 0, "person 2", {"angry"}),
        ("angry", 2, 0, "person 1", {"angry"}),
        ("surprised", 4, 0, "person 1", set()),
        ("surprised", 1, 0, "person 2", {"surprised"}),
        ("happy", 2, 0.5, "person 1", set()),
        ("happy", 2, 1, "person 1", {"happy", "smiling"}),
    ],
)
def test_a_talking_faces_expression_must_last_or_smile(emotion, seconds, smiling, talker, kept):
    face = {"modality": "face", "person": "person 1", "origin": "test"}
    evidence = [
        Evidence(0, 5, modality="voice", cue="turn", label="speaking", person=talker, origin="test"),
        Evidence(0, seconds, cue="emotion", label=emotion, **face),
    ]
    if smiling:
        evidence.append(Evidence(0, smiling, cue="smile", label="smiling", **face))
    assert {item.label for item in merge_evidence(evidence, [], Span(0, 5)) if item.modality == "face"} == kept


@pytest.mark.parametrize(("pause", "kept"), [(0.8, []), (2, ["happy"])])
def test_a_breath_between_words_is_part_of_talking(pause, kept):
    who = {"person": "person 1", "origin": "test"}
    turns = [Evidence(at, at + 1, modality="voice", cue="turn", label="speaking", **who) for at in (0, 1 + pause)]
    happy = Evidence(1, 2.4, modality="face", cue="emotion", label="happy", **who)
    assert [item.label for item in merge_evidence([*turns, happy], [], Span(0, 5)) if item.modality == "face"] == kept


@pytest.mark.parametrize(("confidence", "kept"), [(0.65, []), (0.8, ["sad"])])
def test_a_talking_faces_expression_must_be_sure(confidence, kept):
    who = {"person": "person 1", "origin": "test"}
    turn = Evidence(0, 5, modality="voice", cue="turn", label="speaking", **who)
    sad = Evidence(0, 3, modality="face", cue="emotion", label="sad", confidence=confidence, **who)
    assert [item.label for item in merge_evidence([turn, sad], [], Span(0, 5)) if item.modality == "face"] == kept


@models
def test_open_clips_siglip_matches_transformers():
    from transformers import AutoModel, AutoProcessor

    name, texts = SETTINGS.embed.model, ["a smiling face", "Why does the listener frown?"]
    image = Image.fromarray(cv2.VideoCapture(str(demo_corpus() / "single_face.mp4")).read()[1][..., ::-1])
    inputs = AutoProcessor.from_pretrained(hub.locate(name))(
        text=texts, images=[image], padding="max_length", return_tensors="pt"
    )
    with torch.no_grad():
        expected = AutoModel.from_pretrained(hub.locate(name))(**inputs)
    for exact, floor in ((True, 0.9995), (False, 0.98)):
        assert (ImageTower(name, exact=exact)([image]) * expected.image_embeds.numpy()).sum() > floor
        assert (TextTower(name, exact=exact)(texts) * expected.text_embeds.numpy()).sum(1).min() > floor


def test_clip_in_transformers_layout_embeds_as_transformers_does(tmp_path):
    from transformers import CLIPConfig, CLIPModel

    from gift.transforms.networks.open_clip_loader import load_model

    sizes = {"hidden_size": 32, "intermediate_size": 48, "num_hidden_layers": 2, "num_attention_heads": 2}
    theirs = CLIPModel(CLIPConfig(text_config=sizes, vision_config=sizes | {"image_size": 64}, projection_dim=16))
    theirs.eval().save_pretrained(tmp_path)
    pixels, tokens = torch.randn(1, 3, 64, 64), torch.tensor([[49406, 320, 1125, 49407] + [0] * 73])
    with torch.no_grad():
        expected, (image, text, _) = theirs(tokens, pixels), load_model(str(tmp_path))(pixels, tokens)
    assert torch.allclose(image, expected.image_embeds, atol=1e-5)
    assert torch.allclose(text, expected.text_embeds, atol=1e-5)


@models
def test_an_open_clip_folder_works_and_a_name_without_weights_does_not(tmp_path):
    import open_clip
    from safetensors.torch import save_file

    config = {"embed_dim": 16, "vision_cfg": {"image_size": 32, "patch_size": 8, "width": 64, "layers": 1}}
    config["text_cfg"] = {"width": 64, "heads": 2, "layers": 1}
    save_file(open_clip.CLIP(**config).state_dict(), tmp_path / "open_clip_model.safetensors")
    (tmp_path / "open_clip_config.json").write_text(json.dumps({"model_cfg": config}))
    image, name = Image.effect_noise((60, 40), 50), str(tmp_path)
    assert (ImageTower(name)([image]) @ ImageTower(name, exact=True)([image]).T).item() > 0.98
    assert (TextTower(name)(["a cat"]) @ TextTower(name, exact=True)(["a cat"]).T).item() > 0.98
    with pytest.raises(SetupError, match="names no weights"):
        open_clip_loader.revision("ViT-B-32")


@models
def test_speech_in_french(media, tmp_path):
    (french,) = clips_of(media / "sounds/speech-french.mp3", tmp_path, Transcribe(SETTINGS.transcribe))
    assert french.transcript.language == "fr" and french.transcript.words[-1].start > 30


@models
def test_embedded_subtitles_give_the_words(tmp_path):
    (tmp_path / "s.srt").write_text("1\n00:00:00,500 --> 00:00:01,500\nFrom the track.\n")
    path = ffmpeg(f"-i {pattern(tmp_path / 'a.mp4')} -i {tmp_path}/s.srt -c copy -c:s ass", tmp_path / "a.mkv")
    (line,) = clips_of(path, tmp_path, Transcribe(SETTINGS.transcribe))[0].transcript.utterances
    assert (line.text, line.start) == ("From the track.", pytest.approx(0.5, abs=0.05))


@models
def test_several_small_faces_and_none(tmp_path):
    wall = "crop=300:300,scale=70:70,split=3[a][b][c];[a][b][c]hstack=3,pad=640:360:200:100"
    three = ffmpeg(f"-i {demo_corpus()}/single_face.mp4 -t 1 -an -filter_complex {wall}", tmp_path / "three.mp4")
    found = [clips_of(path, tmp_path, *scene_stages())[0] for path in (three, pattern(tmp_path / "bars.mp4"))]
    assert {person.reference for person in found[0].scene.people} == {
        f"the person {p}" for p in ("on the left", "in the middle", "on the right")
    }
    assert not found[1].result("faces", Perceived).evidence and not found[1].scene.people


@models
def test_a_text_specialist_from_the_hub():
    name = "distilbert/distilbert-base-uncased-finetuned-sst-2-english"
    assert Classifier(name, "text", 0.9).read("What a wonderful day.")[0][0].label == "positive"
    with pytest.raises(SetupError, match="threshold"):
        Classifier(name, "text", None)


def test_specialist_loaders_read_their_architectures(tmp_path):
    """Tiny untrained models, each with one class forced, stand in for specialists."""
    import transformers as t

    from gift.transforms.networks.speaker_encoder import SpeakerEncoder

    small = {"hidden_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2, "intermediate_size": 16}
    waves = small | {"conv_dim": [8] * 7, "num_conv_pos_embedding_groups": 2}
    emotions, sound = {"id2label": {0: "neu", 1: "Joy"}}, np.random.default_rng(0).normal(size=16000).astype(np.float32)

    def saved(model, preprocessor):
        if head := getattr(model.classifier, "dense", model.classifier):
            head.bias.data[1] = 20
        for part in (model, preprocessor):
            part.save_pretrained(tmp_path / type(model).__name__)
        return str(tmp_path / type(model).__name__)

    face = saved(t.ViTForImageClassification(t.ViTConfig(**small, **emotions)), t.ViTImageProcessor())
    voice = saved(
        t.Wav2Vec2ForSequenceClassification(t.Wav2Vec2Config(**waves, **emotions)), t.Wav2Vec2FeatureExtractor()
    )
    tags = saved(
        t.ASTForAudioClassification(t.ASTConfig(**small, id2label={0: "Speech", 1: "Giggle"})), t.ASTFeatureExtractor()
    )
    speakers = saved(t.WavLMForXVector(t.WavLMConfig(**waves)), t.Wav2Vec2FeatureExtractor())
    assert Classifier(face, "face", 0.5).read(FaceView(np.zeros((112, 112, 3), np.uint8), None))[0][0] == Share(
        "happy", 1
    )
    assert Classifier(voice, "voice", 0.5).read(sound)[0][0] == Share("happy", 1)
    assert load_tagger(tags).confidences(sound)["laughter"] > 0.99
    assert np.linalg.norm(SpeakerEncoder(speakers)(sound)) == pytest.approx(1)


def test_smiles_are_cut_out_of_a_neutral_stretch():
    assert outside(Span(1, 5), [Span(0, 1.5), Span(2, 3), Span(3.1, 4), Span(7, 8)]) == [Span(1.5, 2), Span(4, 5)]
    assert outside(Span(0, 0.1), []) == [Span(0, 0.1)] and outside(Span(1, 2), [Span(0, 3)]) == []


@models
def test_a_blurred_face_in_profile_is_found(media, tmp_path):
    (clip,) = clips_of(media / "videos/talk-turned-head.mp4", tmp_path, *scene_stages())
    assert [person.reference for person in clip.scene.people if person.in_view] == ["the person on screen"]
