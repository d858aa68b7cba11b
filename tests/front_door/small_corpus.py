"""Real builds that take seconds: drawn cells with subtitles and questions, and few models."""

import csv

from gift import Dataset, build
from gift.review.catalogue import Catalogue
from gift.review.ledger import Ledger
from gift.review.standing import Standing
from gift.schemas.ids import source_of
from tests.making import ffmpeg

LIGHT = {
    "decode.frames": 2,
    "score.keep": 2,
    "ingest.test_share": 0,
    "ingest.validation_share": 0,
    **{f"perceive.{name}.enabled": False for name in ("faces", "voice", "sounds", "scene")},
}
LINES = {"a": "We leave at noon.", "b": "Nobody told me about this.", "c": "That was the last ticket."}
QUESTIONS = [
    ["a", "When do thay leave?", "At midday.", 0.2, 2.5],
    ["a", "What is on the screen?", "A test pattern.", 0.2, 2.5],
    ["b", "Why are they cross?", "They were not informed.", 0.2, 2.5],
    ["c", "What has run out?", "The seats.", 0.2, 2.5],
]


def make_corpus(folder):
    (folder / "videos").mkdir()
    for at, (name, line) in enumerate(LINES.items()):
        picture = f"life=s=16x12:r=10:seed={at + 1},scale=160:120:flags=neighbor"
        ffmpeg(f"-f lavfi -i {picture} -t 3 -pix_fmt yuv420p", folder / f"videos/{name}.mp4")
        (folder / f"videos/{name}.srt").write_text(f"1\n00:00:00,300 --> 00:00:02,000\n{line}\n")
    write_questions(folder, QUESTIONS)


def write_questions(folder, rows):
    with (folder / "questions.csv").open("w", newline="") as file:
        csv.writer(file).writerows([["video", "question", "answer", "start", "end"], *rows])


def build_in(folder, source="videos", settings=None, **options):
    questions = folder / "questions.csv"
    return build(
        folder / source,
        folder / "out",
        questions=questions,
        settings=LIGHT | (settings or {}),
        progress=False,
        **options,
    )


def decide(out, record, verdict, **text):
    """As the review page does."""
    dataset, source_id = Dataset(out), source_of(record.clip_id)
    subject = Catalogue(dataset).subject(record)
    ledger = Ledger(out, Standing(dataset).homes)
    ledger.decide(record_id=record.id, source_id=source_id, verdict=verdict, subject=subject, **text)


def asked(out):
    return {record.instruction: record for record in Dataset(out).records() if record.provenance.question_origin}


def snapshot(out):
    """Every file that is the dataset's, and its plan."""
    files = [path for path in out.rglob("*") if path.is_file() and path.relative_to(out).parts[0] != "work"]
    return {path: path.read_bytes() for path in (*files, out / "work/plan.json")}


def without_twins(dataset):
    """Records on which a decision touches no other."""
    return [record for record in dataset.records("traits") if record.twin_group is None]
