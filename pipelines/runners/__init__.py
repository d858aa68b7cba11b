"""Where a pipeline runs: on the workstation, on Flink or on Dataflow."""

from gift.pipelines.runners.job import Counters, run_pipeline, wired
from gift.pipelines.runners.runner import Runner, check_launch, open_runner

__all__ = ["Counters", "Runner", "check_launch", "open_runner", "run_pipeline", "wired"]
