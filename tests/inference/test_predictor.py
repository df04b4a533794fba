import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import tensorflow as tf

from glyphtf.labels import LabelSet
from glyphtf.layers.character_table import changing_weights
from glyphtf.limits import MAX_LABELS
from glyphtf.models.inference import character_layers, tabulated
from glyphtf.text import as_strings, code_points
from glyphtf.training.pipelines import prediction_batch_size

TEXTS = ["足球比赛", "淸刋𠮷", "", "\U0010ffff국회"]


def by_the_network(model, texts):
    return model.network(model.features.encode(code_points(as_strings(texts))))["probabilities"]


@pytest.mark.parametrize("name", ["visual", "early", "late"])
def test_remembered_vectors_follow_each_weight_of_the_encoder(trained, name):
    model = trained(name).portable_copy()
    before = model.predict(TEXTS)
    for weight in changing_weights(character_layers(model.network)[0].encoder):
        weight.assign(1.2 * weight.numpy() + 0.01)
        np.testing.assert_allclose(model.predict(TEXTS), by_the_network(model, TEXTS), atol=1e-5)
    assert np.abs(model.predict(TEXTS) - before).max() > 1e-4


@pytest.mark.parametrize("name", ["lookup", "fallback", "clcnn"])
def test_tabulated_vectors_give_the_same_answers_without_a_search(trained, name):
    model = trained(name)
    inputs = model.features.encode(code_points(as_strings(TEXTS)))
    run = tf.function(tabulated(model.network), autograph=False).get_concrete_function(inputs)
    np.testing.assert_allclose(run(inputs)["probabilities"], model.predict(TEXTS), atol=1e-5)
    graph = run.graph.as_graph_def().SerializeToString()
    assert [search for search in (b"LowerBound", b"UpperBound") if search in graph] == []


def test_threads_may_fill_the_table_at_once(trained, toy):
    model = trained("visual").portable_copy()
    model.predict([""])
    with ThreadPoolExecutor(4) as pool:
        answers = np.concatenate(list(pool.map(lambda text: model.predict([text]), toy.texts)))
    np.testing.assert_allclose(answers, by_the_network(model, toy.texts), atol=1e-5)


@pytest.mark.parametrize("name", ["hybrid", "clcnn"])
def test_other_lengths_and_batch_sizes_trace_nothing(trained, name, monkeypatch):
    model = trained(name)
    model.predict(["足"])
    monkeypatch.setattr(tf, "function", None)
    monkeypatch.setattr(type(model.features), "encode_with_disguise", None)
    for count, length in (2, 1), (7, 90), (60, 70):
        assert model.predict(["足" * length] * count).shape == (count, 3)


def test_a_large_batch_logs_no_warning(saved):
    code = "import sys, keras, glyphtf; glyphtf.load_model(sys.argv[1]).classify(['足球'] * 2000)"
    loud = {**os.environ, "TF_CPP_MIN_LOG_LEVEL": "0"}
    command = [sys.executable, "-c", code, saved("ngram")]
    run = subprocess.run(command, env=loud, capture_output=True, text=True, check=True)
    assert "cost_estimator" not in run.stderr


def test_many_labels_shrink_the_batch(trained):
    features = trained("ngram").features
    few, many = (LabelSet(tuple(range(count))) for count in (2, MAX_LABELS))
    assert prediction_batch_size(features, few) == 4 * prediction_batch_size(features, many)
