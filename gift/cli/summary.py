"""The few lines that end a run."""

import shlex
from typing import TYPE_CHECKING

import click

from gift.pipelines.stages import STAGES

if TYPE_CHECKING:
    from gift.pipelines.build import Summary


def echo_summary(summary: "Summary") -> None:
    stages, counts, out = summary.stages, summary.counts, shlex.quote(summary.out)
    ingest, decode = stages.get("ingest", {}), stages.get("decode", {})
    sources = f"{ingest.get('sources', 0)} from {ingest.get('files', 0)} files"
    if decode:
        sources += f"; {decode.get('clips', 0)} clips, {decode.get('media_ms', 0) / 60_000:.1f} minutes"
    work = {name: (counted.get("computed", 0), counted.get("cached", 0)) for name, counted in stages.items()}
    lines = {
        "sources": sources,
        "records": _breakdown(counts.get("records", {})) if counts else "",
        "rejected": _breakdown(counts.get("rejected", {})) if counts else "",
        "failures": f"{summary.failures}, in {summary.out}/failures.jsonl" if summary.failures else "0",
        "missing media": str(stages.get("import", {}).get("missing_media") or ""),
        "work": f"{sum(new for new, _ in work.values())} results computed, {sum(old for _, old in work.values())} from the cache",
        "report": f"{summary.out}/report/index.html" if counts else "",
        "tokens": str(stages.get("generate", {}).get("tokens") or ""),
    }
    done = "Built" if summary.until == "shard" else f"Ran up to {summary.until} in"
    click.echo(f"{done} {summary.out} in {summary.seconds:.0f} s")
    for name, text in lines.items():
        if text:
            click.echo(f"  {name:<9} {text}")
    names = list(STAGES)
    following = f"{names[names.index(summary.until) + 1]} --out {out}" if summary.until != "shard" else f"review {out}"
    if following.startswith("review") and "://" in out:
        following = f"validate {out}"
    click.echo(f"Next: gift {following}")


def _breakdown(counts: dict[str, float]) -> str:
    parts = ", ".join(f"{number:g} {name}" for name, number in sorted(counts.items(), key=lambda item: -item[1]))
    return f"{sum(counts.values()):g}" + f": {parts}" * bool(parts)
