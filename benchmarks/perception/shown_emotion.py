"""The speaker's strongest claim against the emotion that MUStARD++ says is shown, through a whole build.

`python -m benchmarks.perception.shown_emotion [--tuning] [--release] [--set KEY=VALUE]`
"""

from collections import Counter
from collections.abc import Sequence

import click

from benchmarks.perception.builds import built_evidence
from benchmarks.shared import print_table
from fitting.voice_corpora import FITTING_SHOW, mustard_lines
from gift.runtime.statistics import mean_of, proportion
from gift.schemas.cues import Cue
from gift.schemas.types import Evidence

_LINES = 60
_MODALITIES = ("face", "voice", "words")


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


def _row(name: str, claims: dict[str, list[Evidence]], truths: dict[str, str]) -> dict[str, object]:
    strongest = {file: max(own, key=lambda item: item.confidence).label for file, own in claims.items() if own}
    agree = [label == truths[file] for file, label in strongest.items()]
    commonest = Counter(truths.values()).most_common(1)[0][0]
    ahead = [(label == truths[file]) - (commonest == truths[file]) for file, label in strongest.items()]
    return {
        "claims from": name,
        "lines with a claim": f"{len(strongest)} of {len(truths)}",
        "agree": f"{sum(agree)}: {proportion(sum(agree), len(agree))}",
        f"always {commonest}": f"{list(truths.values()).count(commonest) / len(truths):.1%}",
        "ahead of that, on the same lines": mean_of(ahead) if ahead else "",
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
    rows = [_row("any", claims, truths)]
    for modality in _MODALITIES:
        own = {file: [item for item in found if item.modality == modality] for file, found in claims.items()}
        rows.append(_row(modality, own, truths))
    print_table(rows)


if __name__ == "__main__":
    main()
