"""The two requests about a clip: one for proposals, and one for repairs, a rereading and a second look."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from gift.runtime.completions import Body, as_data, json_request
from gift.schemas.types import Timed
from gift.transforms.elements import Ground, Question
from gift.transforms.propose.cast import Cast
from gift.transforms.propose.events import event_name
from gift.transforms.propose.replies import Proposed, Sighting, reply_schema
from gift.transforms.questions.facts import Facts
from gift.transforms.routes.prompt_files import read_prompts
from gift.transforms.settings import ProposeSettings

_BUILT_IN = Path(__file__).with_name("prompts")


class Wanted(NamedTuple):
    """`new` questions on these topics, and the `given` ones explained."""

    new: int
    topics: Sequence[str]
    given: Sequence[Question]


class Prompting(NamedTuple):
    settings: ProposeSettings
    prompts: Mapping[str, str]
    reasoning_effort: str | None


def proposer_prompts(folder: str | None) -> dict[str, str]:
    return read_prompts(_BUILT_IN, folder, "propose.prompts")


def scene_data(facts: Facts, cast: Cast, events: Mapping[str, Ground]) -> dict[str, object]:
    people = [
        {
            "id": name,
            "is": cast.reference(name),
            "in_view": [_times(presence) for presence in facts.staging.presences.get(person.id, [])],
        }
        for name, person in cast.people.items()
    ]
    rows = []
    for name, ground in events.items():
        claim, (start, end) = ground.claim, _times(ground.claim)
        row = {"id": name, "start": start, "end": end, "event": event_name(claim), "person": cast.id_of(claim.person)}
        rows.append(row | _without_nulls(toward=cast.id_of(claim.toward), quote=claim.quote))
    return {"clip": _times(facts.span), "people": people, "events": rows}


class Requests:
    """Each holds the whole scene and its frames."""

    def __init__(self, prompting: Prompting, scene: dict[str, object], frames: Sequence[bytes], wanted: Wanted) -> None:
        self._prompting, self._scene, self._frames, self._wanted = prompting, scene, frames, wanted

    def first(self) -> Body:
        count, topics, given = self._wanted
        task = _without_nulls(write=count, topics=list(topics) if count else None, given=self._given())
        return self._body(task, most_records=count + len(given))

    def second(
        self, faulty: Sequence[tuple[Proposed, str]], passed: Sequence[Proposed], sightings: Sequence[Sighting]
    ) -> Body:
        """Sightings go without their person, so that the look can fail."""
        rereads = [{"number": at, "record": replace(own, sightings=[])} for at, own in enumerate(passed, 1)]
        repairs = [{"record": proposed, "fault": fault} for proposed, fault in faulty]
        looks = [
            {"number": number, "start": seen.start, "end": seen.end, "action": f"someone {seen.action}"}
            for number, seen in enumerate(sightings, 1)
        ]
        task = _without_nulls(
            given=self._given(), repair=repairs or None, reread=rereads or None, look_again=looks or None
        )
        return self._body(task, most_records=len(faulty), is_second=True)

    def _given(self) -> list[dict[str, object]] | None:
        given = [question.annotation for question in self._wanted.given if question.annotation]
        return [{"number": at, "question": q.question, "answer": q.answer} for at, q in enumerate(given, 1)] or None

    def _body(self, task: Body, *, most_records: int, is_second: bool = False) -> Body:
        settings, prompts, effort = self._prompting
        sees, has_given = bool(self._frames), bool(self._wanted.given)
        parts = {"propose": True, "frames": sees, "explain": has_given, "repair": is_second}
        instructions = "\n\n".join(prompts[name].strip() for name, is_needed in parts.items() if is_needed)
        schema = reply_schema(
            most_records=max(1, most_records),
            sees=sees,
            has_given=has_given,
            has_looks="look_again" in task,
            has_doubts="reread" in task,
        )
        options = {"max_completion_tokens": settings.max_tokens, "reasoning_effort": effort}
        data = as_data(self._scene | task)
        return json_request(settings.model or "", instructions, data, schema, "records", self._frames, **options)


def _times(span: Timed) -> tuple[float, float]:
    return round(span.start, 1), round(span.end, 1)


def _without_nulls(**fields: object) -> Body:
    return {name: value for name, value in fields.items() if value is not None}
