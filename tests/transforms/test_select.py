"""The corpus-wide choices: twins, label caps and composites."""

import random
import shutil
import subprocess
import sys
from collections import Counter, defaultdict

import apache_beam as beam
import pytest
from apache_beam.runners.portability.fn_api_runner import FnApiRunner
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from gift import Dataset
from gift.pipelines.plan import work_store
from gift.pipelines.settings import Settings
from gift.settings import resolve
from gift.transforms.engine.shuffle import Shuffler
from gift.transforms.select import topics
from gift.transforms.select.choosing import Candidate, Choice
from gift.transforms.select.label_caps import cap_labels, rebalance
from gift.transforms.select.stage import Select
from gift.transforms.select.trait_twins import cap_and_pair
from gift.transforms.select.twins import pair_twins
from gift.transforms.settings import SelectSettings
from tests.synthetic.datasets import finished, perceived_clip, shard_and_publish


def test_every_option_of_a_twin_group_is_right_once(synthetic):
    groups = defaultdict(list)
    for record in Dataset(synthetic).records("joint"):
        if record.options:
            groups[record.twin_group].append(record)
    assert len(groups) > 5
    for twins in groups.values():
        assert len({(twin.task, twin.split, tuple(twin.options)) for twin in twins}) == 1
        is_of_one_clip = len({twin.clip_id for twin in twins}) == 1
        assert len({twin.instruction for twin in twins}) == (len(twins) if is_of_one_clip else 1)
        assert sorted(twin.answer_index for twin in twins) == list(range(len(twins[0].options)))
        assert all(twin.options[twin.answer_index] == twin.answer for twin in twins)


def test_traits_have_twins_in_other_sources_whose_labels_rule_each_other_out(synthetic):
    groups = defaultdict(list)
    for record in Dataset(synthetic).records("traits"):
        if record.options:
            groups[record.twin_group].append(record)
    assert {twins[0].task for twins in groups.values()} == {"face", "voice"}
    for twins in groups.values():
        assert len({(twin.task, twin.split, tuple(twin.options)) for twin in twins}) == 1
        assert sorted(twin.label for twin in twins) == sorted(twins[0].options)
        assert len({twin.clip_id for twin in twins}) == len(twins)
    labels = ["happy", "positive", "calm", "neutral", "Excitement"]
    candidates = [Candidate(label, label, label, label, label, 0) for label in labels]
    assert {choice.record_id for _, choice in cap_and_pair(candidates, SelectSettings())} == {"happy", "neutral"}


@pytest.mark.parametrize(("smiles", "nods", "dropped"), [(9, 1, 0), (36, 4, 30), (24, 16, 0)])
def test_an_answer_that_a_blind_guess_would_get_is_cut_back(smiles, nods, dropped):
    labels = ["smiling"] * smiles + ["nodding"] * nods
    candidates = [Candidate(str(at), "c", "s", label, label, 0) for at, label in enumerate(labels)]
    choices = [choice for _, choice in rebalance(candidates, 0.6)]
    assert [(labels[int(choice.record_id)], choice.reason) for choice in choices] == [("smiling", "blind")] * dropped


def twin_groups(candidates, max_options=4):
    groups = defaultdict(set)
    for _, choice in pair_twins(candidates, max_options):
        groups[choice.twin_group, tuple(choice.options)].add(choice.record_id)
    return groups


@given(st.lists(st.tuples(st.sampled_from("aaabbcde"), st.sampled_from("stuvw")), max_size=40), st.integers(2, 5))
def test_twins_differ_in_answer_and_source_and_none_is_left_that_could_be_paired(records, max_options):
    by_id = {str(at): Candidate(str(at), "c", source, label, label, 0) for at, (label, source) in enumerate(records)}
    groups = twin_groups(list(by_id.values()), max_options)
    assert groups == twin_groups(list(by_id.values())[::-1], max_options)
    for (_, options), ids in groups.items():
        members = [by_id.pop(record_id) for record_id in ids]
        assert sorted(options) == sorted({member.answer for member in members})
        assert 2 <= len({member.source_id for member in members}) == len(members) == len(options) <= max_options
    assert all(a.label == b.label or a.source_id == b.source_id for a in by_id.values() for b in by_id.values())


def test_free_answers_that_may_both_be_true_are_no_twins():
    answers = ["He lost his keys.", "Her key broke.", "It rained."]
    candidates = [Candidate(answer, "c", answer, None, answer, 0) for answer in answers]
    assert not twin_groups(candidates[:2])
    assert [len(ids) for ids in twin_groups(candidates).values()] == [2]


def test_a_record_that_goes_disturbs_few_twin_groups():
    labels = random.Random(0).choices("abcdefg", [5, 3, 2, 1, 1, 1, 1], k=1000)
    candidates = [Candidate(str(at), "c", str(at), label, label, 0) for at, label in enumerate(labels)]
    before = twin_groups(candidates).keys()
    changed = [len(before - twin_groups(candidates[:at] + candidates[at + 1 :]).keys()) for at in range(10)]
    assert len(before) > 200 and max(changed) <= 0.05 * len(before)


def test_a_large_topic_is_cut_into_buckets_that_stay_as_it_grows():
    members = [topics.Entrant(topics.Contest.TWINS, Candidate(str(at), "c", "s", "a", "a", 0)) for at in range(7000)]
    fewer, more = ([bucket for bucket, _ in topics.into_buckets(("t", members[:size]))] for size in (5000, 7000))
    assert fewer == more[:5000] and max(Counter(more).values()) <= 2000


def test_the_stages_import_no_heavy_library():
    code = "import sys, gift.transforms.select.stage; print(*{'PIL', 'cv2', 'scipy', 'torch', 'av'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).split() == []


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


def test_beams_own_shuffle_gives_the_choices_that_the_local_one_does(tmp_path):
    store = work_store(str(tmp_path))
    refs = [finished(perceived_clip(number, store, light=True), store) for number in range(8)]
    refs.append(replace(refs[0], source_id="f" * 20, clip_id="copy"))
    chosen = []
    for shuffler in (Shuffler(str(tmp_path)), Shuffler()):
        with beam.Pipeline(FnApiRunner()) as pipeline:
            selected = pipeline | beam.Create(refs) | Select(SelectSettings(), lambda ref: (), store, shuffler)
            _ = selected | beam.Map(lambda clip: store.put(f"chosen/{clip.ref.clip_id}", clip.choices))
        chosen.append([choice for ref in refs for choice in store.get(f"chosen/{ref.clip_id}", list[Choice])])
        shutil.rmtree(store.uri("chosen"))
    assert chosen[0] == chosen[1]
    assert any(choice.twin_group for choice in chosen[0]) and any(choice.reason == "duplicate" for choice in chosen[0])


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
