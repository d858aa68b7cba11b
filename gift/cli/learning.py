"""`gift train`, `gift eval` and `gift ask`."""

import os
import shlex
from typing import TYPE_CHECKING, Any

import click

from gift.cli.escaping import escaped
from gift.cli.options import echo_json, echo_table, json_option, settings_options

if TYPE_CHECKING:
    from gift.learning.scores import Evaluation


@click.command()
@click.argument("folder", metavar="DIR")
@click.option("--to", "run", required=True, metavar="RUN", help="The run's folder. The same command resumes it.")
@click.option("--preset", type=click.Choice(["tiny", "base", "paper"]), default="tiny", show_default=True)
@click.option("--max-steps", type=click.IntRange(1), help="Most steps in all. Every stage is shortened alike.")
@click.option("--max-minutes", type=click.FloatRange(0, min_open=True), help="A time budget, which they are fitted to.")
@settings_options
@json_option
def train(
    folder: str, run: str, preset: str, config: str | None, overrides: tuple[str, ...], as_json: bool, **limits: Any
) -> None:
    """Train VEGAS on a dataset's shards."""
    from gift.learning import vegas
    from gift.settings import pairs

    settings = pairs(overrides) | {name: limit for name, limit in limits.items() if limit}
    losses = vegas.train(folder, run, preset=preset, config=config, settings=settings)
    if os.environ.get("RANK", "0") == "0":
        echo_json({"run": run, "losses": losses}) if as_json else echo_losses(losses, run, folder)


def echo_losses(losses: dict[str, list[float]], run: str, folder: str) -> None:
    click.echo(f"Trained {run}; its curves are in {run}/losses.png")
    echo_table(
        [(stage, f"{len(steps)} steps", f"loss {steps[0]:.2f} to {steps[-1]:.2f}") for stage, steps in losses.items()]
    )
    click.echo(f"Next: gift eval {shlex.quote(run)} {shlex.quote(folder)}")


@click.command("eval")
@click.argument("run")
@click.argument("folder", metavar="DIR")
@click.option("--split", type=click.Choice(["train", "validation", "test"]), default="test", show_default=True)
@click.option(
    "--kind", type=click.Choice(["joint", "traits", "sampler", "reactions", "all"]), default="joint", show_default=True
)
@click.option("--choices", type=click.IntRange(0), default=500, show_default=True, help="Most multiple-choice records.")
@click.option("--open-answers", type=click.IntRange(0), default=30, show_default=True, help="Most open records.")
@click.option("--judge-url", metavar="URL", help="An OpenAI-compatible API that judges open answers.")
@click.option("--judge-model", metavar="NAME", help="The judge's model.")
@click.option("--model", metavar="NAME", help="The model to evaluate, where RUN is an endpoint's URL.")
@click.option("--with-sound", is_flag=True, help="Send that model the sound too.")
@click.option("--prepare", is_flag=True, help="Write RUN as a file of cases, for any model to answer.")
@click.option("--to", metavar="FOLDER", help="Where the results go. Default: the run, or evaluations/NAME.")
@json_option
def evaluate(run: str, folder: str, as_json: bool, prepare: bool, **options: Any) -> None:
    """Measure how much a model uses subtitles, audio and video.

    RUN is a run's folder, the URL of an OpenAI-compatible API, or a file of answers.
    """
    from gift.learning import vegas

    if prepare:
        sample = {name: options[name] for name in ("split", "kind", "choices", "open_answers")}
        count = vegas.prepare_answers(run, folder, **sample)
        following = f"Next: fill in each `answer`, and run: gift eval {shlex.quote(run)} {shlex.quote(folder)}"
        echo_json({"file": run, "cases": count}) if as_json else click.echo(f"{run} has {count} cases. {following}")
    else:
        result = vegas.evaluate(run, folder, **options)
        echo_json(result) if as_json else _echo_evaluation(result)


def _echo_evaluation(result: "Evaluation") -> None:
    for metric, table in result.scores.items():
        chance = f", chance {result.chance:.1%}" if result.chance and metric == "multiple choice" else ""
        click.echo(f"{metric} ({max(score.count for score in table.values())} records{chance})")
        rows = [(name, score, result.gains[metric].get(name, "")) for name, score in table.items()]
        echo_table([("given", "score (95% interval)", "`all` is ahead by"), *rows])
        if metric not in ("multiple choice", "steps supported"):
            continue
        for title, groups in (("task", result.by_task), ("needs", result.by_modality)):
            tables = {escaped(group): own[metric] for group, own in groups.items() if "all" in own.get(metric, ())}
            parts = [
                (group, own["all"].count, own["all"], own.get("question alone", "")) for group, own in tables.items()
            ]
            echo_table([(title, "records", "all", "question alone"), *parts])
    for notice in result.notices:
        click.echo(f"Note: {escaped(notice)}")
    click.echo(f"The plot is {result.folder}/evaluation.png; every score and answer is in evaluation.json beside it")


@click.command()
@click.argument("run")
@click.argument("video")
@click.argument("question")
@click.option("--picture", metavar="FILE", help="Where to draw the frames and the curve. Default: RUN/answer.png.")
@json_option
def ask(run: str, video: str, question: str, picture: str | None, as_json: bool) -> None:
    """Answer a question about a video, and show why."""
    from gift.learning import vegas
    from gift.model.run_folder import ANSWER_PICTURE

    result = vegas.ask(run, video, question, picture=picture or os.path.join(run, ANSWER_PICTURE))
    if as_json:
        echo_json(result)
        return
    click.echo(escaped(result.answer))
    if result.steps:
        echo_table([(step.verdict, escaped(step.text)) for step in result.steps])
    for notice in result.notices:
        click.echo(f"Note: {notice}")
    if result.picture:
        click.echo(
            f"Frames at {', '.join(f'{result.frame_times[at]:.1f}' for at in result.selected)} s: {result.picture}"
        )


COMMANDS = [train, evaluate, ask]
