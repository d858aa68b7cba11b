import shutil
import subprocess
import sys

import pytest
import torch
import transformers
from msgspec.structs import replace
from PIL import Image

from gift import Dataset, GiftError, ask, build, evaluate, train
from gift.model import checkpoint
from gift.model.decoding import choose_option, generate_answer
from gift.model.example import Example, Pictures
from gift.model.preflight import memory_needed
from gift.model.sampler import Hint
from gift.model.settings import PRESETS, TRAINING_STAGES
from gift.model.topk import perturbed_top_k
from gift.model.trained import load_vegas
from gift.model.vegas import Vegas
from gift.pipelines.settings import Settings
from gift.runtime.pretrained import load_config, load_frozen, load_preprocessor
from gift.settings import resolve
from tests.making import GIFT, pattern
from tests.servers import free_ports, wait_until
from tests.synthetic.datasets import synthetic_dataset

TINY = PRESETS["tiny"]
USERS_FILES = ("notes.txt", ".lock", "cache/mine.sqlite", "tensorboard/joint/mine.txt")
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


@pytest.fixture(scope="module")
def shallow(tmp_path_factory):
    """The tiny preset's real backbone, cut to its first layers so that whole runs are quick."""
    folder, config = tmp_path_factory.mktemp("backbone"), load_config(TINY.model.backbone)
    config.text_config.num_hidden_layers, config.vision_config.num_hidden_layers = 2, 1
    load_frozen("AutoModelForImageTextToText", TINY.model.backbone, config=config).save_pretrained(folder)
    load_preprocessor("AutoTokenizer", TINY.model.backbone).save_pretrained(folder)
    sizes = {"backbone": str(folder), "image_size": 64, "response_tokens": 12, "audio_encoder": "openai/whisper-tiny"}
    epochs = {"sampler.epochs": 1, "traits.epochs": 0.6, "joint.epochs": 0.2}
    return {f"model.{key}": value for key, value in sizes.items()} | epochs | {"checkpoint_steps": 2}


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    return synthetic_dataset(tmp_path_factory.mktemp("data"), 5)


@pytest.fixture(scope="module")
def run(shallow, data, tmp_path_factory):
    folder = tmp_path_factory.mktemp("run")
    for name in USERS_FILES:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text("mine")
    train(data, folder, settings=shallow)
    return folder


@models
def test_a_users_files_in_the_folder_are_left_alone(run):
    assert [(run / name).read_text() for name in USERS_FILES] == ["mine"] * len(USERS_FILES)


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
    answer, prompt = generate_answer(model, asked)
    assert prompt.frames == [0, 2, 3, 5, 6, 8, 9, 11]
    side = {"longest_edge": TINY.model.image_size}
    processor = load_preprocessor(
        "AutoProcessor", TINY.model.backbone, image_seq_len=4, do_image_splitting=False, max_image_size=side
    )
    content = [*[{"type": "image"}] * 8, {"type": "text", "text": asked.instruction}]
    text = processor.apply_chat_template([{"role": "user", "content": content}], add_generation_prompt=True)
    inputs = processor(text=text, images=[images[at] for at in prompt.frames], return_tensors="pt")
    plain = load_frozen("AutoModelForImageTextToText", TINY.model.backbone, dtype=torch.float32)
    tokens = plain.generate(**inputs, max_new_tokens=10, do_sample=False)[0, inputs.input_ids.shape[1] :]
    assert answer and answer == processor.decode(tokens, skip_special_tokens=True).strip()
    assert not model.projector.audio(torch.randn(4, 512)).any()


@models
def test_each_stage_changes_only_its_own_parameters(shallow):
    model = Vegas(resolve(TINY, None, shallow).model)
    batch = [example(model, 10, "Blue.", audio=torch.randn(4, 384))[0]]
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
    settings = resolve(TINY, None, shallow)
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


def flags(settings):
    return [word for key, value in settings.items() for word in ("--set", f"{key}={value}")]


