"""The engine's promises, on stages that need no model."""

import ast
import errno
import threading

import apache_beam as beam
import pytest
from msgspec.structs import replace

from gift.pipelines.clip_stages import bind, stages_until
from gift.pipelines.runners import open_runner, run_pipeline
from gift.pipelines.settings import Settings
from gift.runtime import resources, storage
from gift.runtime.errors import BugError, DamagedEntry, InputError, SetupError
from gift.schemas.types import Failure
from gift.transforms.elements import ClipRef
from gift.transforms.engine import backends, code_fingerprint, counters, model_cache
from gift.transforms.engine.cache import CachedStage
from gift.transforms.engine.failures import failure
from gift.transforms.engine.in_flight import InFlight
from gift.transforms.engine.scheduler import run_stage
from gift.transforms.engine.stage import Memory, Stage
from gift.transforms.engine.store import Store
from gift.transforms.engine.transform import apply_chain, apply_overlapped
from gift.transforms.settings import ResourceSettings
from tests.synthetic.datasets import later_stages, perceived_clip


class Doubling(Stage):
    """Notes its batches, and raises `error` on the number `bad`."""

    name = "doubling"
    needs = ("number",)
    batch_size = 3
    bad, error = None, None

    def __init__(self, settings=None, **attributes):
        super().__init__(settings)
        self.batches = []
        vars(self).update(attributes)

    def run_batch(self, clips, models):
        numbers = [clip.result("number", int) for clip in clips]
        self.batches.append(numbers)
        if self.bad in numbers:
            raise self.error
        return [2 * number for number in numbers]


class SourceTotal(Stage):
    name = "total"
    needs = ("number",)
    whole_source = True

    def run_batch(self, clips, models):
        return [[clip.result("number", int) for clip in clips]] * len(clips)


@pytest.fixture
def store(tmp_path):
    yield Store(str(tmp_path))
    model_cache.release()
    resources.limit(None, None)


def clip(store, number, source="aa", value=None):
    entry = store.put(f"sources/{source}/number-{number}-{value}", number if value is None else value)
    fields = {"clip_id": f"{source}-{number}", "source_id": source, "uri": f"{source}.mp4"}
    return ClipRef(number, number + 1, media="video", split="train", results={"number": entry}, **fields)


def outputs(stage, store, refs):
    return list(run_stage(CachedStage(stage, store), refs))


def values(refs, store, name="doubling", kind=int):
    return {ref.clip_id: store.get(ref.results[name].name, kind) for ref in refs if isinstance(ref, ClipRef)}


def test_a_stage_gets_only_its_misses_and_gets_them_in_batches(store):
    refs = [clip(store, number) for number in range(7)]
    outputs(Doubling(), store, refs[1:3])
    stage = Doubling()
    done = outputs(stage, store, refs)
    assert stage.batches == [[0, 3, 4], [5, 6]]
    assert values(done, store) == {f"aa-{number}": 2 * number for number in range(7)}


def test_a_failed_batch_is_retried_one_by_one_and_a_bad_file_costs_one_line(store):
    stage = Doubling(bad=1, error=InputError("it is torn"))
    done = outputs(stage, store, [clip(store, number) for number in range(3)])
    assert stage.batches == [[0, 1, 2], [0], [1], [2]]
    assert values(done, store) == {"aa-0": 0, "aa-2": 4}
    assert Failure("aa.mp4", "doubling", "clip 1.0-2.0 s: it is torn") in done


def test_a_batch_that_is_too_large_for_the_memory_is_halved_and_so_are_those_after_it(store):
    import torch

    class Greedy(Doubling):
        def run_batch(self, clips, models):
            results = super().run_batch(clips, models)
            if len(clips) > 2:
                raise torch.OutOfMemoryError("CUDA")
            return results

    stage = Greedy(batch_size=8)
    assert len(values(outputs(stage, store, [clip(store, number) for number in range(14)]), store)) == 14
    assert [len(batch) for batch in stage.batches] == [8, 4, 2, 2, 4, 2, 2, 2, 2, 2]


@pytest.mark.parametrize(
    ("error", "stop", "message"),
    [
        (MemoryError(), SetupError, "Memory ran out during doubling, on aa.mp4"),
        (OSError(errno.ENOSPC, "full"), SetupError, "disk filled up"),
        (ModuleNotFoundError("No module named 'x'"), SetupError, "cannot run here"),
        (SetupError("The key is wrong."), SetupError, "The key is wrong."),
        (KeyError("typo"), BugError, r"KeyError: 'typo' \(.*test_engine.py, line"),
    ],
)
def test_a_broken_set_up_lack_of_memory_or_a_bug_stops_the_run(store, error, stop, message):
    with pytest.raises(stop, match=message):
        outputs(Doubling(bad=1, error=error), store, [clip(store, number) for number in range(3)])


