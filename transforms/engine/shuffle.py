"""Grouping and redistribution. On one machine they spill to disk, as Beam's local runner would use memory."""

import contextlib
import itertools
import os
import pickle
import sqlite3
import tempfile
import uuid
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import apache_beam as beam
from apache_beam.transforms.window import GlobalWindows

from gift.transforms.engine.progress import expect

_SMALL = 64
_ROWS_A_WRITE = 2000


@dataclass(frozen=True)
class Shuffler:
    """`folder` is set only where every worker is the launching process."""

    folder: str | None = None

    @property
    def is_local(self) -> bool:
        return self.folder is not None

    def group(self, label: str, *pairs: beam.PCollection) -> beam.PCollection:
        """(text key, value) pairs of all the inputs, as (key, values)."""
        if self.folder is None:
            merged = _merged(label, pairs)
            typed = merged | f"{label}.type" >> beam.Map(lambda pair: pair).with_output_types(tuple[str, Any])
            return typed | label >> beam.GroupByKey()
        path = os.path.join(self.folder, f"{uuid.uuid4().hex}.sqlite")
        spilled = [part | f"{label}.spill{at}" >> beam.ParDo(_Spill(path)) for at, part in enumerate(pairs)]
        done = _merged(label, spilled) | f"{label}.wait" >> beam.GroupByKey()
        return done | label >> beam.FlatMap(lambda _: _read_groups(path))

    def cogroup(self, label: str, left: beam.PCollection, right: beam.PCollection) -> beam.PCollection:
        """Two collections of (text key, value), as (key, left values, right values). A key's values fit in memory."""
        sides = [pairs | f"{label}.side{side}" >> beam.Map(_on_side, side) for side, pairs in enumerate((left, right))]
        return self.group(label, *sides) | f"{label}.sides" >> beam.Map(_by_side)

    def spread(
        self,
        label: str,
        elements: beam.PCollection,
        progress: Sequence[str] = (),
        together: Callable[[Any], str] | None = None,
    ) -> beam.PCollection:
        """The same elements, dealt out afresh, so that fusion does not chain their work to what came before.

        `progress` names the bars that count them. Elements with the same `together` go to one worker.
        """
        if self.folder is not None:
            return elements | label >> beam.ParDo(_Barrier(self.folder, progress))
        # Not Reshuffle: on Flink, it left each source's clips with the worker that decoded them.
        key = together or (lambda _: uuid.uuid4().hex[:4])
        keyed = elements | f"{label}.key" >> beam.Map(lambda element: (key(element), element))
        return self.group(label, keyed) | f"{label}.unkey" >> beam.FlatMap(lambda group: group[1])


def _merged(label: str, parts: Sequence[beam.PCollection]) -> beam.PCollection:
    """Each transform costs the local runner some milliseconds, even a Flatten of one."""
    return parts[0] if len(parts) == 1 else parts | f"{label}.merge" >> beam.Flatten()


def _on_side(pair: tuple[str, Any], side: int) -> tuple[str, Any]:
    return pair[0], (side, pair[1])


def _by_side(group: tuple[str, Iterable[Any]]) -> tuple[str, Any, Any]:
    key, members = group
    sides: tuple[list[Any], list[Any]] = ([], [])
    for side, value in members:
        sides[side].append(value)
    return key, *sides


class _Barrier(beam.DoFn):
    """Holds a bundle on disk until it is whole. The local runner makes one bundle of a whole collection."""

    def __init__(self, folder: str, bars: Sequence[str]) -> None:
        self._folder = folder
        self._bars = bars

    def start_bundle(self) -> None:
        self._file = tempfile.TemporaryFile(dir=self._folder)  # noqa: SIM115
        self._count = 0

    def process(self, element: Any) -> None:
        pickle.dump(element, self._file)
        self._count += 1
        for bar in self._bars:
            expect(bar)

    def finish_bundle(self) -> Iterator[Any]:
        with self._file:
            self._file.seek(0)
            for _ in range(self._count):
                yield GlobalWindows.windowed_value(pickle.load(self._file))


class _Spill(beam.DoFn):
    def __init__(self, path: str) -> None:
        self._path = path

    def start_bundle(self) -> None:
        self._rows: list[tuple[bytes, bytes]] = []

    def process(self, pair: tuple[str, Any]) -> None:
        self._rows.append((pair[0].encode(errors="surrogateescape"), pickle.dumps(pair[1])))
        if len(self._rows) >= _ROWS_A_WRITE:
            self._flush()

    def finish_bundle(self) -> Iterator[Any]:
        self._flush()
        yield GlobalWindows.windowed_value(("spilled", True))

    def _flush(self) -> None:
        with contextlib.closing(sqlite3.connect(self._path)) as database, database:
            database.executescript(
                "pragma synchronous=off; pragma journal_mode=off; create table if not exists pairs(key, value);"
                "create index if not exists by_key on pairs(key)"
            )
            database.executemany("insert into pairs values (?, ?)", self._rows)
        self._rows.clear()


@dataclass(frozen=True)
class _LargeGroup:
    """Read from disk as it is iterated. Beam pickles elements to estimate their size, so no generator will do."""

    path: str
    key: bytes

    def __iter__(self) -> Iterator[Any]:
        with contextlib.closing(sqlite3.connect(self.path)) as database:
            yield from (
                pickle.loads(v) for (v,) in database.execute("select value from pairs where key = ?", [self.key])
            )


def _read_groups(path: str) -> Iterator[tuple[str, Iterable[Any]]]:
    with contextlib.closing(sqlite3.connect(path)) as database:
        rows = database.execute("select key, value from pairs order by key")
        for key, group in itertools.groupby(rows, lambda row: row[0]):
            first = [pickle.loads(value) for _, value in itertools.islice(group, _SMALL)]
            yield key.decode(errors="surrogateescape"), first if len(first) < _SMALL else _LargeGroup(path, key)
    os.unlink(path)
