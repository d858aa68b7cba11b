"""Corpora of questions and reactions, in their published layouts."""

import re
from collections.abc import Mapping

from msgspec.structs import replace

from gift.runtime import storage
from gift.runtime.errors import InputError
from gift.schemas.types import Failure, Reaction, Split
from gift.transforms.elements import Annotation
from gift.transforms.ingest.importers.options import choices
from gift.transforms.ingest.importers.rows import AnnotationFile, Corpus, Imported, each_row, span_fields
from gift.transforms.ingest.importers.sdk_folds import published_folds
from gift.transforms.ingest.splits import split_in_file_name
from gift.transforms.ingest.text.table_rows import Row
from gift.transforms.ingest.text.tables import parse_json

_SOCIAL_IQ_LINE = re.compile(r"(?im)^\s*([qai])(?:\d*[ \t]*:|\d+[ \t.)])[ \t]*(.*\S)")
SOCIAL_IQ_2_FILE = r"/qa_(train|val|test)\.json$"
_SOCIAL_IQ_WRONG_OPTIONS = 3
_TERMS = "see the corpus's terms"
SOCIAL_IQ_1 = Corpus("Social-IQ (Zadeh et al.)", _TERMS)
SOCIAL_IQ_2 = Corpus("Social-IQ 2.0 (Wilf et al.)", _TERMS)
NEXT_QA = Corpus("NExT-QA (Xiao et al.)", _TERMS)
TVQA = Corpus("TVQA (Lei et al.)", _TERMS)
VIDEO_CHATGPT = Corpus("VideoInstruct-100K (Maaz et al.)", _TERMS)
SOCRATIS = Corpus("Socratis (Deng et al.)", _TERMS)


def social_iq_2(file: AnnotationFile) -> Imported:
    """One of qa_train.json, qa_val.json and qa_test.json, or a folder that holds them."""
    walked = (found.path for found in storage.walk(file.uri) if re.search(SOCIAL_IQ_2_FILE, found.path))
    for path in [file.uri] if storage.stat(file.uri) else walked:
        yield from _timed_choices(replace(file, uri=path), SOCIAL_IQ_2)


def tvqa(file: AnnotationFile) -> Imported:
    return _timed_choices(file, TVQA)


def _timed_choices(file: AnnotationFile, corpus: Corpus) -> Imported:
    def convert(row: Row) -> Annotation:
        start, _, end = (row.optional("ts") or "").partition("-")
        fields = choices(row) | span_fields(start, end)
        return corpus.annotation(
            row.name("vid_name"), question=row.text("q"), split=split_in_file_name(file.uri), **fields
        )

    return each_row(file, file.table(["q", "vid_name", "a0"]), convert)


def social_iq_1(file: AnnotationFile) -> Imported:
    """VIDEO_trimmed.txt: a line `q1:` for each question, then `a1:` for right answers and `i1:` for wrong ones."""
    folds, notices = published_folds(file.uri, "socialiq_std_folds.py")
    yield from notices
    if storage.stat(file.uri):
        yield from _social_iq_video(file, file.uri, folds)
        return
    for path in (found.path for found in storage.walk(file.uri) if found.path.endswith(".txt")):
        try:
            yield from _social_iq_video(file, path, folds)
        except InputError as error:
            yield Failure(path, "import", str(error))


def _social_iq_video(file: AnnotationFile, path: str, folds: Mapping[str, Split]) -> Imported:
    video = path.rpartition("/")[2].removesuffix(".txt").removesuffix("_trimmed")
    blocks: list[dict[str, list[str]]] = []
    read = file.text(path)
    yield from read.notices(path, "import")
    for kind, text in _SOCIAL_IQ_LINE.findall(read.text):
        if kind.lower() == "q":
            blocks.append({"q": [], "a": [], "i": []})
        if blocks:
            blocks[-1][kind.lower()].append(text)
    for block in blocks:
        if not block["a"]:
            yield Failure(path, "import", f"the question {block['q'][0]!r} has no right answer")
            continue
        options = sorted({block["a"][0], *block["i"][:_SOCIAL_IQ_WRONG_OPTIONS]})
        choice = {"options": options, "answer_index": options.index(block["a"][0])} if block["i"] else {}
        names = [f"{video}_trimmed-out", f"{video}_trimmed"]
        yield SOCIAL_IQ_1.annotation(
            video, other_names=names, question=block["q"][0], answer=block["a"][0], split=folds.get(video), **choice
        )


def next_qa(file: AnnotationFile) -> Imported:
    """In the multiple-choice file `answer` is an index, in the open one it is text. Types CW and CH are causal."""

    def convert(row: Row) -> Annotation:
        question = row.text("question")
        return NEXT_QA.annotation(
            row.name("video"),
            question=f"{question[0].upper()}{question[1:].rstrip('?')}?",
            role="causal" if (row.optional("type") or "").upper().startswith("C") else "joint",
            split=split_in_file_name(file.uri),
            **choices(row, "answer"),
        )

    return each_row(file, file.table(["video", "question", "answer"]), convert)


def video_chatgpt(file: AnnotationFile) -> Imported:
    def convert(row: Row) -> Annotation:
        video = row.name("video_id|video_name")
        return VIDEO_CHATGPT.annotation(video, question=row.text("q"), answer=row.text("a"), role="descriptive")

    return each_row(file, file.table(["q", "a", "video_id|video_name"]), convert)


def socratis(file: AnnotationFile) -> Imported:
    """{pair id: [[image, caption, emotions, explanations, demographics], …]}. The demographics are left behind."""
    read = file.text()
    yield from read.notices(file.uri, "import")
    pairs = parse_json(read.text)
    if not isinstance(pairs, dict):
        raise InputError("Socratis is one JSON object, from a pair's id to its reactions")
    for pair, entries in pairs.items():
        try:
            reactions = [
                Reaction(emotion.strip().lower(), " ".join(reason.split()), f"viewer {viewer}")
                for viewer, entry in enumerate(entries, 1)
                for emotion, reason in zip(_listed(entry[2]), _listed(entry[3]), strict=True)
                if emotion.strip() and reason.strip()
            ]
            image, caption = (text.strip() for text in entries[0][:2])
            yield SOCRATIS.annotation(image, caption=caption, reactions=reactions, split=split_in_file_name(file.uri))
        except (AttributeError, LookupError, TypeError, ValueError):
            yield Failure(file.uri, "import", f"pair {pair}: it is not [image, caption, emotions, explanations, …]")


def _listed(value: str | list[str]) -> list[str]:
    return [value] if isinstance(value, str) else value
