"""A tally as a row of the table."""

from statistics import median

from scipy.stats import binomtest

from benchmarks.behaviour.scoring import Tally


def row(cue: str, tally: Tally) -> dict[str, str]:
    return {
        "cue": cue,
        "claims right": _share(tally.right, tally.right + tally.wrong),
        "claims on doubtful labels": str(tally.doubtful),
        "found": _share(tally.found, tally.found + tally.missed),
        "median error of the start": f"{median(tally.onset_errors):.2f} s" if tally.onset_errors else "–",
    }


def _share(part: int, whole: int) -> str:
    if not whole:
        return "–"
    low, high = binomtest(part, whole).proportion_ci(method="wilson")
    return f"{part}/{whole}, {part / whole:.0%} ({low:.0%} to {high:.0%})"
