"""A batch as folders, for a model that reads files: `python -m benchmarks.proposals.folders unpack|pack DIR FOLDER`."""

import json
from pathlib import Path

import click

from gift.runtime.completions import images_of, schema_of, text_of


@click.group(help=__doc__)
def main() -> None:
    pass


@main.command(help="A folder for each waiting request, with nothing but what the request holds.")
@click.argument("dataset", metavar="DIR", type=click.Path(exists=True, path_type=Path))
@click.argument("folder", type=click.Path(path_type=Path))
def unpack(dataset: Path, folder: Path) -> None:
    for line in (dataset / "batch" / "requests.jsonl").read_bytes().splitlines():
        request = json.loads(line)
        own, body = folder / request["custom_id"], request["body"]
        own.mkdir(parents=True, exist_ok=True)
        instructions, data = text_of(body)
        (own / "system.txt").write_text(instructions, encoding="utf-8")
        (own / "user.json").write_text(data, encoding="utf-8")
        (own / "schema.json").write_text(json.dumps(schema_of(body), separators=(",", ":")))
        for number, image in enumerate(images_of(body), 1):
            (own / f"frame-{number:02}.jpg").write_bytes(image)


@main.command(help="Each folder's reply, as a line of a batch's output.")
@click.argument("dataset", metavar="DIR", type=click.Path(exists=True, path_type=Path))
@click.argument("folder", type=click.Path(exists=True, path_type=Path))
@click.option("--name", default="reply.json", help="The file in each folder that holds its reply.")
def pack(dataset: Path, folder: Path, name: str) -> None:
    with (dataset / "batch" / f"{folder.name}.jsonl").open("w") as file:
        for reply in sorted(folder.glob(f"*/{name}")):
            choice = {"message": {"content": reply.read_text(encoding="utf-8")}, "finish_reason": "stop"}
            response = {"status_code": 200, "body": {"choices": [choice]}}
            print(json.dumps({"custom_id": reply.parent.name, "response": response}), file=file)


if __name__ == "__main__":
    main()
