"""A source's script, laid out for a terminal."""

import textwrap
from collections.abc import Iterator, Mapping

from gift.cli.escaping import on_one_line
from gift.schemas.types import Timed
from gift.showing.clock import clock
from gift.showing.script import CastMember, Line, Script
from gift.source_names import file_name

# Shares of a turn for which its speaker's face is in view.
_OFF_SCREEN_BELOW, _PARTLY_OFF_SCREEN_BELOW = 0.1, 0.75
_MOST_REFERENCES = 3
_NARROWEST_TEXT = 30
_ORIGINS = {"shards": "the shards", "work": "the work folder"}


def script_text(script: Script, width: int) -> str:
    parts = (_heading(script), _cast(script, width), _dialogue(script, width))
    return "\n\n".join("\n".join(part) for part in parts)


def _heading(script: Script) -> Iterator[str]:
    seconds = sum(clip.seconds for clip in script.clips)
    extent = "an image" if script.media == "image" else f"{clock(seconds)} in {_counted(len(script.clips), 'clip')}"
    name = f"{file_name(script.source_uri)} ({script.source_id})"
    yield on_one_line(f"{name}: {extent}, from {_ORIGINS[script.read_from]}")
    if not script.faces_sought and script.media != "audio":
        yield "Note: faces were not looked for, as perceive.faces.enabled is off."
    if script.missing:
        yield f"Note: there is no clip for {', '.join(map(_range, script.missing))}; see failures.jsonl."


def _cast(script: Script, width: int) -> Iterator[str]:
    yield "People" if script.people else "People: nobody was found."
    id_width = max((len(person.id) for person in script.people), default=0)
    for person in script.people:
        lead = f"  {on_one_line(person.id):<{id_width}}  "
        yield from _wrapped(lead, _activity(person, script), width)
        for reference in _references(person):
            yield from _wrapped(" " * len(lead), reference, width)


def _activity(person: CastMember, script: Script) -> str:
    if script.media == "image":
        return "in view"
    seen = f"in view {person.seconds_in_view:.1f} s" if person.seen else "never seen"
    spoken = f"speaks {person.seconds_spoken:.1f} s in {_counted(person.turns, 'turn')}"
    return f"{seen}; {spoken if person.heard else 'never heard'}"


def _references(person: CastMember) -> list[str]:
    texts = {reference.text for reference in person.references}
    if len(texts) <= 1:
        return [*texts] or ["(no reference picks them out)"]
    lines = [f"{_range(reference)}: {reference.text}" for reference in person.references]
    if len(lines) > _MOST_REFERENCES + 1:
        return [*lines[:_MOST_REFERENCES], f"and {len(lines) - _MOST_REFERENCES} more references, which --json lists"]
    return lines


def _dialogue(script: Script, width: int) -> Iterator[str]:
    yield "Dialogue" if script.turns else "Dialogue: no speech was found."
    by_id = {line.id: line for line in script.turns}
    time_width = max((len(clock(line.start)) for line in script.turns), default=0)
    who_width = max((len(_who(line)) for line in script.turns), default=0)
    for above, line in zip([None, *script.turns], script.turns, strict=False):
        lead = f"  {clock(line.start):>{time_width}}  {_who(line):<{who_width}}  "
        marks = "; ".join(_marks(line, above, by_id))
        words = line.text or "(no words made out)"
        yield from _wrapped(lead, f"[{marks}] {words}" if marks else words, width)


def _marks(line: Line, above: Line | None, by_id: Mapping[str, Line]) -> Iterator[str]:
    def named(turn_id: str) -> str:
        other = by_id.get(turn_id)
        if other is None:
            return "a turn in a missing clip"
        return _who(other) if other is above else f"{_who(other)} at {clock(other.start)}"

    if line.share_in_view is not None and line.share_in_view < _PARTLY_OFF_SCREEN_BELOW:
        yield "off screen" if line.share_in_view < _OFF_SCREEN_BELOW else "partly off screen"
    answered = line.replies_to
    is_to_above = above is not None and answered == above.id
    if line.role == "interruption":
        yield f"interrupts {named(answered)}" if answered else "interrupts"
    elif line.role == "backchannel":
        yield f"backchannel to {named(answered)}" if answered and not is_to_above else "backchannel"
    elif answered and not is_to_above:
        yield f"replies to {named(answered)}"
    # An overlap is marked once, on the later line, and only where no other mark implies it.
    implied = answered if line.role == "interruption" else None
    for other in (by_id[turn_id] for turn_id in line.overlaps if turn_id in by_id and turn_id != implied):
        if (other.start, other.id) < (line.start, line.id):
            yield f"overlaps {named(other.id)}"
    if line.gives_way_to:
        yield f"gives way to {named(line.gives_way_to)}"


def _who(line: Line) -> str:
    return on_one_line(line.person or (f"unsure ({line.speaker})" if line.speaker else "unsure"))


def _wrapped(lead: str, text: str, width: int) -> list[str]:
    first, *rest = textwrap.wrap(on_one_line(text), max(width - len(lead), _NARROWEST_TEXT)) or [""]
    return [lead + first, *(" " * len(lead) + line for line in rest)]


def _range(span: Timed) -> str:
    return f"{clock(span.start)} to {clock(span.end)}"


def _counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"
