"""The few lines that end a run."""

import shlex
from collections.abc import Mapping
from typing import TYPE_CHECKING

import click

from gift.pipelines.stages import STAGES

if TYPE_CHECKING:
    from gift.building.estimate import Forecast
    from gift.building.summary import Summary

_REPLY_COUNTS = ("read", "out of order", "repeated", "failed", "missing", "unknown", "unreadable")


def echo_summary(summary: "Summary") -> None:
    stages, counts, out = summary.stages, summary.counts, shlex.quote(summary.out)
    ingest, decode = stages.get("ingest", {}), stages.get("decode", {})
    sources = f"{ingest.get('sources', 0)} from {ingest.get('files', 0)} files"
    if decode:
        sources += f"; {decode.get('clips', 0)} clips, {decode.get('media_ms', 0) / 60_000:.1f} minutes"
    computed, cached = (sum(counted.get(name, 0) for counted in stages.values()) for name in ("computed", "cached"))
    lines = {
        "sources": sources if stages else "",
        "dropped": _dropped(summary.dropped),
        "skipped": _skipped(ingest),
        "records": _breakdown(counts.get("records", {})) if counts else "",
        "rejected": _breakdown(counts.get("rejected", {})) if counts else "",
        "reviews": _decisions(summary.decisions),
        "changed": f"{summary.changed} approved records have changed, and are up for review" if summary.changed else "",
        "corrected": _breakdown(summary.corrections) if summary.corrections else "",
        "failures": f"{summary.failures}, in {summary.out}/failures.jsonl" if summary.failures else "0",
        "notices": f"{_breakdown(summary.noticed)}, in {summary.out}/notices.jsonl" if summary.noticed else "",
        "missing media": str(stages.get("import", {}).get("missing_media") or ""),
        "work": f"{computed} results computed, {cached} from the cache" if stages else "",
        "report": f"{summary.out}/report/index.html" if counts else "",
        "replies": ", ".join(f"{summary.batch[name]} {name}" for name in _REPLY_COUNTS if summary.batch.get(name)),
        "tokens": str(sum(own.get("tokens", 0) for own in (*stages.values(), summary.batch)) or ""),
    }
    done = "Built" if summary.until == "shard" else f"Ran up to {summary.until} in"
    click.echo(f"{done} {summary.out} in {summary.seconds:.0f} s")
    for name, text in lines.items():
        if text:
            click.echo(f"  {name:<9} {text}")
    for notice in summary.notices:
        click.echo(f"Note: {notice}")
    if summary.until == "people":
        click.echo(f"To see who says what: gift show {out} SOURCE")
    if waiting := summary.batch.get("waiting"):
        click.echo(
            f"Next: have a model answer the {waiting} requests in {summary.out}/batch/requests.jsonl, "
            "put its output in that folder under another name, and run this again"
        )
        return
    names = list(STAGES)
    following = f"{names[names.index(summary.until) + 1]} --out {out}" if summary.until != "shard" else f"review {out}"
    if following.startswith("review") and "://" in out:
        following = f"validate {out}"
    click.echo(f"Next: gift {following}")


def echo_forecast(forecast: "Forecast") -> None:
    click.echo(f"Estimated for {forecast.files} files, from a sample of {forecast.sampled}")
    click.echo(f"  media    {forecast.clips} clips, {_duration(forecast.media_seconds)}")
    click.echo(
        f"  time     {_duration(sum(forecast.seconds.values()))} on this machine; stages already cached count as free"
    )
    click.echo(
        f"  storage  {forecast.dataset_bytes / 1e9:.2f} GB of shards, and {forecast.work_bytes / 1e9:.2f} GB of cache"
    )
    if forecast.prompt_tokens:
        tokens = f"about {forecast.prompt_tokens:,} in and {forecast.reply_tokens:,} out, not counting reasoning"
        price = f"about {forecast.cost:.2f}" if forecast.cost else "unknown; set endpoint.input_price and output_price"
        click.echo(f"  tokens   {tokens}\n  cost     {price}")
    click.echo("Next: the same command without --dry-run")


def _duration(seconds: float) -> str:
    return f"{seconds / 3600:,.1f} hours" if seconds > 5400 else f"{seconds / 60:.1f} minutes"


def _breakdown(counts: Mapping[str, float]) -> str:
    parts = ", ".join(f"{number:,.0f} {name}" for name, number in sorted(counts.items(), key=lambda item: -item[1]))
    total = f"{sum(counts.values()):,.0f}"
    return f"{total}: {parts}" if parts else total


def _dropped(uris: list[str]) -> str:
    from gift.building.summary import some_of

    return f"{len(uris)} that the dataset had, now missing or unusable: {some_of(uris)}" if uris else ""


def _skipped(ingest: dict[str, int]) -> str:
    kinds = {"forgotten": "forgotten", "skipped_own": "that gift itself wrote"}
    return ", ".join(f"{ingest[name]} {words}" for name, words in kinds.items() if ingest.get(name))


def _decisions(counts: dict[str, int]) -> str:
    if not any(counts.values()):
        return ""
    text = f"{counts['applied']} applied"
    if counts["followed"]:
        text += f", {counts['followed']} of them to a record that has changed since"
    if counts["unplaced"]:
        text += f"; {counts['unplaced']} with no record now, kept in reviews.jsonl and listed in the report"
    return text
