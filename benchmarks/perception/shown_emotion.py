"""The speaker's strongest claim against the emotion that MUStARD++ says is shown, through a whole build.

`python -m benchmarks.perception.shown_emotion [--tuning] [--release] [--set KEY=VALUE]`
"""

from collections import Counter
from collections.abc import Callable, Sequence

import click

from benchmarks.perception.builds import built_evidence
from benchmarks.shared import print_table
from fitting.voice_corpora import FITTING_SHOW, mustard_lines
from gift.runtime.statistics import mean_of, proportion
from gift.schemas.cues import Cue
from gift.schemas.labels import Emotion
from gift.schemas.types import Evidence

_LINES = 60
_MODALITIES = ("face", "voice", "words")

Choice = Callable[[Sequence[Evidence]], str | None]  # One label from all of a speaker's claims.


def speakers_claims(evidence: Sequence[Evidence]) -> list[Evidence]:
    """The emotions of whoever speaks longest. A face counts only if the build gave it that voice."""
    turns = [item for item in evidence if item.cue == Cue.TURN]
    seconds = Counter()
    for turn in turns:
        seconds[turn.speaker] += turn.seconds
    if not seconds:
        return []
    speaker = max(seconds, key=seconds.get)
    people = {turn.person for turn in turns if turn.speaker == speaker and turn.person}
    emotions = [item for item in evidence if item.cue == Cue.EMOTION]
    return [
        item for item in emotions if (item.person in people if item.modality == "face" else item.speaker == speaker)
    ]


def _strongest(claims: Sequence[Evidence]) -> str | None:
    return max(claims, key=lambda item: item.confidence).label if claims else None


def _of_one(modality: str) -> Choice:
    return lambda claims: _strongest([item for item in claims if item.modality == modality])


def _neutral_last(claims: Sequence[Evidence]) -> str | None:
    return _strongest([item for item in claims if item.label != Emotion.NEUTRAL] or claims)


def _summed(claims: Sequence[Evidence]) -> str | None:
    totals = Counter()
    for item in claims:
        totals.update({share.label: share.probability * item.seconds for share in item.distribution})
    return max(totals, key=totals.get, default=None)


def _seconded(claims: Sequence[Evidence]) -> str | None:
    def is_seconded(item: Evidence) -> bool:
        return any(other.label == item.label and other.modality != item.modality for other in claims)

    return _strongest([item for item in claims if is_seconded(item)])


_CHOICES: dict[str, Choice] = {
    "the strongest": _strongest,
    **{f"of the {modality} alone": _of_one(modality) for modality in _MODALITIES},
    "any emotion before neutral": _neutral_last,
    "distributions summed over time": _summed,
    "only where two modalities agree": _seconded,
}


def _row(name: str, chosen: dict[str, str | None], truths: dict[str, str]) -> dict[str, object]:
    labels = {file: label for file, label in chosen.items() if label}
    agree = [label == truths[file] for file, label in labels.items()]
    commonest = Counter(truths.values()).most_common(1)[0][0]
    ahead = [(label == truths[file]) - (commonest == truths[file]) for file, label in labels.items()]
    return {
        "claim": name,
        "lines with a claim": f"{len(labels)} of {len(truths)}",
        "agree": f"{sum(agree)}: {proportion(sum(agree), len(agree))}",
        f"always {commonest}": f"{list(truths.values()).count(commonest) / len(truths):.1%}",
        "ahead of that, on the same lines": mean_of(ahead) if ahead else "",
        "labels given": ", ".join(f"{count} {label}" for label, count in Counter(labels.values()).most_common()),
    }


@click.command(help=__doc__)
@click.option("--tuning", is_flag=True, help="The show that the voice heads were fitted on, and not the others.")
@click.option("--release", is_flag=True, help="Build with the last release.")
@click.option("--set", "settings", multiple=True, metavar="KEY=VALUE", help="A setting for gift.")
def main(tuning: bool, release: bool, settings: Sequence[str]) -> None:
    lines = [(path, labels) for path, labels in mustard_lines() if (labels.fold == FITTING_SHOW) == tuning]
    chosen = dict(lines[at * len(lines) // _LINES] for at in range(_LINES))
    truths = {path.name: labels.emotion for path, labels in chosen.items()}
    evidence = built_evidence("shown-tuning" if tuning else "shown", list(chosen), settings, release=release)
    claims = {file: speakers_claims(evidence[file]) for file in truths}
    rows = [_row(name, {file: choose(claims[file]) for file in truths}, truths) for name, choose in _CHOICES.items()]
    print_table(rows)
    reachable = sum(any(item.label == truth for item in claims[file]) for file, truth in truths.items())
    print(f"The shown emotion is among the speaker's claims in {reachable} of {len(truths)} lines.")


if __name__ == "__main__":
    main()
