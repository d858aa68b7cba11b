"""Corpora of questions and reactions, in their published layouts."""

import re

from gift.runtime import storage
from gift.runtime.errors import InputError
from gift.schemas.types import Failure, Reaction
from gift.transforms.elements import Annotation
from gift.transforms.ingest.importers.plain import choices
from gift.transforms.ingest.importers.rows import AnnotationFile, Corpus, Imported, each_row, span_fields
from gift.transforms.ingest.splits import split_in_file_name
from gift.transforms.ingest.text.encoding import MAX_TABLE_BYTES, decode_text, read_bytes
from gift.transforms.ingest.text.tables import Row, parse_json, read_rows

_SOCIAL_IQ_LINE = re.compile(r"(?im)^\s*([qai])\d*\s*:[ \t]*(.*\S)")
_SOCIAL_IQ_WRONG_OPTIONS = 3
_TERMS = "see the corpus's terms"
SOCIAL_IQ_1 = Corpus("Social-IQ (Zadeh et al.)", _TERMS)
SOCIAL_IQ_2 = Corpus("Social-IQ 2.0 (Wilf et al.)", _TERMS)
NEXT_QA = Corpus("NExT-QA (Xiao et al.)", _TERMS)
TVQA = Corpus("TVQA (Lei et al.)", _TERMS)
VIDEO_CHATGPT = Corpus("VideoInstruct-100K (Maaz et al.)", _TERMS)
SOCRATIS = Corpus("Socratis (Deng et al.)", _TERMS)


def social_iq_2(file: AnnotationFile) -> Imported:
    return _timed_choices(file, SOCIAL_IQ_2)


def tvqa(file: AnnotationFile) -> Imported:
    return _timed_choices(file, TVQA)


def _timed_choices(file: AnnotationFile, corpus: Corpus) -> Imported:
    def convert(row: Row) -> Annotation:
        start, _, end = (row.optional("ts") or "").partition("-")
        fields = choices(row) | span_fields(start, end)
        return corpus.annotation(
            row.name("vid_name"), question=row.text("q"), split=split_in_file_name(file.uri), **fields
        )

    return each_row(file, read_rows(file.uri, ["q", "vid_name", "a0"]), convert)


def social_iq_1(file: AnnotationFile) -> Imported:
    """VIDEO_trimmed.txt: a line `q1:` for each question, then `a1:` for right answers and `i1:` for wrong ones."""
    if storage.stat(file.uri):
        yield from _social_iq_video(file.uri)
        return
    for path in (found.path for found in storage.walk(file.uri) if found.path.endswith(".txt")):
        try:
            yield from _social_iq_video(path)
        except InputError as error:
            yield Failure(path, "import", str(error))


def _social_iq_video(path: str) -> Imported:
    video = path.rpartition("/")[2].removesuffix(".txt").removesuffix("_trimmed")
    blocks: list[dict[str, list[str]]] = []
    for kind, text in _SOCIAL_IQ_LINE.findall(decode_text(read_bytes(path, MAX_TABLE_BYTES))):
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
        yield SOCIAL_IQ_1.annotation(video, other_names=names, question=block["q"][0], answer=block["a"][0], **choice)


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

    return each_row(file, read_rows(file.uri, ["video", "question", "answer"]), convert)


def video_chatgpt(file: AnnotationFile) -> Imported:
    def convert(row: Row) -> Annotation:
        video = row.name("video_id" if row.has("video_id") else "video_name")
        return VIDEO_CHATGPT.annotation(video, question=row.text("q"), answer=row.text("a"), role="descriptive")

    return each_row(file, read_rows(file.uri, ["q", "a", "video_id|video_name"]), convert)


def socratis(file: AnnotationFile) -> Imported:
    """{pair id: [[image, caption, emotions, explanations, demographics], …]}. The demographics are left behind."""
    pairs = parse_json(decode_text(read_bytes(file.uri, MAX_TABLE_BYTES)))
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
