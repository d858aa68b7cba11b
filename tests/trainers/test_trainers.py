import json
import math
import shutil

import av
import pytest
import soundfile
from msgspec.structs import replace
from PIL import Image

from gift import build
from gift.exports import writing
from gift.runtime.user_cache import cache_root
from tests.making import ffmpeg, gift_json
from tests.trainers import trainers

pytestmark = pytest.mark.trainers
SCENES, OTHER_SCENE = ["table-of-three", "office-reverse-shots"], "stage-duo"
MIXED_ROWS = 30_000


@pytest.fixture(scope="module")
def conversation(media):
    """In gift's cache, where a second run finds its work."""
    videos, out = cache_root() / "tests/videos", cache_root() / "tests/conversation"
    videos.mkdir(parents=True, exist_ok=True)
    for scene in SCENES:
        shutil.copy2(media / "talk" / f"{scene}.mp4", videos)
    shares = {"ingest.validation_share": 0, "ingest.test_share": 0}
    build(videos, out, settings=shares, progress=False)
    return out


def swap(path, other):
    """The same size and length from another scene, so that a row's tokens stay and only its content differs."""
    if path.suffix == ".jpg":
        ffmpeg("-frames:v 1 -s {}x{}".format(*Image.open(path).size), path, "-i", other)
    elif path.suffix == ".wav":
        samples = f"aresample=16000,apad,atrim=end_sample={soundfile.info(path).frames}"
        ffmpeg(f"-ac 1 -af {samples}", path, "-i", other)
    else:
        with av.open(path) as video:
            own = video.streams.video[0]
            shape = f"-an -r {own.average_rate} -s {own.width}x{own.height} -frames:v {own.frames} -preset ultrafast"
        ffmpeg(shape, path, "-stream_loop", "-1", "-i", other)


def losses(name, format, options, swapped, conversation, media, folder):
    """Of two steps: with the export's own media, with them again, and with another scene's."""
    done = gift_json("export", conversation, "--format", format, "--to", folder / "my export", "--limit", 4, *options)
    kind = "omni" if swapped == "wav" else "vl"

    def trained(run):
        return [step["loss"] for step in trainers.two_steps(name, done["command"], kind, folder / run)]

    own, again = trained("own"), trained("again")
    for path in folder.glob(f"my export/media/*.{swapped}"):
        swap(path, media / "talk" / f"{OTHER_SCENE}.mp4")
    other = trained("other")
    print(f"{trainers.PACKAGES[name][0]}, {format}: {own} with its own {swapped}, and {other} with another's")
    return own, again, other


@pytest.mark.parametrize(
    ("name", "format", "options", "swapped"),
    [
        ("trl", "trl", "--modality video", "jpg"),
        ("trl", "trl-dpo", "--modality video", "jpg"),
        ("llama-factory", "llama-factory", "--modality video --response reasoning", "mp4"),
        ("ms-swift", "ms-swift", "--modality video --response answer", "mp4"),
        ("llama-factory", "llama-factory", "--inputs video,audio --modality audio --kind joint", "wav"),
        ("ms-swift", "ms-swift", "--inputs video,audio --modality audio --kind joint", "wav"),
    ],
)
def test_the_media_reach_the_model(name, format, options, swapped, conversation, media, tmp_path):
    own, again, other = losses(name, format, options.split(), swapped, conversation, media, tmp_path)
    assert len(own) == 2 and all(map(math.isfinite, own + other))
    assert again == pytest.approx(own, abs=1e-5) and other != pytest.approx(own, abs=1e-3)


class Repeated(writing.ReviewedDataset):
    """Its records over and over. Those of an image, of sound and of words alone are few, and come last."""

    def _candidates(self, shards):
        record = next(super()._candidates(self.shards("joint")))
        inputs = [["video", "text"]] * (MIXED_ROWS - 40)
        inputs += [["image"], ["audio"], ["text"], ["video", "audio"]] * 10
        return (replace(record, id=f"r{at}", modalities=own) for at, own in enumerate(inputs))

    def count(self, table=None, split=None):
        return MIXED_ROWS


@pytest.mark.parametrize("name", trainers.PACKAGES)
def test_the_trainers_loader_reads_30_000_mixed_rows(name, conversation, tmp_path, monkeypatch):
    monkeypatch.setattr(writing, "ReviewedDataset", Repeated)
    inputs = "video,image" if name == "trl" else "video,image,audio"
    gift_json("export", conversation, "--format", name, "--to", tmp_path / "out", "--inputs", inputs)
    assert (tmp_path / "out/train.jsonl").stat().st_size > 10 << 20
    said = trainers.run(name, ["python", trainers.HERE / "count_rows.py", name, tmp_path / "out/train.yaml"], tmp_path)
    expected = {"rows": MIXED_ROWS, "videos": MIXED_ROWS - 30, "images": 10, "audios": 20}
    if name == "trl":
        expected = {"rows": MIXED_ROWS - 20, "images": MIXED_ROWS - 30}
    assert json.loads(said.splitlines()[-1]) == expected
