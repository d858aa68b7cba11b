"""Whether cold builds of the demo agree, whatever the cores, the memory and the instruction set."""

import shutil
import sys

import gift
from benchmarks.shared import measured, print_table, scratch

# ONNX Runtime and LiteRT have no such switch.
_AVX2 = ["ATEN_CPU_CAPABILITY=avx2", "ONEDNN_MAX_CPU_ISA=AVX2", "MKL_ENABLE_INSTRUCTIONS=AVX2"]
_BUILDS = {
    "defaults": ([], []),
    "1 core and a budget of 3.2 GB": ([], ["--set", "resources.cores=1", "--set", "resources.memory_gb=3.2"]),
    "torch held to AVX2": (_AVX2, []),
}

if __name__ == "__main__":
    rows, first = [], None
    for number, (name, (variables, options)) in enumerate(_BUILDS.items()):
        out = scratch("reproducibility") / str(number)
        shutil.rmtree(out, ignore_errors=True)
        _, peak, _ = measured(
            ["env", *variables, sys.executable, "-m", "gift", "build", "demo:", "--out", out, *options]
        )
        dataset = gift.Dataset(out)
        first = first or dataset
        shared = {record.id for record in dataset.records()} & {record.id for record in first.records()}
        rows.append(
            {
                "build": name,
                "records": dataset.count(),
                "also in the first": len(shared),
                "equal records": sum(record in list(first.records()) for record in dataset.records()),
                "same checksum": dataset.manifest.checksum == first.manifest.checksum,
                "peak GB": peak,
            }
        )
    print_table(rows)
