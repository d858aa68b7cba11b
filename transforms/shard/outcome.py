"""What the graph hands back to the launcher: an entry for each file, never one for each record."""

from collections import defaultdict
from collections.abc import Iterable

from msgspec import Struct

from gift.schemas.types import Shard
from gift.transforms.clip import MEDIA_PARTS
from gift.transforms.elements import ClipRef
from gift.transforms.shard.tally import Tally, add_tallies

Engines = dict[str, list[str]]


class Outcome(Struct, frozen=True):
    """`batch_keys` name the cache entries behind the shards; `sources` has each source's uri by its id."""

    shards: list[Shard]
    tally: Tally
    batch_keys: list[str]
    engines: Engines
    sources: dict[str, str]


def engines_of(refs: Iterable[ClipRef]) -> Engines:
    """What computed each stage's results, whether in this run or in the one that cached them."""
    pairs = [(name, entry.engine) for ref in refs for name, entry in ref.results.items() if entry.engine]
    return _by_stage(("decode" if name in MEDIA_PARTS else name, engine) for name, engine in pairs)


def add_outcomes(parts: Iterable[Outcome]) -> Outcome:
    outcomes = list(parts)
    shards = [shard for outcome in outcomes for shard in outcome.shards]
    engines = [(name, engine) for outcome in outcomes for name, own in outcome.engines.items() for engine in own]
    return Outcome(
        shards=sorted(shards, key=lambda shard: shard.path),
        tally=add_tallies(outcome.tally for outcome in outcomes),
        batch_keys=[key for outcome in outcomes for key in outcome.batch_keys],
        engines=_by_stage(engines),
        sources={source_id: uri for outcome in outcomes for source_id, uri in outcome.sources.items()},
    )


def _by_stage(pairs: Iterable[tuple[str, str]]) -> Engines:
    engines = defaultdict(list)
    for stage, engine in sorted(set(pairs)):
        engines[stage].append(engine)
    return dict(engines)
