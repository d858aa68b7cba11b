"""The job that Dataflow would be sent, built without reaching Google or the buckets."""

from collections.abc import Sequence
from typing import Any

from gift.pipelines.clip_stages import bind, stages_until
from gift.pipelines.graph import Wiring, wire
from gift.pipelines.plan import Plan, work_store
from gift.pipelines.runners import check_launch, open_runner, wired
from gift.pipelines.runners.dataflow import described


def dataflow_request(plan: Plan, out: str, until: str, beam_options: Sequence[str]) -> Any:
    check_launch("dataflow", beam_options, plan.locations(out))
    store = work_store(out)
    with open_runner("dataflow", [*beam_options, "--dry_run=true", "--no_auth"]) as engine:
        stages = bind(stages_until(plan.settings, store, until), store)
        wiring = Wiring(out, "runs/dry", engine.shuffler, gpu=engine.gpu)
        pipeline = wired(engine, lambda pipeline: wire(pipeline, plan, stages, until, wiring))
        return described(pipeline.run().job)