def test_a_gpu_that_runs_out_of_memory_stops_the_run(store):
    import torch

    with pytest.raises(SetupError, match="Memory ran out"):
        outputs(Doubling(bad=0, error=torch.OutOfMemoryError("CUDA")), store, [clip(store, 0)])


def test_a_whole_source_stage_sees_its_clips_in_order_and_reruns_when_any_changes(store):
    refs = [clip(store, 2), clip(store, 5, "bb"), clip(store, 1)]
    expected = {"aa-1": [1, 2], "aa-2": [1, 2], "bb-5": [5]}
    assert values(outputs(SourceTotal(), store, refs), store, "total", list) == expected
    refs[0] = clip(store, 2, value=9)
    assert values(outputs(SourceTotal(), store, refs), store, "total", list)["aa-1"] == [1, 9]


def test_stages_run_in_a_graph_as_they_do_alone(store):
    refs = [clip(store, number, source) for source in ("aa", "bb") for number in range(4)]

    def wire(pipeline):
        elements = pipeline | beam.Create(refs)
        for stage in (Doubling(bad=3, error=InputError("torn")), SourceTotal()):
            elements = apply_chain(elements, [CachedStage(stage, store)], runner.shuffler, ResourceSettings()).elements
        _ = elements | beam.Map(lambda ref: counters.count("seen", str(store.get(ref.results["total"].name, list))))

    with open_runner(None, []) as runner:
        counted = run_pipeline(runner, wire)
    assert counted["seen"] == {"[0, 1, 2]": 6}
    assert (counted["doubling"]["computed"], counted["doubling"]["failures"]) == (6, 2)


@pytest.mark.parametrize(
    "change",
    [
        {"settings": "other"},
        {"revisions": lambda: {"model": "name@2"}},
        {"backend": backends.Backend(("numpy",), on_cpu="int8", on_gpu="int8")},
        {"backend": backends.Backend(("scipy",))},
        {"code": lambda: "edited"},
        {"inputs": lambda ref: "an edited prompt"},
    ],
)
def test_the_key_covers_settings_revision_precision_engine_and_code(store, change):
    usual = {"backend": backends.Backend(("numpy",))}
    ref = clip(store, 1)
    outputs(Doubling(**usual), store, [ref])
    assert CachedStage(Doubling(**usual), store).look_up([ref])
    assert not CachedStage(Doubling(**usual | change), store).look_up([ref])


def test_the_key_covers_the_device_and_the_content_of_the_inputs(store, monkeypatch):
    cached = CachedStage(Doubling(backend=backends.Backend(())), store)
    ref = cached(clip(store, 1))
    assert cached.look_up([clip(store, 1, value=1)]), "the same content under another name"
    assert not cached.look_up([clip(store, 1, value=2)])
    monkeypatch.setattr(backends, "device", lambda: "cuda:0")
    assert not cached.look_up([ref])


def test_a_stages_code_is_all_that_it_imports():
    behind = code_fingerprint.modules_behind("gift.transforms.transcribe.stage")
    assert {"gift.transforms.networks.whisper", "gift.transforms.networks.word_times"} <= behind
    assert "gift.transforms.verify.stage" not in behind


def test_the_fingerprint_finds_every_import_that_python_does(store):
    roots = [type(stage).__module__ for stage in stages_until(Settings(), store, "verify")]
    roots += [f"gift.transforms.{name}.stage" for name in ("ingest", "decode", "shard")]
    for module in set().union(*map(code_fingerprint.modules_behind, roots)):
        source = code_fingerprint.source_path(module).read_text()
        found = set(code_fingerprint.imported_names(source))
        for node in ast.walk(ast.parse(source)):
            if isinstance(node, ast.Import):
                assert not any(alias.name.startswith("gift") for alias in node.names), module
            elif isinstance(node, ast.ImportFrom):
                assert not node.level, module
                if node.module.startswith("gift"):
                    assert {f"{node.module}.{alias.name}" for alias in node.names} <= found, module


def test_a_stage_cannot_read_or_declare_what_is_not_its_own(store):
    ref = clip(store, 1)
    with pytest.raises(BugError, match="read `number`, which is not among its needs"):
        outputs(Doubling(needs=()), store, [ref])
    with pytest.raises(BugError, match="needs `frame`, which no earlier stage gives"):
        bind([Doubling(needs=("frame",))], store)
    assert not hasattr(Doubling().view(ref, store).ref, "results")


