import pytest

from gift import train
from gift.model.settings import PRESETS
from gift.pipelines.settings import Settings
from gift.runtime.pretrained import load_config, load_frozen, load_preprocessor
from gift.settings import resolve
from tests.synthetic.datasets import synthetic_dataset

USERS_FILES = ("notes.txt", ".lock", "cache/mine.sqlite", "tensorboard/joint/mine.txt")


@pytest.fixture(scope="package")
def shallow(tmp_path_factory):
    """The tiny preset's real backbone, cut to its first layers so that whole runs are quick."""
    name = PRESETS["tiny"].model.backbone
    folder, config = tmp_path_factory.mktemp("backbone"), load_config(name)
    config.text_config.num_hidden_layers, config.vision_config.num_hidden_layers = 1, 1
    load_frozen("AutoModelForImageTextToText", name, config=config).save_pretrained(folder)
    load_preprocessor("AutoTokenizer", name).save_pretrained(folder)
    sizes = {"backbone": str(folder), "image_size": 64, "audio_encoder": "openai/whisper-tiny", "sampler.layers": 1}
    steps = {"max_steps": 14, "accumulation": 1, "checkpoint_steps": 2, "validation_steps": 3, "validation_records": 10}
    return {f"model.{key}": value for key, value in sizes.items()} | steps


@pytest.fixture(scope="package")
def data(tmp_path_factory):
    settings = resolve(Settings(), None, {"ingest.validation_share": 0.3})
    return synthetic_dataset(tmp_path_factory.mktemp("data"), 6, settings)


@pytest.fixture(scope="package")
def run(shallow, data, tmp_path_factory):
    folder = tmp_path_factory.mktemp("run")
    for name in USERS_FILES:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text("mine")
    train(data, folder, settings=shallow)
    return folder
