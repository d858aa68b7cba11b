"""Plants errors in a dataset's records, and counts those that are caught: `python -m benchmarks.verifier DIR`."""

import random
import re
import sys
from collections import defaultdict

from msgspec.structs import replace

from benchmarks.shared import print_table
from benchmarks.writers import case_of
from gift import Dataset
from gift.runtime.statistics import proportion
from gift.schemas.types import Rejected
from gift.transforms.settings import VerifySettings
from gift.transforms.verify.checks import verify_record
from gift.transforms.verify.stage import lazy_judge
from gift.transforms.wording import terms

EMOTIONS = ["happy", "sad", "angry", "fearful", "disgusted", "surprised", "neutral"]
PLACES = ["the person on the left", "the person on the right", "the person in the middle"]
# Sound records as another writer might word them, so that keeping is not measured on the composer's phrases alone.
REWORDINGS = {
    "looks": "seems",
    "shows": "displays",
    "can be heard": "is heard",
    "says": "utters",
    "wears": "has",
    "is seen with": "has",
}


def swapped(text, pattern, draw, replacement):
    """One match outside any quote, changed."""
    quotes = [match.span() for match in terms.QUOTE.finditer(text)]
    matches = [m for m in re.finditer(pattern, text, re.IGNORECASE) if not any(a < m.start() < b for a, b in quotes)]
    if not matches:
        return None
    match = draw.choice(matches)
    return text[: match.start()] + replacement(match[0]) + text[match.end() :]


def planted(record, clip, others, draw):
    def other_than(options):
        return lambda old: draw.choice([option for option in options if option != old.lower()])

    def moved(old):
        times = [tenth / 10 for tenth in range(int(10 * clip.start), int(10 * clip.end) + 20)]
        return f"{draw.choice([time for time in times if abs(time - float(old)) >= 1.5]):.1f}"

    text = record.response
    references = {item.place for item in clip.evidence if item.place} | set(PLACES)
    any_reference = "|".join(map(re.escape, sorted(references, key=len, reverse=True)))
    return {
        "swapped emotion": swapped(text, rf"\b(?:{'|'.join(EMOTIONS)})\b", draw, other_than(EMOTIONS)),
        "wrong person": swapped(text, any_reference, draw, other_than(sorted(references))),
        "invented quote": swapped(
            text, "“[^”]*”", draw, lambda old: draw.choice(["“I never said that.”", f"“Sadly, {old[1:]}"])
        ),
        "wrong time": swapped(text, r"\d+\.\d(?= s)", draw, moved),
        "another clip's answer": draw.choice([o.response for o in others if o.clip_id != record.clip_id] or [None]),
    }


def measure(dataset):
    settings, draw = VerifySettings(), random.Random(1)
    judge, clips = lazy_judge(settings.model), {clip.clip_id: clip for clip in dataset.clips()}
    records = [r for r in dataset.records() if not (r.options or r.reactions or r.provenance.question_origin)]
    outcomes = defaultdict(list)

    def is_kept(record, response):
        case, question = case_of(record, clips[record.clip_id])
        case.record = replace(record, response=response)
        return not isinstance(verify_record(case, question, judge, settings.entailment), Rejected)

    for record in records:
        outcomes["sound, kept"].append(is_kept(record, record.response))
        if reworded := swapped(
            record.response, rf"\b(?:{'|'.join(REWORDINGS)})\b", draw, lambda old: REWORDINGS[old.lower()]
        ):
            outcomes["sound and reworded, kept"].append(is_kept(record, reworded))
        for error, response in planted(
            record, clips[record.clip_id], [r for r in records if r.kind == record.kind], draw
        ).items():
            if response:
                outcomes[f"{error}, caught"].append(not is_kept(record, response))
    outcomes["all errors, caught"] = [caught for name, own in outcomes.items() if "caught" in name for caught in own]
    return {name: proportion(sum(own), len(own)) for name, own in sorted(outcomes.items())}


if __name__ == "__main__":
    print_table(
        [{"records": name, "count": e.count, "share": str(e)} for name, e in measure(Dataset(sys.argv[1])).items()]
    )
