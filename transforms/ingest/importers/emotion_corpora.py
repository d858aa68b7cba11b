"""Corpora of labelled emotions and sounds, in their published layouts."""

import re

from gift.runtime import storage
from gift.runtime.errors import InputError
from gift.schemas.cues import Cue
from gift.schemas.labels import Emotion, WordsLabel, canonical_label
from gift.transforms.elements import Annotation
from gift.transforms.ingest.corpus_folders import MELD_FOLDERS
from gift.transforms.ingest.importers.rows import AnnotationFile, Corpus, Imported, each_row
from gift.transforms.ingest.splits import split_in_file_name
from gift.transforms.ingest.text.table_rows import Row

RAVDESS = Corpus("RAVDESS (Livingstone and Russo)", "CC BY-NC-SA 4.0")
CREMA_D = Corpus("CREMA-D (Cao et al.)", "ODbL 1.0")
AUDIOCAPS = Corpus("AudioCaps (Kim et al.)", "academic use; see the corpus's terms")
EXPW = Corpus("Expression in-the-Wild (Zhang et al.)", "non-commercial research; see the corpus's terms")
MELD = Corpus("MELD (Poria et al.)", "GPL-3.0")

_RAVDESS_NAME = re.compile(r"(0[123])-0[12]-0([1-8])-0[12]-0[12]-0[12]-(\d\d)\.\w+")
_RAVDESS_EMOTIONS = [
    Emotion.NEUTRAL,
    Emotion.CALM,
    Emotion.HAPPY,
    Emotion.SAD,
    Emotion.ANGRY,
    Emotion.FEARFUL,
    Emotion.DISGUSTED,
    Emotion.SURPRISED,
]
_RAVDESS_CHANNELS = {"01": ("face", "voice"), "02": ("face",), "03": ("voice",)}
_CREMA_EMOTIONS = {
    "A": Emotion.ANGRY,
    "D": Emotion.DISGUSTED,
    "F": Emotion.FEARFUL,
    "H": Emotion.HAPPY,
    "N": Emotion.NEUTRAL,
    "S": Emotion.SAD,
}
_CREMA_MODALITIES = {1: "voice", 2: "face"}
_CREMA_IDS_A_MODALITY = 100_000
_EXPW_EMOTIONS = [
    Emotion.ANGRY,
    Emotion.DISGUSTED,
    Emotion.FEARFUL,
    Emotion.HAPPY,
    Emotion.SAD,
    Emotion.SURPRISED,
    Emotion.NEUTRAL,
]
_AUDIOCAPS_SECONDS = 10
_EXPW_COLUMNS = ("image", "face", "top", "left", "right", "bottom", "confidence", "label")


def ravdess(file: AnnotationFile) -> Imported:
    """The labels are in the file names: modality, channel, emotion, intensity, statement, repetition, actor."""
    for path in [file.uri] if storage.stat(file.uri) else (found.path for found in storage.walk(file.uri)):
        if match := _RAVDESS_NAME.fullmatch(path.rpartition("/")[2]):
            emotion = _RAVDESS_EMOTIONS[int(match[2]) - 1]
            labels = [RAVDESS.label(modality, Cue.EMOTION, emotion) for modality in _RAVDESS_CHANNELS[match[1]]]
            yield RAVDESS.annotation(match[0], labels=labels, person=f"ravdess-{match[3]}")


