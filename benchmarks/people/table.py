"""A score as a row of the table."""

from benchmarks.people.scoring import Score


def row(name: str, score: Score) -> dict[str, str]:
    words = score.right_words + score.wrong_words + score.unowned_words
    errors = (score.missed_seconds, score.false_seconds, score.confused_seconds)
    parts = " + ".join(_share(seconds, score.speech_seconds) for seconds in errors)
    return {
        "scenes": name,
        "right count": _counted(score.right_counts, score.counted_scenes),
        "ids / people in view": f"{score.ids_in_view} / {score.people_in_view}" if score.counted_scenes else "–",
        "ids a person": _ratio(score.ids_of_found_people, score.found_people),
        "merged": _counted(score.merged_people, score.found_people),
        "sightings found": _counted(score.found_sightings, score.sightings),
        "under another's id": str(score.stray_sightings),
        "words right": _counted(score.right_words, words),
        "wrong": _share(score.wrong_words, words),
        "of which an unsighted face": _share(score.unsighted_words, words),
        "nobody": _share(score.unowned_words, words),
        "DER": _share(sum(errors), score.speech_seconds),
        "missed + false + confused": f"{parts} of {score.speech_seconds:.0f} s",
    }


def _share(part: float, whole: float) -> str:
    return f"{part / whole:.1%}" if whole else "–"


def _counted(part: int, whole: int) -> str:
    return f"{part / whole:.1%} ({part}/{whole})" if whole else "–"


def _ratio(part: int, whole: int) -> str:
    return f"{part / whole:.2f} ({part}/{whole})" if whole else "–"
