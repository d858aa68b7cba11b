"""Options for Google Cloud Dataflow, checked before anything is submitted."""

from collections.abc import Sequence
from typing import Any

from apache_beam.options.pipeline_options import PipelineOptions

from gift.runtime.errors import UsageError

_REQUIRED = {
    "project": "the Google Cloud project",
    "region": "such as us-central1",
    "temp_location": "a gs:// folder",
    "sdk_container_image": "the image built from docker/Dockerfile",
}
# One Python process a machine: each would load its own models. Its few threads take turns at them.
_DEFAULTS = {"machine_type": "n2-standard-4", "disk_size_gb": "100", "number_of_worker_harness_threads": "2"}
# Room for the process, the largest built-in stage's models and a batch.
_LEAST_MEMORY = "--resource_hints=min_ram=4GB"
_FIXED = ["--sdk_location=container", "--experiments=no_use_multiple_sdk_containers"]


def dataflow_options(arguments: Sequence[str]) -> list[str]:
    given = PipelineOptions(list(arguments)).get_all_options(drop_default=True)
    problems = [f"--{name} ({meaning})" for name, meaning in _REQUIRED.items() if not given.get(name)]
    if problems:
        raise UsageError(f"Dataflow needs, after `--`: {'; '.join(problems)}.")
    for name in ("temp_location", "staging_location"):
        if not given.get(name, "gs://").startswith("gs://"):
            raise UsageError(f"--{name} must be a gs:// folder, not {given[name]}.")
    if given.get("accelerator") and not given["accelerator"].startswith("type:"):
        raise UsageError("--accelerator is written as type:nvidia-l4;count:1;install-nvidia-driver:latest")
    defaults = {name: value for name, value in _DEFAULTS.items() if name not in given}
    if given.get("accelerator"):  # Dataflow then picks the machine that fits each stage's hints.
        defaults.pop("machine_type", None)
    return [*(f"--{name}={value}" for name, value in defaults.items()), _LEAST_MEMORY, *_FIXED, *arguments]


def described(job: Any) -> Any:
    """Beam's dry run stops before the job has its environment. This adds it, as submitting does, and stages nothing."""
    from apache_beam.runners.dataflow.internal import apiclient

    job.proto.environment = apiclient.Environment(
        packages=[],
        options=job.options,
        environment_version=apiclient._FNAPI_ENVIRONMENT_MAJOR_VERSION,
        proto_pipeline_staged_url=f"{job.google_cloud_options.staging_location}/pipeline.pb",
        proto_pipeline=job.proto_pipeline,
    ).proto
    return job
