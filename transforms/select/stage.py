"""The select stage: drops near copies, then settles twins, label caps and composites among the clips that remain.

No step holds more than a bounded bucket of the corpus.
"""

from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import apache_beam as beam

from gift.transforms.elements import ClipRef, Verified
from gift.transforms.engine.shuffle import Shuffler
from gift.transforms.engine.store import Store
from gift.transforms.select import copies, topics
from gift.transforms.select.choosing import Choice
from gift.transforms.settings import SelectSettings

# The ids of a clip's records, in their open form, that take no part in twins or label caps. It is pickled.
Withdrawn = Callable[[ClipRef], Collection[str]]


class Selected(NamedTuple):
    ref: ClipRef
    choices: list[Choice]


@dataclass(eq=False)
class Select(beam.PTransform):
    """ClipRefs in, Selected out."""

    settings: SelectSettings
    withdrawn: Withdrawn
    store: Store
    shuffler: Shuffler

    def __post_init__(self) -> None:
        super().__init__("select")

    def expand(self, refs: beam.PCollection) -> beam.PCollection:
        return self._choose_among_records(self._drop_copies(refs))

    def _drop_copies(self, refs: beam.PCollection) -> beam.PCollection:
        sightings = refs | beam.FlatMap(copies.sightings, self.store)
        votes = self.shuffler.group("by landmark", sightings) | beam.FlatMap(copies.votes)
        clips = refs | "key clips" >> beam.Map(lambda ref: (ref.clip_id, ref))
        return self.shuffler.cogroup("with votes", clips, votes) | beam.Map(_screened, self.store)

    def _choose_among_records(self, screened: beam.PCollection) -> beam.PCollection:
        entrants = screened | beam.FlatMap(_entrants, self.store, self.withdrawn, self.settings)
        bucketed = self.shuffler.group("by topic", entrants) | beam.FlatMap(topics.into_buckets)
        choices = self.shuffler.group("by bucket", bucketed) | beam.FlatMap(topics.choose, self.settings)
        clips = screened | "key screened clips" >> beam.Map(lambda clip: (clip.ref.clip_id, clip))
        return self.shuffler.cogroup("with choices", clips, choices) | beam.Map(_with_choices)


def _screened(joined: tuple[str, list[ClipRef], list[copies.Vote]], store: Store) -> Selected:
    _, refs, votes = joined
    dropped = copies.judge_copy(refs[0], votes, store)
    return Selected(refs[0], [dropped] if dropped else [])


def _entrants(
    clip: Selected, store: Store, withdrawn: Withdrawn, settings: SelectSettings
) -> Iterator[tuple[str, topics.Entrant]]:
    is_copy = bool(clip.choices)
    if not is_copy:
        verified = store.get(clip.ref.results["verify"].name, Verified)
        yield from topics.entrants(clip.ref, verified, withdrawn(clip.ref), settings)


def _with_choices(joined: tuple[str, list[Selected], list[Choice]]) -> Selected:
    _, clips, choices = joined
    ref, earlier = clips[0]
    return Selected(ref, earlier + sorted(choices, key=lambda choice: choice.record_id or ""))
