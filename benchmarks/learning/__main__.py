"""Builds, trains and tests on two folds, and pools their predictions. The same command resumes it."""

import multiprocessing
import time
from concurrent.futures import ProcessPoolExecutor

import click

from benchmarks.learning.fold_scores import FRAME_CHOICES, UNTUNED_BY_LETTER, UNTUNED_BY_TEXT, fold_rows
from benchmarks.learning.folds import FOLDS, fold_dataset
from benchmarks.shared import print_table
from gift.learning import cases as ablation
from gift.learning.scores import MULTIPLE_CHOICE, Scored, gains, means, summarised
from gift.settings import pairs

_SHARES = (0.25, 0.5)


def print_targets(rows: list[Scored]) -> None:
    result = summarised(rows)
    scores, ahead = result.scores[MULTIPLE_CHOICE], result.gains[MULTIPLE_CHOICE]
    print(f"\n{scores[ablation.ALL].count} multiple-choice records; chance is {result.chance:.1%}")
    untuned = max(UNTUNED_BY_TEXT, UNTUNED_BY_LETTER, key=lambda name: scores[name].value)
    beyond_text = gains([row for row in rows if row.modality != "text"])[MULTIPLE_CHOICE][ablation.SUBTITLES]
    targets = [(name, 10, ahead[name]) for name in (ablation.QUESTION_ALONE, ablation.OTHER_CLIP, untuned)]
    targets.append(("subtitles, where the picture or the sound is needed", 5, beyond_text))
    print_table([{"ahead of": name, "target": aim, "by": gain, "records": gain.count} for name, aim, gain in targets])
    print_table([{"given": name, "accuracy": own} for name, own in scores.items() if name not in FRAME_CHOICES[1:]])
    shown = (ablation.ALL, ablation.QUESTION_ALONE, ablation.OTHER_CLIP, untuned)
    tables = {group: own[MULTIPLE_CHOICE] for group, own in result.by_modality.items()}
    print_table(
        [
            {"needs": group, "records": own[ablation.ALL].count} | {name: own[name] for name in shown}
            for group, own in tables.items()
        ]
    )


def print_frames(rows: list[Scored]) -> None:
    seen = {row.id for row in rows if row.condition == ablation.UNIFORM_FRAMES}
    tables = {"accuracy where the picture is needed": means([row for row in rows if row.id in seen])[MULTIPLE_CHOICE]}
    for task in ("one clip", "composites"):
        tables[f"frames on target, {task}"] = means([row for row in rows if row.task == task])["frames on target"]
    print_table(
        [
            {"measure": measure, "records": own[ablation.ALL].count}
            | {name: own.get(name, "") for name in FRAME_CHOICES}
            for measure, own in tables.items()
        ]
    )


@click.command(help=__doc__)
@click.option("--preset", default="tiny")
@click.option("--set", "overrides", multiple=True, metavar="KEY=VALUE", help="A setting of `gift train`.")
@click.option("--curve/--no-curve", default=True, help="Also train on a quarter and on half of the sources.")
def main(preset: str, overrides: tuple[str, ...], curve: bool) -> None:
    began, name = time.monotonic(), " ".join([preset, *overrides]).replace("/", " ")
    for fold in FOLDS:
        print(f"Fold {fold} trains on {fold_dataset(fold).count(split='train')} records", flush=True)
    arguments = name, preset, pairs(overrides), _SHARES if curve else ()
    with ProcessPoolExecutor(len(FOLDS), multiprocessing.get_context("spawn")) as pool:
        futures = [pool.submit(fold_rows, fold, *arguments) for fold in FOLDS]
        rows = [row for future in futures for row in future.result()]
    print_targets([row for row in rows if row.options])
    print_frames(rows)
    print(f"\n{(time.monotonic() - began) / 60:.0f} minutes since this start")


if __name__ == "__main__":
    main()
