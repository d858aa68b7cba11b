"""The corpus-wide choices: near copies, twins, label caps and composites."""

from collections import Counter, defaultdict

from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from gift import Dataset
from gift.pipelines.plan import work_store
from gift.pipelines.settings import Settings
from gift.settings import resolve
from gift.transforms.select.choosing import Candidate, cap_labels
from tests.synthetic.datasets import finished, perceived_clip, shard_and_publish


def test_every_option_of_a_twin_group_is_right_once(synthetic):
    groups = defaultdict(list)
    for record in Dataset(synthetic).records("joint"):
        if record.options:
            groups[record.twin_group].append(record)
    assert len(groups) > 5
    for twins in groups.values():
        assert len({(twin.instruction, twin.split, tuple(twin.options)) for twin in twins}) == 1
        assert sorted(twin.answer_index for twin in twins) == list(range(len(twins[0].options)))
        assert all(twin.options[twin.answer_index] == twin.answer for twin in twins)


def test_a_described_clip_is_hidden_among_two_others(synthetic):
    records = [record for record in Dataset(synthetic).records("sampler") if record.composite]
    for record in records:
        assert len(record.composite) == 32 and len({part.clip_id for part in record.composite}) == 3
        assert {record.composite[at].clip_id for at in record.target_frames} == {record.clip_id}
    assert len({record.target_frames[0] for record in records}) > 1


@given(st.lists(st.sampled_from("aaaabbcde"), min_size=1, max_size=60), st.sampled_from([0.25, 0.4, 0.5]))
def test_the_label_cap_holds(labels, share):
    candidates = [Candidate(str(at), "c", "s", label, None, 0) for at, label in enumerate(labels)]
    dropped = {choice.record_id for _, choice in cap_labels(candidates, share)}
    kept = Counter(c.label for c in candidates if c.record_id not in dropped)
    assert set(kept) == set(labels) and max(kept.values()) <= max(share, 1 / len(kept)) * kept.total() + 1e-9


def test_a_near_copy_in_another_split_is_dropped(tmp_path):
    store = work_store(str(tmp_path))
    original = replace(perceived_clip(1, store), split="test")
    copy = replace(original, source_id="f" * 20, clip_id=f"{'f' * 20}-0-8", split="train")
    refs = [finished(replace(ref, annotations=[]), store) for ref in (original, copy, perceived_clip(2, store))]
    shard_and_publish(lambda: refs, str(tmp_path), Settings())
    assert {record.clip_id for record in Dataset(tmp_path).rejected() if record.reason == "split_leak"} == {
        copy.clip_id
    }
    assert copy.clip_id not in {record.clip_id for record in Dataset(tmp_path).records()}


def test_the_dataset_is_the_same_in_any_order_and_shards_follow_their_size(tmp_path):
    store, settings = (
        work_store(str(tmp_path)),
        resolve(Settings(), None, {"shard.megabytes": 0.3, "select.max_label_share": 0.3}),
    )
    refs, checksums = [finished(perceived_clip(number, store), store) for number in range(14)], []
    for order in (refs, refs[::-1]):
        shard_and_publish(lambda order=order: order, str(tmp_path), settings)
        checksums.append(Dataset(tmp_path).manifest.checksum)
        (tmp_path / Dataset(tmp_path).manifest.files[0].path).write_bytes(b"damaged")
    assert checksums[0] == checksums[1] and len(Dataset(tmp_path).shards("clips", "train")) > 1
    assert "label_cap" in Dataset(tmp_path).manifest.counts["rejected"]
