import tracemalloc

import numpy as np
import pytest
from scipy import sparse
from sklearn.metrics import average_precision_score, top_k_accuracy_score

from glyphtf.analysis import ranking


@pytest.mark.parametrize("digits", [1, 8])
def test_average_precision_is_exact_across_batches_and_ties(digits):
    random = np.random.default_rng(0)
    probabilities = random.random((500, 4)).round(digits)
    truth = random.random((500, 4)) < probabilities * [1, 0.1, 0, 0.5]
    curves = ranking.curves(lambda: np.split(probabilities, [1, 300]), sparse.csr_array(truth))
    expected = {at: average_precision_score(truth[:, at], probabilities[:, at]) for at in (0, 1, 3)}
    assert {at: c.average_precision for at, c in curves.items()} == pytest.approx(expected)


def test_top_k_accuracy_counts_a_label_that_the_model_lacks_as_missed():
    random = np.random.default_rng(0)
    probabilities, labels = random.random((200, 6)), random.integers(6, size=200)
    expected = top_k_accuracy_score(labels[:150], probabilities[:150], k=3) * 150 / 200
    labels[150:] = 6
    truth = sparse.csr_array(np.eye(7, dtype=bool)[labels])
    found = ranking.top_k_accuracy(lambda: np.split(probabilities, 2), truth, [3])
    assert found == {3: pytest.approx(expected)}


def test_memory_follows_a_batch_not_texts_times_labels():
    batch = np.random.default_rng(0).random((100, 10_000), "float32")
    truth = sparse.csr_array(
        (np.ones(4000, bool), np.arange(4000) % 50, range(4001)), (4000, 10_000)
    )
    tracemalloc.start()
    curves = ranking.curves(lambda: [batch] * 40, truth)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert len(curves) == 50 and peak < 5 * batch.nbytes
