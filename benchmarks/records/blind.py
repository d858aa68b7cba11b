"""What text alone scores on the multiple-choice records of the scenes and MUStARD's lines.

`python -m benchmarks.records.blind`. The defaults come last, so the dataset that is left is theirs.
"""

import gift
from benchmarks.records import scenes
from benchmarks.shared import print_table, scratch
from tests.shared_data import MEDIA

_WAYS = (
    ("questions.per_task=8",),
    ("people.confidence=0.6",),
    ("questions.per_task=8", "people.confidence=0.6"),
    (),
)

if __name__ == "__main__":
    out = scratch("records") / "blind"
    videos = [*scenes.videos(), *sorted((MEDIA / "mustard").glob("*.mp4"))]
    for settings in _WAYS:
        scenes.build(out, videos, *(part for setting in settings for part in ("--set", setting)))
        choices = sum(bool(record.options) for record in gift.Dataset(out).records("joint"))
        print(f"\n{', '.join(settings) or 'The defaults'}: {choices} multiple-choice records.")
        print_table(
            [
                {"predictor": blind.predictor, "accuracy": blind.accuracy, "chance": f"{blind.chance:.1%}"}
                for blind in gift.audit(out).blind
            ]
        )
