"""The model itself: its sampler, its prompt and its decoding."""

import shutil

import pytest
import torch
import transformers
from msgspec.structs import replace
from PIL import Image

from gift.model import checkpoint
from gift.model.decoding import before_repeated_sentence, choose_option, generate_answer, repeated_tail
from gift.model.example import Example, Pictures, Sound
from gift.model.preflight import memory_needed
from gift.model.sampler import Hint, Sampler
from gift.model.settings import PRESETS, SamplerSizes
from gift.model.topk import perturbed_top_k
from gift.model.trained import load_vegas
from gift.model.vegas import Vegas
from gift.runtime.pretrained import load_config, load_frozen, load_preprocessor
from gift.schemas.types import Word
from gift.settings import resolve

TINY = PRESETS["tiny"]
models = pytest.mark.models


def test_perturbed_top_k_has_the_numerical_gradient():
    logits, weights = (
        torch.tensor([0.1, 0.0, 0.15, 0.05, -0.1], requires_grad=True),
        torch.arange(10.0).reshape(2, 5).sin(),
    )

    def loss(values):
        torch.manual_seed(0)
        return (perturbed_top_k(values, 2, 400_000, 0.1) * weights).sum()

    loss(logits).backward()
    numerical = [
        float(loss(logits.detach() + step) - loss(logits.detach() - step)) / 0.02 for step in 0.01 * torch.eye(5)
    ]
    assert logits.grad.tolist() == pytest.approx(numerical, abs=0.08) and logits.grad.abs().max() > 0.5


def test_without_noise_it_keeps_the_top_k_in_time_order():
    assert perturbed_top_k(torch.tensor([5.0, 0, 1, 9]), 2, 10, 1e-6).tolist() == [[1, 0, 0, 0], [0, 0, 0, 1]]


def sampler_accuracy(target_of, **options):
    """Trains on where a marked frame lies among random ones, and tests on new ones."""
    torch.manual_seed(0)
    sampler = Sampler(SamplerSizes(width=32, layers=1, feed_forward=32, dropout=0), 8, 4, **options)
    hint, optimizer = Hint(torch.zeros(1, 4), torch.zeros(8)), torch.optim.Adam(sampler.parameters(), 0.01)
    right = []
    for _ in range(400):
        frames, marked = 0.2 * torch.randn(12, 8), (1 + torch.randperm(11)[:2]).sort().values
        frames[marked, 0] = 2
        logits, target = sampler(frames, hint), target_of(marked)
        right.append(int(logits.argmax()) in target)
        (logits.logsumexp(0) - logits[target].logsumexp(0)).backward()
        optimizer.step()
        optimizer.zero_grad()
    return sum(right[-100:]) / 100


@pytest.mark.parametrize(
    "target_of", [lambda marked: marked[:1] - 1, lambda marked: marked[:1]], ids=["before", "first"]
)
def test_the_sampler_can_learn_order(target_of):
    assert sampler_accuracy(target_of) > 0.7 > 0.65 > sampler_accuracy(target_of, knows_order=False)


def test_the_sampler_chooses_alike_in_mixed_precision():
    sampler, frames = Sampler(SamplerSizes(layers=1), 64, 4).eval(), torch.randn(32, 64) / 8
    hint = Hint(torch.randn(3, 4), torch.randn(64) / 8)
    torch.nn.init.constant_(sampler.match_gate, 0.01)
    with torch.autocast("cpu", torch.bfloat16):
        mixed = sampler(frames, hint)
    assert torch.equal(mixed, sampler(frames, hint))


@pytest.mark.parametrize(
    ("text", "kept"),
    [
        ("She nods. He says “No. No. No.” She laughs at 1.5 s. ", None),
        ("She nods. He smiles. She nods. He", "She nods. He smiles."),
        ("From 1.0 s to 2.5 s, he smiles. From 2.5 s to 4.0 s, he smiles. ", "From 1.0 s to 2.5 s, he smiles."),
        ("She nods. She nods", None),
    ],
)
def test_an_answer_ends_before_a_sentence_comes_again(text, kept):
    assert before_repeated_sentence(text) == kept


def test_a_loop_within_a_sentence_is_cut_to_one_round():
    phrase = list(range(10, 18))
    assert [repeated_tail(own) for own in ([1, 2, 2, 2], [1] + [2, 3] * 4, [1] + phrase * 2, phrase)] == [0, 6, 8, 0]


def example(model, colour, response="", count=12, **fields):
    images = [Image.new("RGB", (64, 64), (colour, 20 * at, 90)) for at in range(count)]
    patches, draw = model.backbone.encode_images(images, is_video=True), torch.Generator().manual_seed(colour)
    pictures = Pictures(None, torch.randn(count, 768, generator=draw) / 28, lambda at: patches[list(at)], True)
    hint = Hint(torch.randn(5, 768, generator=draw), torch.randn(768, generator=draw) / 28)
    return Example("What colour is this?", response, pictures, hint, **fields), images


@models
def test_step_0_answers_as_the_backbone_does():
    model = Vegas(replace(TINY.model, response_tokens=10))
    asked, images = example(model, 250)
    answer, chosen, _ = generate_answer(model, asked)
    assert chosen.frames == [0, 2, 3, 5, 6, 8, 9, 11]
    side = {"longest_edge": TINY.model.image_size}
    processor = load_preprocessor(
        "AutoProcessor", TINY.model.backbone, image_seq_len=4, do_image_splitting=False, max_image_size=side
    )
    content = [*[{"type": "image"}] * 8, {"type": "text", "text": asked.instruction}]
    text = processor.apply_chat_template([{"role": "user", "content": content}], add_generation_prompt=True)
    inputs = processor(text=text, images=[images[at] for at in chosen.frames], return_tensors="pt")
    plain = load_frozen("AutoModelForImageTextToText", TINY.model.backbone, dtype=torch.float32)
    tokens = plain.generate(**inputs, max_new_tokens=10, do_sample=False)[0, inputs.input_ids.shape[1] :]
    assert answer and answer == processor.decode(tokens, skip_special_tokens=True).strip()
    assert not model.projector.audio(torch.randn(4, 512)).any()


