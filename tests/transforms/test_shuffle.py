"""Grouping gives the same on disk as through Beam's own shuffle."""

import apache_beam as beam
import pytest
from apache_beam.runners.portability.fn_api_runner import FnApiRunner
from apache_beam.testing.util import assert_that, equal_to

from gift.transforms.engine.shuffle import Shuffler


@pytest.mark.parametrize("on_disk", [True, False])
def test_cogroup_keeps_the_sides_apart_when_one_comes_a_shuffle_later(tmp_path, on_disk):
    shuffler = Shuffler(str(tmp_path) if on_disk else None)
    with beam.Pipeline(FnApiRunner()) as pipeline:
        words = pipeline | beam.Create([("a", "ant"), ("a", "ape"), ("b", "bee")])
        counts = shuffler.group("count", words) | beam.FlatMapTuple(
            lambda key, values: [(key.replace("b", "c"), len(list(values)))]
        )
        joined = shuffler.cogroup("join", words, counts) | beam.MapTuple(lambda key, a, b: (key, sorted(a), b))
        assert_that(joined, equal_to([("a", ["ant", "ape"], [2]), ("b", ["bee"], []), ("c", [], [1])]))
