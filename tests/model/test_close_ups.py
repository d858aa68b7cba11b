"""The face that a question asks about, and the readers that put a face or a voice into words."""

import pytest
import torch
import transformers
from PIL import Image

from gift import Dataset
from gift.model import checkpoint
from gift.model.close_ups import cropped, faces_in_frames, faces_to_show, person_named
from gift.model.encoders import FaceEncoder
from gift.model.example import CloseUp, Example, Sound
from gift.model.features import Features
from gift.model.questions import EVERY_INPUT, record_example
from gift.model.settings import PRESETS
from gift.model.trained import load_vegas
from gift.model.trait_readers import TraitReader
from gift.model.vegas import Vegas
from gift.schemas.types import Span, Track
from gift.settings import resolve

TIMES = [0.0, 1.0, 2.0, 3.0]
SMALL, LARGE = [0.1, 0.1, 0.2, 0.2], [0.5, 0.2, 0.9, 0.8]
FACES = faces_in_frames(
    [Track("ann", TIMES, [SMALL] * 4, [], []), Track("bob", [0.1, 1.0], [LARGE] * 2, [], [])], TIMES
)


@pytest.mark.parametrize(
    ("question", "person"),
    [
        ("How does the person on the left at 2.0 s look?", "bob"),
        ("The person on the left: how do they take the person in red?", "ann"),
        ("Who laughs?", None),
    ],
)
def test_the_first_person_named_is_the_one_asked_about(question, person):
    references = {"the person on the left": "ann", "the person on the left at 2.0 s": "bob", "the person in red": "cy"}
    assert person_named(question, references) == person


@pytest.mark.parametrize(
    ("person", "moment", "shown"),
    [
        ("ann", Span(1.5, 3.0), [(2, "ann"), (3, "ann")]),
        (None, Span(0.0, 3.0), [(0, "bob"), (1, "bob")]),
        (None, Span(2.2, 2.2), [(2, "ann")]),
        ("bob", Span(2.0, 3.0), []),
    ],
)
def test_a_close_up_is_of_that_person_at_that_moment(person, moment, shown):
    assert [(face.frame, face.person) for face in faces_to_show(FACES, TIMES, person, moment)] == shown


def test_a_crop_is_square_and_within_its_frame():
    frame = Image.new("RGB", (200, 100), "red")
    for box, side in (([0.9, 0.0, 1.0, 0.4], 46), ([0.0, 0.0, 1.0, 1.0], 100), ([0.5, 0.5, 0.5, 0.5], 1)):
        assert cropped(frame, box).getcolors() == [(side * side, (255, 0, 0))]


@pytest.mark.parametrize("labels", [["happy", "sad"], ["angry", "happy", "sad"]])
def test_a_reader_gives_the_word_of_a_new_example(labels):
    torch.manual_seed(0)
    words, centres = dict(zip(labels, torch.eye(4), strict=False)), dict(zip(labels, torch.randn(3, 32), strict=False))
    reader, seen = TraitReader(32, 4), labels * 10 + [labels[0]] * 30
    samples = [(50 + centres[label] + 0.5 * torch.randn(32), label) for label in seen] + [(torch.zeros(32), "rare")]
    assert not reader.fit(samples[:1] * 9, words.get) and not reader.is_fitted
    assert set(reader.fit(samples, words.get)) == set(labels)
    for label in labels:
        assert reader(50 + centres[label])[0].tolist() == pytest.approx(words[label].tolist(), abs=0.15)


def test_clip_in_transformers_layout_embeds_faces(tmp_path):
    sizes = {"hidden_size": 16, "intermediate_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2}
    config = transformers.CLIPConfig(text_config=sizes, vision_config=sizes, projection_dim=12)
    transformers.CLIPModel(config).save_pretrained(tmp_path)
    transformers.CLIPImageProcessor().save_pretrained(tmp_path)
    assert FaceEncoder(str(tmp_path), torch.device("cpu"))([Image.new("RGB", (40, 40))]).shape == (1, 12)


@pytest.mark.models
def test_the_prompt_ends_in_the_readers_words_once_they_are_fitted(shallow):
    model = Vegas(resolve(PRESETS["tiny"], None, shallow).model)
    tokens, backbone = model.llm.get_input_embeddings().weight, model.backbone
    patches = backbone.encode_images([Image.new("RGB", (64, 64))], is_video=False)[0]
    states = torch.cat([torch.ones(100, 384), -torch.ones(100, 384)])

    def text(question):
        example = Example(question, sound=Sound(0, states), close_up=CloseUp(torch.ones(768), patches))
        return backbone.tokenizer.decode(torch.cdist(model.prompt(example).embeddings, tokens).argmin(1))

    assert "Close-up:" in text("How?") and "The face" not in text("How?")
    for reader, width in ((model.readers.face, 768), (model.readers.voice, 384)):
        samples = [(torch.ones(width), "happy"), (-torch.ones(width), "sad")] * 3
        reader.fit(samples, lambda label: backbone.embed(backbone.text_tokens(f" {label}"))[0])
    assert "The face looks happy.\nThe voice sounds happy." in text("And between 0.0 s and 2.0 s?")
    assert "The voice sounds sad." in text("And at 3.0 s?")


@pytest.mark.models
def test_a_run_keeps_its_readers_and_shows_no_close_up_to_the_sampler(run, data):
    model, dataset = load_vegas(run), Dataset(data)
    assert model.readers.voice.is_fitted and checkpoint.read_section(run, "model")["readers.voice.words"].any()
    features = Features(run / "cache", model.sizes, model.backbone, model.device)
    features.take_clips(dataset, "train")
    face = next(record for record in dataset.records("traits", "train") if record.task == "face")
    assert record_example(features, face, EVERY_INPUT).close_up
    assert not record_example(features, face, ["audio", "text"]).close_up
    assert not record_example(features, next(dataset.records("sampler", "train")), EVERY_INPUT).close_up
