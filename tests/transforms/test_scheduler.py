"""Stages that run at once: on threads, and in helper processes."""

import os
import signal
import threading

import pytest
from msgspec.structs import replace

from gift.runtime import resources
from gift.runtime.errors import InputError, SetupError
from gift.schemas.types import Failure
from gift.transforms.engine import backends, batching, processes
from gift.transforms.engine.cache import CachedStage
from gift.transforms.engine.scheduler import Scheduler
from gift.transforms.engine.shuffle import Shuffler
from gift.transforms.engine.stage import Memory, Stage
from gift.transforms.engine.transform import chains_of
from tests.transforms.test_engine import Doubling, SourceTotal, clip, outputs, store, values  # noqa: F401


@pytest.fixture
def work(request):
    resources.limit(2, 8)
    return request.getfixturevalue("store")


class Calling(Stage):
    """Gives `function` of its inputs."""

    def __init__(self, name, needs, function, **attributes):
        super().__init__()
        vars(self).update(attributes, name=name, needs=needs, function=function)

    def run(self, clip, models):
        return self.function(*(clip.result(need, int) for need in self.needs))


def through(stages, work, refs):
    scheduler = Scheduler([CachedStage(stage, work) for stage in stages])
    return [*(output for ref in refs for output in scheduler.add([ref])), *scheduler.finish()]


def test_stages_that_do_not_need_each_other_work_on_a_lone_clip_at_once(work):
    both = threading.Barrier(2)
    stages = [
        Calling("left", ("number",), lambda number: both.wait(20) * 0 + number + 1),
        Calling("right", ("number",), lambda number: both.wait(20) * 0 + number * 10),
        Calling("sum", ("left", "right"), lambda left, right: left + right),
    ]
    assert values(through(stages, work, [clip(work, 3)]), work, "sum") == {"aa-3": 34}


def test_a_stage_waits_for_the_one_that_amends_its_input(work):
    stages = [
        Calling("first", ("number",), lambda number: number),
        Calling("amending", ("first",), lambda first: first + 100, amends="first"),
        Calling("last", ("first",), lambda first: first),
    ]
    done = through(stages, work, [clip(work, number) for number in range(120)])
    assert list(values(done, work, "last").values()) == list(range(100, 220))


def test_a_clip_that_fails_twice_costs_the_earlier_stages_line(work):
    later_has_failed = threading.Event()

    def early(number):
        later_has_failed.wait(20)
        raise InputError("early")

    def late(number):
        later_has_failed.set()
        raise InputError("late")

    stages = [Calling("early", ("number",), early), Calling("late", ("number",), late)]
    assert through(stages, work, [clip(work, 0)]) == [Failure("aa.mp4", "early", "clip 0.0-1.0 s: early")]


def test_a_stage_that_is_not_thread_safe_keeps_to_one_thread(work):
    stages = [Calling(name, ("number",), lambda _: threading.get_ident()) for name in ("one", "other")]
    done = through(stages, work, [clip(work, number) for number in range(20)])
    assert len(set(values(done, work, "one").values())) == 1


def test_clips_are_taken_in_no_faster_than_they_leave(work):
    scheduler, left = Scheduler([CachedStage(Doubling(), work)]), 0
    for number in range(200):
        left += len(list(scheduler.add([clip(work, number)])))
        assert number - left < 50
    assert left + len(list(scheduler.finish())) == 200


def test_long_clips_fill_a_batch_sooner_and_a_gpu_takes_more(work, monkeypatch):
    def sizes(seconds, source):
        stage = Doubling(backend=backends.Backend(()))
        outputs(stage, work, [replace(clip(work, at, source), start=0, end=seconds) for at in range(12)])
        return {len(batch) for batch in stage.batches}

    assert (sizes(4, "aa"), sizes(60, "bb")) == ({3}, {1})
    monkeypatch.setattr(batching, "device", lambda: "cuda")
    assert (sizes(4, "cc"), sizes(100, "dd")) == ({12}, {6})


@pytest.mark.parametrize(
    ("budget", "folder", "lengths"), [(8, "here", [3, 1, 1]), (3.5, "here", [2, 1, 1, 1]), (8, None, [1] * 5)]
)
def test_as_many_stages_run_at_once_as_one_machines_memory_holds(work, budget, folder, lengths):
    resources.limit(2, budget)
    stages = [*(Doubling(memory=Memory(1.0)) for _ in range(3)), SourceTotal(), Doubling()]
    chains = chains_of([CachedStage(stage, work) for stage in stages], Shuffler(folder))
    assert [len(chain) for chain in chains] == lengths


def test_on_many_cores_light_stages_run_in_helpers_and_fail_as_they_would_here(work):
    resources.limit(8, 64)
    light = {"stays_on_cpu": True, "thread_safe": True}

    def torn(_):
        raise InputError("torn")

    with processes.helpers([]):
        done = through([Calling("where", ("number",), lambda _: os.getpid(), **light)], work, [clip(work, 0)])
        assert values(done, work, "where")["aa-0"] != os.getpid()
        assert through([Calling("torn", ("number",), torn, **light)], work, done)[0].error.endswith("torn")
        killed = Calling("killed", ("number",), lambda _: os.kill(os.getpid(), signal.SIGKILL), **light)
        with pytest.raises(SetupError, match="helper process was killed"):
            through([killed], work, done)


def test_each_gpu_gets_a_helper(work, tmp_path):
    def gpu(_):
        import time

        (tmp_path / f"on-{os.environ['CUDA_VISIBLE_DEVICES']}").touch()
        for _ in range(200):  # Holds this helper until the other has work too.
            if len(list(tmp_path.glob("on-*"))) < 2:
                time.sleep(0.1)
        return int(os.environ["CUDA_VISIBLE_DEVICES"])

    stage = Calling("gpu", ("number",), gpu, backend=backends.Backend(()), thread_safe=True)
    with processes.helpers(["3", "5"]):
        done = through([stage], work, [clip(work, number) for number in range(2)])
    assert set(values(done, work, "gpu").values()) == {3, 5}