def crema_d(file: AnnotationFile) -> Imported:
    """tabulatedVotes.csv has every vote, with ids 1… for voice, 2… for face; summaryTable.csv has only the winners."""
    uri = file.uri if storage.stat(file.uri) else storage.join(file.uri, "processedResults", "tabulatedVotes.csv")

    def convert(row: Row) -> Annotation | None:
        name, labels = row.text("fileName"), []
        if row.has("VoiceVote"):
            for modality in ("voice", "face"):
                winners = row.text(f"{modality}Vote").upper().split(":")
                if not set(winners) <= set(_CREMA_EMOTIONS):
                    raise InputError(f"{':'.join(winners)!r} is not a CREMA-D emotion")
                emotions = [_CREMA_EMOTIONS[winner] for winner in winners]
                tied = CREMA_D.votes(modality, dict.fromkeys(emotions, 1))
                labels.append(tied if len(emotions) > 1 else CREMA_D.label(modality, Cue.EMOTION, emotions[0]))
        elif modality := _CREMA_MODALITIES.get(row.whole("") // _CREMA_IDS_A_MODALITY, ""):
            labels.append(CREMA_D.votes(modality, {label: row.whole(key) for key, label in _CREMA_EMOTIONS.items()}))
        return CREMA_D.annotation(name, labels=labels, person=f"crema-d-{name[:4]}") if labels else None

    return each_row(file, file.table(["fileName", "numResponses|VoiceVote"], uri), convert)


def audiocaps(file: AnnotationFile) -> Imported:
    def convert(row: Row) -> Annotation:
        video, start = row.text("youtube_id"), row.whole("start_time")
        end = start + _AUDIOCAPS_SECONDS
        return AUDIOCAPS.annotation(
            video,
            other_names=[f"{video}_{start}", f"Y{video}", f"{video}_{start}000_{end}000"],
            labels=[AUDIOCAPS.label("sound", Cue.CAPTION, row.text("caption"))],
            start=float(start),
            end=float(end),
            may_be_cut=True,
            split=split_in_file_name(file.uri),
        )

    return each_row(file, file.table(["youtube_id", "start_time", "caption"]), convert)


def meld(file: AnnotationFile) -> Imported:
    """Its raters saw and heard each clip, so the emotion belongs to no one modality. Each split restarts its ids."""
    split = split_in_file_name(file.uri)
    own_folders = MELD_FOLDERS[split] if split else ()
    not_in = [folder for other, folders in MELD_FOLDERS.items() if split and other != split for folder in folders]

    def convert(row: Row) -> Annotation:
        quote = _mended(row.text("Utterance"))
        labels = [
            MELD.label("scene", Cue.EMOTION, canonical_label(row.text("Emotion"))),
            MELD.label("scene", Cue.SENTIMENT, canonical_label(row.text("Sentiment"))),
            MELD.label("words", Cue.LINE, WordsLabel.SAID, quote=quote),
        ]
        stem = f"dia{row.whole('Dialogue_ID')}_utt{row.whole('Utterance_ID')}"
        name, *other_names = [*(f"{folder}/{stem}" for folder in own_folders), stem]
        return MELD.annotation(name, other_names=other_names, not_in=not_in, labels=labels, split=split)

    return each_row(file, file.table(["Utterance", "Emotion", "Dialogue_ID", "Utterance_ID"]), convert)


def _mended(text: str) -> str:
    """Some copies hold Windows punctuation as control characters."""
    return re.sub("[\x82-\x8c\x91-\x9c]", lambda sign: sign[0].encode("latin-1").decode("cp1252"), text)


def expw(file: AnnotationFile) -> Imported:
    """label.lst has one face a line, with its box in pixels; decoding scales the box to the picture."""
    read = file.text()
    rows = (
        Row(f"line {number}", dict(zip(_EXPW_COLUMNS, line.rsplit(None, 7), strict=False)))
        for number, line in enumerate(read.text.split("\n"), 1)
        if line.strip()
    )

    def convert(row: Row) -> Annotation:
        if not 0 <= (code := row.whole("label")) < len(_EXPW_EMOTIONS):
            raise InputError(f"the label {code} is not between 0 and 6")
        box = [float(row.whole(side)) for side in ("left", "top", "right", "bottom")]
        label = EXPW.label("face", Cue.EMOTION, _EXPW_EMOTIONS[code], box=box, person=f"face {row.whole('face') + 1}")
        return EXPW.annotation(row.name("image"), labels=[label])

    yield from each_row(file, rows, convert)
    yield from read.notices(file.uri, "import")
