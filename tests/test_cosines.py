import tracemalloc
from unittest import mock

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from sklearn.metrics.pairwise import cosine_similarity

from glyphtf.cosines import nearest_by_cosine

VECTORS = arrays("int8", st.tuples(st.integers(1, 9), st.just(3)), elements=st.integers(-3, 3))


@settings(derandomize=True, deadline=None, max_examples=50)
@given(VECTORS, VECTORS, st.integers(1, 10))
def test_it_finds_what_sorting_all_the_cosines_does(queries, candidates, k):
    with mock.patch("glyphtf.cosines._BLOCK", 20):
        rows, cosines = nearest_by_cosine(queries, candidates, k)
    expected = cosine_similarity(queries, candidates)
    np.testing.assert_allclose(cosines, -np.sort(-expected)[:, :k], atol=1e-6)
    np.testing.assert_allclose(cosines, np.take_along_axis(expected, rows, 1), atol=1e-6)
    assert all(len(set(row)) == len(row) for row in rows)


def test_a_query_may_skip_its_own_row():
    vectors = np.array([[1, 0], [2, 1], [0, 1]])
    rows, _ = nearest_by_cosine(vectors, vectors, 5, skip=np.array([0, 1, -1]))
    assert rows.tolist() == [[1, 2], [0, 2], [2, 1]]


def test_no_queries_or_no_candidates():
    some, none = np.ones((2, 3)), np.ones((0, 3))
    assert nearest_by_cosine(none, some, 1)[0].shape == (0, 1)
    assert nearest_by_cosine(some, none, 1)[0].shape == (2, 0)


def test_memory_does_not_grow_with_the_queries():
    vectors = np.random.default_rng(0).normal(size=(8000, 16))  # all their cosines take 256 MB
    tracemalloc.start()
    rows, _ = nearest_by_cosine(vectors, vectors, 1)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 80e6
    assert rows.ravel().tolist() == list(range(8000))
