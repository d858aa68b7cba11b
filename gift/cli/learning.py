"""`gift train`, `gift eval` and `gift ask`."""

import os
import shlex
from typing import Any

import click

from gift.cli.options import echo_json, echo_table, json_option, settings_options


@click.command()
@click.argument("folder", metavar="DIR")
@click.option("--to", "run", required=True, metavar="RUN", help="The run's folder. The same command resumes it.")
@click.option("--preset", type=click.Choice(["tiny", "base", "paper"]), default="tiny", show_default=True)
@settings_options
@json_option
def train(folder: str, run: str, preset: str, config: str | None, overrides: tuple[str, ...], as_json: bool) -> None:
    """Train VEGAS on a dataset's shards."""
    from gift.learning import vegas
    from gift.settings import pairs

    losses = vegas.train(folder, run, preset=preset, config=config, settings=pairs(overrides))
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
    "--kind", type=click.Choice(["joint", "traits", "sampler", "reactions"]), default="joint", show_default=True
)
@click.option("--choices", type=click.IntRange(0), default=500, show_default=True, help="Most multiple-choice records.")
@click.option("--open-answers", type=click.IntRange(0), default=30, show_default=True, help="Most open records.")
@click.option("--judge-url", metavar="URL", help="An OpenAI-compatible API that judges open answers.")
@click.option("--judge-model", metavar="NAME", help="The judge's model.")
@json_option
def evaluate(run: str, folder: str, as_json: bool, **options: Any) -> None:
    """Measure how much a run uses subtitles, audio and video."""
    from gift.learning import vegas

    result = vegas.evaluate(run, folder, **options)
    if as_json:
        echo_json(result)
        return
    for metric, table in result.scores.items():
        chance = f", chance {result.chance:.1%}" if result.chance and metric == "multiple choice" else ""
        click.echo(f"{metric} ({table['all'].count} records{chance})")
        rows = [(name, score, result.gains[metric].get(name, "")) for name, score in table.items()]
        echo_table([("given", "score (95% interval)", "`all` is ahead by"), *rows])
    click.echo(f"The plot is {run}/evaluation.png, and every answer is in {run}/evaluation.json")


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
    click.echo(result.answer)
    if result.picture:
        click.echo(
            f"Frames at {', '.join(f'{result.frame_times[at]:.1f}' for at in result.selected)} s: {result.picture}"
        )


COMMANDS = [train, evaluate, ask]
