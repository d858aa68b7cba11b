"""Which clip each annotation is about, and how its labels apply to the file."""

from msgspec.structs import replace

from gift.schemas.types import Evidence, Span
from gift.transforms.elements import Annotation, Probe, Source

_LONGEST_SECONDS = 900
_SHORTEST_SECONDS = 0.05
_ROUNDED_END = 0.25  # Corpora round the end of a whole video.
_CUT_SLACK = 1.0  # A file this much longer than its annotation's span is still that span alone.


def annotated_spans(source: Source, seconds: float, cuts: list[Span]) -> tuple[dict[Span, list[Annotation]], list[str]]:
    """Every clip with its annotations, and what was wrong with any annotation's span."""
    spans: dict[Span, list[Annotation]] = {span: [] for span in cuts}
    problems = []
    for annotation in source.annotations:
        fitted = (_fitted(label, source.probe) for label in annotation.labels)
        annotation = replace(annotation, labels=[label for label in fitted if label])
        span = _span_of(annotation, seconds)
        about = f"{annotation.origin} ({annotation.question or 'a label'})"
        if source.probe.media == "image":
            spans[cuts[0]].append(annotation)
        elif span.seconds < _SHORTEST_SECONDS:
            problems.append(f"{about} starts at {span.start:g} s, but the media ends at {seconds:g} s")
        elif span.seconds > _LONGEST_SECONDS:
            problems.append(f"{about} covers {span.seconds:.0f} s; give a start and end within {_LONGEST_SECONDS} s")
        else:
            spans.setdefault(span, []).append(annotation)
    return spans, problems


def _span_of(annotation: Annotation, seconds: float) -> Span:
    start = annotation.start or 0.0
    end = min(annotation.end or seconds, seconds)
    if annotation.may_be_cut and seconds < (annotation.end or 0) - start + _CUT_SLACK:
        return Span(0.0, seconds)
    return Span(start, seconds if seconds - end < _ROUNDED_END else end)


def _fitted(label: Evidence, probe: Probe) -> Evidence | None:
    """A corpus's label as it applies to this file: none for a modality that it lacks, and its box as fractions."""
    seen = probe.media != "audio"
    heard = bool(probe.sounds)
    if not {"face": seen, "voice": heard, "sound": heard}.get(label.modality, True):
        return None
    if label.modality == "scene" and not (seen and heard):  # All that there is to go by is one modality.
        label = replace(label, modality="face" if seen else "voice")
    if label.box and probe.image_size:
        shares = (side / probe.image_size[at % 2] for at, side in enumerate(label.box))
        return replace(label, box=[round(min(1.0, max(0.0, share)), 3) for share in shares])
    return label
