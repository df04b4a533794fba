import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse

from assets.ngram_fitting import count, ngrams_of, quantized, ridge


def test_overlapping_ngrams_are_counted_across_spaces_and_spellings():
    ngrams = ngrams_of(["ハハ", "T恤"])
    names = ["".join(map(chr, ngram[ngram > 0])) for ngram in ngrams]
    counts = count(ngrams, ["は ﾊハｔ恤"]).toarray()[0]
    assert dict(zip(names, counts, strict=True)) == {"は": 3, "はは": 2, "t恤": 1, "恤": 1}


@settings(max_examples=20, derandomize=True, deadline=None)
@given(st.integers(0, 1000))
def test_ridge_solves_the_normal_equations(seed):
    random = np.random.default_rng(seed)
    counts = random.poisson(0.5, (30, 8)).astype("float32")
    targets = random.normal(size=(30, 3)).astype("float32")
    weights, penalties = random.uniform(0.1, 5, 30), random.uniform(0.3, 3, 8)
    weighted = counts.T * weights
    expected = np.linalg.solve(weighted @ counts + np.diag(penalties), weighted @ targets)
    found = ridge(sparse.csr_array(counts), targets, weights, penalties)
    np.testing.assert_allclose(found, expected, atol=1e-4)


def test_quantizing_scales_each_row_by_its_largest_value():
    codes, scales = quantized(np.array([[3.5, -1.1], [0, 0], [0.3, -7]]), largest_code=7)
    assert codes.tolist() == [[7, -2], [0, 0], [0, -7]]
    assert scales.tolist() == [0.5, 0, 1]