def test_the_later_stages_read_no_media_that_they_do_not_use(store, monkeypatch):
    ref, read, real = perceived_clip(0, store), [], storage.read
    monkeypatch.setattr(storage, "read", lambda uri: read.append(uri.rpartition("/")[2].partition("-")[0]) or real(uri))
    for cached in later_stages(Settings(), store)[:3]:
        ref = cached(ref)
    assert "timeline" in read and not {"frames", "audio", "preview"} & set(read)


@pytest.mark.parametrize("kept_bytes", [0, 3, -1])
def test_a_file_that_a_power_cut_left_short_is_computed_again(store, tmp_path, kept_bytes):
    (ref,) = outputs(Doubling(), store, [clip(store, 4)])
    path = tmp_path / ref.results["doubling"].name
    path.write_bytes(path.read_bytes()[:kept_bytes])
    assert values(outputs(Doubling(), store, [clip(store, 4)]), store) == {"aa-4": 8}


def test_a_changed_payload_is_noticed_and_cleared(store, tmp_path):
    sound, damaged = (clip(store, number).results["number"].name for number in (1, 2))
    (tmp_path / damaged).write_bytes((tmp_path / damaged).read_bytes()[:-1] + b"\0")
    with pytest.raises(DamagedEntry):
        store.get(damaged, int)
    store.drop_damaged()
    assert store.entry(sound) and not store.entry(damaged)


@pytest.mark.parametrize(("budget", "loads"), [(8, ["one", "two"]), (4, ["one", "two", "one"])])
def test_models_stay_loaded_while_the_budget_holds_them(store, budget, loads):
    resources.limit(None, budget)
    loaded = []
    for name in ("one", "two", "one"):
        with model_cache.using(name, lambda name=name: loaded.append(name), Memory(2.0), shared=False):
            pass
    assert loaded == loads


def test_models_in_use_are_not_freed(store):
    resources.limit(None, 4)
    loaded = []

    def use(name):
        return model_cache.using(name, lambda: loaded.append(name), Memory(2.0), shared=True)

    def other_stage():
        with use("other"):
            pass

    with use("one"), use("one"):
        (waiting := threading.Thread(target=other_stage)).start()
        waiting.join(0.3)
        assert loaded == ["one"]
    waiting.join()
    assert loaded == ["one", "other"]


@pytest.mark.parametrize(("cores", "budget", "at_once"), [(16, 64, 16), (16, 5, 4), (2, 64, 2), (16, 1, 1)])
def test_the_cores_and_the_budget_decide_what_runs_at_once(store, cores, budget, at_once):
    resources.limit(cores, budget)
    memory = Memory(models=2.0, batch=0.5)
    assert CachedStage(Doubling(memory=memory, thread_safe=True), store).concurrency() == at_once
    assert CachedStage(Doubling(memory=memory), store).concurrency() == 1


def test_models_that_cannot_fit_the_machine_stop_the_run(store):
    with pytest.raises(SetupError, match="do not fit in this machine"):
        outputs(Doubling(memory=Memory(models=1e6)), store, [replace(clip(store, 0), split="test")])


class Meeting:
    """A class, so that Beam pickles it by name and not the barrier within."""

    wait = threading.Barrier(2).wait


def test_overlapped_work_keeps_its_outputs_failures_and_counts(store):
    def work(number):
        Meeting.wait(20)  # Passes only with two elements in flight.
        counters.count("test", "sum", number)
        return [failure("x", "test", number)] if number % 5 == 0 else [number]

    def wire(pipeline):
        numbers = pipeline | beam.Create(range(20), reshuffle=False)
        both = apply_overlapped(numbers, "work", work, Memory(), ResourceSettings(cores=2))
        for tag, elements in both._asdict().items():
            _ = elements | tag >> beam.Map(lambda _, tag=tag: counters.count("arrived", tag))

    with open_runner(None, []) as runner:
        counted = run_pipeline(runner, wire)
    assert counted == {"test": {"sum": 190, "failures": 4}, "arrived": {"elements": 16, "failures": 4}}


def test_after_an_error_no_work_goes_on():
    def work(number):
        raise SetupError(f"broken at {number}")

    in_flight = InFlight(work, 2)
    before = set(threading.enumerate())
    with pytest.raises(SetupError, match="broken at 0"):
        for number in range(100):
            list(in_flight.add(number))
    assert set(threading.enumerate()) <= before
