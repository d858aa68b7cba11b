import json
import pickle

import jinja2
import msgspec
import pyarrow as pa
import pytest

from gift.runtime.hashing import digest
from gift.schemas.cues import Cue
from gift.schemas.labels import Emotion
from gift.schemas.reasons import Reason
from gift.schemas.tasks import Task
from gift.schemas.types import Evidence
from gift.schemas.validation import first_fault


@pytest.mark.parametrize(
    "use",
    [
        digest,
        lambda name: digest({name: [name]}),
        msgspec.msgpack.encode,
        lambda name: json.dumps({name: name}),
        lambda name: f"{name} {name!r} {name:>20} {[name]}",
        hash,
        lambda name: pickle.loads(pickle.dumps(name)),
        lambda name: pa.array([name]).to_pylist(),
        lambda name: jinja2.Template("{{ name }} {{ [name] }}", autoescape=True).render(name=name),
    ],
)
@pytest.mark.parametrize("name", [Cue.KEY_WORD, Emotion.HAPPY, Task.SAID_WHEN, Reason.LABEL_CAP])
def test_a_name_is_its_text_wherever_it_goes(name, use):
    assert use(name) == use(name.value)


@pytest.mark.parametrize(("cue", "label"), [(Cue.EMOTION, Emotion.HAPPY), ("mine", "x")])
def test_stored_evidence_takes_any_cue_and_reads_back_as_plain_text(cue, label):
    item = Evidence(0, 1, id="e", modality="face", cue=cue, label=label, origin="test")
    stored = msgspec.json.decode(msgspec.json.encode(item), type=Evidence)
    assert first_fault("evidence", item) is None
    assert stored == item and type(stored.cue) is type(stored.label) is str