@models
def test_a_killed_run_resumes_to_the_same_weights(shallow, data, run, tmp_path):
    shutil.copytree(run / "cache", tmp_path / "cache")
    with subprocess.Popen(
        [*GIFT, "train", data, "--to", tmp_path, *flags(shallow)], stderr=subprocess.DEVNULL
    ) as process:
        wait_until(lambda: (tmp_path / checkpoint.FILE).exists() and checkpoint.read_state(tmp_path).step)
        process.kill()
    assert checkpoint.read_state(tmp_path).finished != list(TRAINING_STAGES)
    train(data, tmp_path, settings=shallow)
    resumed, whole = (checkpoint.read_section(folder, "model") for folder in (tmp_path, run))
    assert all(torch.equal(resumed[name], whole[name]) for name in whole)
    assert checkpoint.read_state(run).dataset_checksum == Dataset(data).manifest.checksum
    assert (run / "losses.png").exists() and len(list(run.glob("tensorboard/*/events*"))) == 3


@models
def test_two_processes_with_mixed_precision_and_checkpointing(shallow, data, run, tmp_path):
    shutil.copytree(run / "cache", tmp_path / "cache")
    launch = [
        sys.executable,
        "-m",
        "torch.distributed.run",
        "--nproc-per-node=2",
        "--master-addr=127.0.0.1",
        f"--master-port={free_ports(1)[0]}",
    ]
    settings = shallow | {
        "precision": "bf16",
        "gradient_checkpointing": True,
        "batch_size": 1,
        "sampler.epochs": 0.1,
        "traits.epochs": 0.1,
        "joint.epochs": 0.05,
    }
    done = subprocess.run(
        [*launch, "-m", "gift", "train", data, "--to", tmp_path, *flags(settings)],
        capture_output=True,
        text=True,
        timeout=400,
    )
    assert done.returncode == 0, done.stderr[-3000:]
    assert (checkpoint.read_state(tmp_path).processes, checkpoint.read_state(tmp_path).finished) == (
        2,
        list(TRAINING_STAGES),
    )
    assert any(tensor.any() for name, tensor in checkpoint.read_section(tmp_path, "model").items() if "lora_B" in name)


@models
def test_clear_errors_before_the_first_step(shallow, data, run, tmp_path):
    faults = {
        "embedded with": {"model.sampler.encoder": "openai/clip-vit-base-patch32"},
        "GB free": {"batch_size": 10**6},
    }
    for message, settings in faults.items():
        with pytest.raises(GiftError, match=message):
            train(data, tmp_path / "run", settings=shallow | settings)
    with pytest.raises(GiftError, match="other settings"):
        train(data, run, settings=shallow | {"seed": 1})
    empty = synthetic_dataset(tmp_path / "empty", 1, resolve(Settings(), None, {"questions.made": False}))
    with pytest.raises(GiftError, match="no records to train on"):
        train(empty, tmp_path / "run", settings=shallow)


@models
def test_eval_ask_and_scoring_with_a_trained_sampler(data, run, tmp_path):
    result = evaluate(run, data, split="train", choices=4, open_answers=2)
    assert (
        set(result.scores) >= {"multiple choice", "similarity", "entailment", "word overlap"}
        and (run / "evaluation.png").exists()
    )
    assert len(result.scores["multiple choice"]) == 7 and all(
        e.low <= e.value <= e.high for e in result.scores["multiple choice"].values()
    )
    video = pattern(tmp_path / "bars.mp4", 0.5)
    answer = ask(run, video, "What costs $5 or $6?", picture=tmp_path / "why.png")
    assert (
        len(answer.selected) == 8
        and len(answer.relevance) == len(answer.frame_times)
        and Image.open(answer.picture).width > 1000
    )
    (tmp_path / "q.csv").write_text("video,question,answer\nbars,What is shown?,Colour bars.\n")
    settings = {f"perceive.{name}.enabled": False for name in ("faces", "voice", "words", "sounds", "scene")}
    build(
        video,
        tmp_path / "out",
        questions=tmp_path / "q.csv",
        settings=settings | {"score.sampler": str(run)},
        progress=False,
    )
    scored = Dataset(tmp_path / "out")
    assert (
        scored.manifest.models["sampler"].startswith("vegas-sampler@")
        and len(next(scored.records()).relevance.selected) == 8
    )


@models
@pytest.mark.parametrize("preset", ["base", "paper"])
def test_gpu_presets_take_a_step_at_reduced_depth(preset, tmp_path):
    settings = PRESETS[preset]
    if (
        preset == "paper"
    ):  # transformers' defaults are Video-LLaVA-7B's sizes. Its weights and tokenizer are not fetched.
        config = transformers.VideoLlavaConfig()
        assert (config.text_config.hidden_size, config.vision_config.hidden_size, config.vision_config.patch_size) == (
            4096,
            1024,
            14,
        )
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
