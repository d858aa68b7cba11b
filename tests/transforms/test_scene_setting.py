import json
from types import SimpleNamespace

import numpy as np
import pytest
from PIL import Image, ImageDraw

from gift.pipelines.settings import Settings
from gift.schemas.types import Share
from gift.settings import resolve
from gift.transforms.elements import ClipSpan, Perceived, Timeline
from gift.transforms.embed.stage import Embed
from gift.transforms.networks.clip_towers import ImageTower, TextTower
from gift.transforms.perceive.place_reader import PlaceReader
from gift.transforms.perceive.places import PLACES
from gift.transforms.perceive.registry import perception_stages
from gift.transforms.wording.terms import PERSONAL, labels_in
from tests.making import clips_of, ffmpeg, hearing_stages

EMBED = Settings().embed
VISION_LANGUAGE_MODEL = "HuggingFaceTB/SmolVLM2-500M-Video-Instruct"


def scene_stage(**overrides):
    settings = resolve(Settings(), None, overrides)
    return next(stage for stage in perception_stages(settings.perceive, settings.embed) if stage.name == "scene")


def test_each_shot_is_read_from_its_own_frames_and_neighbours_are_joined():
    readings = {1: Share("a kitchen", 0.9), 2: Share("a kitchen", 0.6), 3: None, 4: Share("a street", 0.7)}

    def read(frames):
        assert len(np.unique(frames)) <= 1
        return readings[frames[0, 0]] if len(frames) else None

    clip = SimpleNamespace(
        ref=ClipSpan(10, 17, clip_id="a", source_id="b", media="video"),
        timeline=Timeline([10, 11, 12, 13, 14, 15, 16.5], [], shots=[12, 13, 14, 15, 15.5, 16]),
        embeddings=np.array([[1], [1], [2], [3], [1], [4], [4]]),
    )
    assert [(item.start, item.end, item.label, item.confidence) for item in scene_stage().perceive(clip, read)] == [
        (10, 13, "a kitchen", 0.6),
        (14, 15, "a kitchen", 0.9),
        (15, 15.5, "a street", 0.7),
        (16, 17, "a street", 0.7),
    ]


def test_no_place_is_named_by_a_word_that_claims_something_else():
    assert not [place for place in PLACES if PERSONAL.search(place) or labels_in(place)]


def test_a_named_model_takes_over_from_the_embeddings():
    assert "embed" in scene_stage().needs
    assert "frames" in scene_stage(**{"perceive.scene.model": VISION_LANGUAGE_MODEL}).needs


@pytest.mark.models
def test_blank_and_abstract_pictures_show_no_place():
    slide = Image.new("RGB", (320, 240), "white")
    ImageDraw.Draw(slide).text((30, 90), "Results for March", fill="black", font_size=30)
    pictures = [
        *(Image.new("RGB", (320, 240), colour) for colour in ("black", "white", "green")),
        Image.fromarray(np.random.default_rng(0).integers(256, size=(240, 320, 3), dtype=np.uint8)),
        Image.radial_gradient("L"),
        slide,
    ]
    read, vectors = PlaceReader(EMBED), ImageTower(EMBED.model)(pictures)
    assert [read(vector[None]) for vector in vectors] == [None] * len(pictures)
    assert PlaceReader(EMBED, threshold=0)(vectors).label in PLACES


@pytest.mark.models
def test_another_embedding_model_reads_with_its_own_text_tower(tmp_path):
    """An untrained model of another width. A frame that lies on one of its prompts is of that prompt's place."""
    import open_clip
    import torch
    from safetensors.torch import save_file

    torch.manual_seed(0)
    config = {"embed_dim": 16, "vision_cfg": {"image_size": 32, "patch_size": 8, "width": 64, "layers": 1}}
    config["text_cfg"] = {"width": 64, "heads": 2, "layers": 1}
    save_file(open_clip.CLIP(**config).state_dict(), tmp_path / "open_clip_model.safetensors")
    (tmp_path / "open_clip_config.json").write_text(json.dumps({"model_cfg": config}))
    read = scene_stage(**{"embed.model": str(tmp_path), "embed.exact": True}).load()
    frame = TextTower(str(tmp_path), exact=True)(["a photo of a person on a beach."])
    assert read(1000 * frame).label == "a beach"  # Untrained, it puts all prompts close together.


@pytest.mark.models
def test_a_stage_is_named_and_the_close_up_after_it_is_not(media, tmp_path):
    inputs = [
        "-ss",
        "9.5",
        "-t",
        "1",
        "-i",
        media / "talk/lecture-2.mp4",
        "-t",
        "1",
        "-i",
        media / "videos/acted-03.mp4",
    ]
    graph = "[0:v]scale=480:270,setsar=1,fps=12[a];[1:v]scale=480:270,setsar=1,fps=12[b];[a][b]concat"
    video = ffmpeg(f"-filter_complex {graph} -an", tmp_path / "two.mp4", *inputs)
    (clip,) = clips_of(video, tmp_path, Embed(EMBED), scene_stage(), **{"decode.frames": 4})
    (setting,) = clip.result("scene", Perceived).evidence
    assert (setting.label, setting.start, setting.end) == ("a stage", 0, pytest.approx(1, abs=0.1))
    assert setting.origin.startswith(EMBED.model)


@pytest.mark.models
def test_a_vision_language_model_describes_the_scene(media, tmp_path):
    stage = scene_stage(**{"perceive.scene.model": VISION_LANGUAGE_MODEL})
    (clip,) = clips_of(media / "videos/acted-03.mp4", tmp_path, *hearing_stages(), stage)
    assert "green" in clip.result("scene", Perceived).evidence[0].label
