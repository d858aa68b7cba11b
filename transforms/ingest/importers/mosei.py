"""CMU-MOSEI: CMU_MOSEI_Labels.csd for whole videos, or the label.csv that goes with its clips."""

import io
import json
import re
from collections.abc import Iterator

from gift.runtime.errors import InputError
from gift.schemas.cues import Cue
from gift.schemas.labels import Emotion, Sentiment, WordsLabel, canonical_label
from gift.schemas.types import Evidence
from gift.transforms.elements import Annotation
from gift.transforms.engine.notices import Notice
from gift.transforms.ingest.importers.rows import AnnotationFile, Corpus, Imported, each_row
from gift.transforms.ingest.importers.sdk_folds import published_folds
from gift.transforms.ingest.splits import split_named
from gift.transforms.ingest.text.encoding import MAX_TABLE_BYTES, read_bytes
from gift.transforms.ingest.text.not_speech import has_words, tidy, without_sounds
from gift.transforms.ingest.text.table_rows import Row

CMU_MOSEI = Corpus("CMU-MOSEI (Zadeh et al.)", "see the corpus's terms")
_WEAKLY = 0.99  # Of three raters' mean intensity, from 0 to 3. Below 1, at least one of them saw no such emotion.


def cmu_mosei(file: AnnotationFile) -> Imported:
    if file.uri.lower().endswith(".csd"):
        return _labelled_stretches(file)
    return each_row(file, file.table(["video_id", "clip_id", "label"]), _labelled_clip)


def _labelled_clip(row: Row) -> Annotation:
    try:
        labels = [_sentiment(float(row.text("label").replace(",", ".")))]
    except ValueError as error:
        raise InputError(f"the label {row.text('label')!r} is not a number") from error
    if has_words(quote := _spoken(row.optional("text") or "")):
        labels.append(CMU_MOSEI.label("words", Cue.LINE, WordsLabel.SAID, quote=quote))
    video, clip, split = row.text("video_id"), row.whole("clip_id"), split_named(row.optional("mode"))
    names = [f"{video}_{clip}"]  # CMU's own, in Segmented/Combined.
    return CMU_MOSEI.annotation(f"{video}/{clip}", other_names=names, labels=labels, person=video, split=split)


def _spoken(text: str) -> str:
    """Without the transcribers' marks: (umm), (stutter), ^, {lg} and [A Speaker:]. Clips cut some of those in two."""
    whole = without_sounds(re.sub(r"\^|\{[^{}]*\}", " ", text))
    return tidy(re.sub(r"\((?:um+|uh+|stutter)\b|\b(?:um+|uh+|stutter)\)|[\[\]()]", " ", whole))


def _sentiment(score: float) -> Evidence:
    sentiment = Sentiment.POSITIVE if score > 0 else Sentiment.NEGATIVE if score < 0 else Sentiment.NEUTRAL
    return CMU_MOSEI.label("scene", Cue.SENTIMENT, sentiment)


def _emotion(intensities: dict[str, float]) -> Evidence | None:
    """The strongest. Intensities are no votes, so it has no confidence; and a faint one is no label."""
    strongest = max(intensities.values())
    if 0 < strongest < _WEAKLY:
        return None
    names = sorted(canonical_label(name) for name, own in intensities.items() if own == strongest)
    return CMU_MOSEI.label("scene", Cue.EMOTION, " or ".join(names) if strongest else Emotion.NEUTRAL)


def _labelled_stretches(file: AnnotationFile) -> Imported:
    folds, notices = published_folds(file.uri, "cmu_mosei_std_folds.py")
    faint = 0
    for video, start, end, scores in _sequences(file.uri):
        labels = [_sentiment(scores.pop("sentiment"))]
        if emotion := _emotion(scores):
            labels.append(emotion)
        faint += emotion is None
        span = {"start": round(max(start, 0), 3), "end": round(end, 3)}
        yield CMU_MOSEI.annotation(video, labels=labels, split=folds.get(video), **span)
    yield from notices
    if faint:
        yield Notice(file.uri, "import", f"{faint} stretches get no emotion, as none reaches 1 of 3", "dropped")


def _sequences(uri: str) -> Iterator[tuple[str, float, float, dict[str, float]]]:
    import h5py

    try:
        with h5py.File(io.BytesIO(read_bytes(uri, MAX_TABLE_BYTES))) as sequences:
            root = sequences["All Labels"]
            names = json.loads(root["metadata/dimension names"][0])
            if "sentiment" not in names or len(names) < 2:
                raise ValueError("it has no sentiment and emotions")
            for video, data in root["data"].items():
                intervals, features = data["intervals"][:].tolist(), data["features"][:].tolist()
                for (start, end), scores in zip(intervals, features, strict=True):
                    yield video, start, end, dict(zip(names, scores, strict=True))
    except (OSError, LookupError, ValueError, TypeError, AttributeError, RuntimeError) as error:
        raise InputError(f"it is not CMU-MOSEI's label sequence: {error}") from error