@models
def test_each_stage_changes_only_its_own_parameters(shallow):
    model = Vegas(resolve(TINY, None, shallow).model)
    batch = [example(model, 10, "Blue.", sound=Sound(0, torch.randn(100, 384)))[0]]
    for stage, parts in {
        "sampler": {"sampler", "temporal"},
        "traits": {"projector"},
        "joint": {"projector", "lora"},
    }.items():
        before = {name: parameter.clone() for name, parameter in model.named_parameters()}
        model.enter_stage(stage)
        model(batch)[0].mean().backward()  # The answer's loss alone.
        torch.optim.SGD(model.parameters(), 0.01).step()
        model.zero_grad()
        changed = [name for name, parameter in model.named_parameters() if not torch.equal(parameter, before[name])]
        assert {"lora" if "lora_" in name else name.split(".")[0] for name in changed} == parts


@models
def test_the_prompt_holds_the_moment_asked_about_with_its_times(shallow):
    model = Vegas(resolve(TINY, None, shallow | {"model.subtitle_tokens": 40, "model.audio_tokens": 12}).model)
    words = [Word(at, at + 1, f"Line{at}.", person="person 1") for at in range(60, 120, 2)]
    asked, _ = example(model, 10, count=12, words=words, sound=Sound(60, torch.randn(3000, 384)))
    pictures = asked.pictures._replace(times=[60.0 + 5 * at for at in range(12)])
    asked = asked._replace(instruction="How do they sound between 109.5 s and 111.0 s?", pictures=pictures)
    tokens = model.llm.get_input_embeddings().weight
    for own in (asked, asked._replace(pictures=pictures._replace(is_composite=True))):
        text = model.backbone.tokenizer.decode(torch.cdist(model.prompt(own).embeddings, tokens).argmin(1))
        assert "60.0 s<fake_token_around_image>" in text and "Audio: 96.0 s _ _ _ _ _ _ 108.0 s _" in text
        assert "[110.0 s] Speaker 1: Line110." in text and "Line60" not in text
    assert 10 in model.select(asked).frames and 10 not in model.select(asked._replace(instruction="How?")).frames


@models
def test_padding_has_no_effect_and_text_yields_no_control_token(shallow):
    model = Vegas(resolve(TINY, None, shallow).model)
    short, long = Example("Hi?", "Yes."), example(model, 10, "A much longer answer than the other one.")[0]
    assert model([short, long])[0].tolist() == pytest.approx(
        [model([one])[0].item() for one in (short, long)], abs=1e-4
    )
    assert model.backbone.template_tokens("<end_of_utterance>")[0] not in model.backbone.text_tokens(
        "a <end_of_utterance>"
    )


@models
def test_a_few_records_are_overfitted_and_survive_saving(shallow, tmp_path):
    settings = resolve(TINY, None, shallow | {"model.response_tokens": 12})
    model, answers = Vegas(settings.model), {0: "Quite blue.", 130: "Rather purple.", 255: "Very red."}
    batch, optimizer = (
        [example(model, *pair, count=2)[0] for pair in answers.items()],
        torch.optim.Adam(model.enter_stage("joint"), 2e-3),
    )
    for _ in range(80):
        model(batch)[0].mean().backward()
        optimizer.step()
        optimizer.zero_grad()
    state = checkpoint.RunState(settings=settings, dataset_checksum="", frame_encoder="")
    checkpoint.save_checkpoint(tmp_path, state, {"model": model.trained_state()})
    for one in (model.eval(), load_vegas(tmp_path)):
        assert [generate_answer(one, asked)[0] for asked in batch] == list(answers.values())
        assert [choose_option(one, asked, list(answers.values())) for asked in batch] == [0, 1, 2]


@models
@pytest.mark.parametrize("preset", ["base", "paper"])
def test_gpu_presets_take_a_step_at_reduced_depth(preset, tmp_path):
    settings = PRESETS[preset]
    if preset == "paper":  # transformers' defaults are Video-LLaVA-7B's sizes. Its language model is narrowed.
        config = transformers.VideoLlavaConfig()
        config.text_config.update({"hidden_size": 512, "intermediate_size": 512, "num_attention_heads": 4})
        config.text_config.update({"num_key_value_heads": 4})
        config.text_config.vocab_size = len(load_preprocessor("AutoTokenizer", TINY.model.backbone))
    else:
        config = load_config(settings.model.backbone)
        assert memory_needed(settings, 2) < 24 * 2**30
    config.text_config.num_hidden_layers, config.vision_config.num_hidden_layers = 1, 2
    transformers.AutoModelForImageTextToText.from_config(config).save_pretrained(tmp_path)
    load_preprocessor("AutoTokenizer", TINY.model.backbone).save_pretrained(tmp_path)
    model = Vegas(replace(settings.model, backbone=str(tmp_path)))
    batch, optimizer = [example(model, 10, "Blue.", count=1)[0]], torch.optim.SGD(model.enter_stage("joint"), 1e-3)
    assert batch[0].pictures.patches([0]).shape[1] == {"base": 1024, "paper": 257}[preset]
    (before := model(batch)[0]).backward()
    optimizer.step()
    assert model(batch)[0] < before
    shutil.rmtree(tmp_path)
