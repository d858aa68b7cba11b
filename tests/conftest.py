import os
import shutil
import sys

import pytest
from hypothesis import settings

from tests.servers import GCS, S3, in_use
from tests.shared_data import FAULTS, FORMATS, MEDIA
from tests.synthetic.datasets import synthetic_dataset

os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")  # Tests share the cores, as a build's stages do.
settings.register_profile("seeded", derandomize=True, max_examples=150, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Tests that share a costly fixture go to one process: a file's, and all of the model's."""
    for item in items:
        group = "model" if item.path.parent.name == "model" else f"{item.path.parent.name}.{item.path.stem}"
        item.add_marker(pytest.mark.xdist_group(group))


def _shared(folder):
    if not folder.is_dir():
        pytest.skip(f"the real test data is not at {folder}; set GIFT_SHARED")
    return folder


@pytest.fixture(scope="session")
def media():
    return _shared(MEDIA)


@pytest.fixture(scope="session")
def faults():
    return _shared(FAULTS)


@pytest.fixture(scope="session")
def formats():
    return _shared(FORMATS)


@pytest.fixture(scope="session")
def synthetic(tmp_path_factory):
    """A dataset of 40 drawn clips with made-up evidence. Not to be changed."""
    return synthetic_dataset(tmp_path_factory.mktemp("synthetic") / "dataset", 40)


@pytest.fixture
def own_copy(synthetic, tmp_path):
    return shutil.copytree(synthetic, tmp_path / "dataset")


@pytest.fixture(scope="module")
def s3(tmp_path_factory):
    with in_use(S3(tmp_path_factory.mktemp("s3"))) as server:
        yield server


@pytest.fixture(scope="module")
def gcs(tmp_path_factory):
    with in_use(GCS(tmp_path_factory.mktemp("gcs"))) as server:
        yield server


@pytest.fixture(scope="module", params=["s3", "gcs"])
def bucket(request):
    """Each object store in turn."""
    return request.getfixturevalue(request.param)


@pytest.fixture(autouse=True)
def seeded_weights():
    """Tests that build untrained modules get the same ones every time."""
    if torch := sys.modules.get("torch"):
        torch.manual_seed(0)
