import keras
import numpy as np
import pytest
import tensorflow as tf

import glyphtf
from benchmarks.plain import plain_visual
from benchmarks.visual import glyphs_of
from glyphtf.text import as_strings, code_points


def test_visual_has_the_gradients_of_the_plain_model(toy):
    keras.utils.set_random_seed(0)
    ours = glyphtf.TextClassifier.from_corpus(
        toy.texts, toy.labels, "visual", characters=toy.characters
    )
    plain = plain_visual(glyphs_of(ours), 3)
    pairs = list(zip(plain.trainable_weights, ours.trainable_weights, strict=True))
    # Ours lists the CNN's five kernels, then its five biases.
    mine = [pairs[i][1] for i in (0, 5, 1, 6, 2, 7, 3, 8, 4, 9, *range(10, len(pairs)))]
    for theirs, weight in zip(plain.trainable_weights, mine, strict=True):
        weight.assign(weight + keras.random.normal(weight.shape, stddev=0.01))
        theirs.assign(weight)
    texts = ["足球", "好", "株価銀行円高投資足球篮球", "국회 선거", "足球比赛"]
    inputs = ours.features.encode(code_points(as_strings(texts)))

    def gradients(model, x, weights):
        with tf.GradientTape() as tape:
            loss = keras.losses.sparse_categorical_crossentropy(np.arange(5) % 3, model(x))
        return tape.gradient(loss, weights)

    expected = gradients(plain, inputs["points"], plain.trainable_weights)
    for gradient, reference in zip(gradients(ours, inputs, mine), expected, strict=True):
        assert np.abs(reference).max() > 0
        np.testing.assert_allclose(gradient, reference, atol=1e-4 * np.abs(reference).max())


def test_late_is_the_mean_and_fallback_takes_visual_for_unseen_text(trained):
    texts = ["足球比赛", "淸刋"]
    lookup, visual = trained("lookup").predict(texts), trained("visual").predict(texts)
    np.testing.assert_allclose(trained("late").predict(texts), (lookup + visual) / 2, atol=1e-5)
    np.testing.assert_allclose(trained("fallback").predict(texts), [lookup[0], visual[1]], 0, 1e-5)


def test_early_starts_from_copies_of_the_encoders(trained):
    lookup, visual = trained("lookup").network, trained("visual").network
    early = glyphtf.models.early(lookup, visual)
    originals = [w for part in (lookup, visual) for w in part.get_layer("characters").weights]
    copies = early.get_layer("characters").weights
    for original in originals:
        assert any(np.array_equal(original.numpy(), copy.numpy()) for copy in copies)
        assert all(original is not copy for copy in copies)


def test_plain_fit_trains_both_branches_of_fallback(toy):
    model = glyphtf.TextClassifier.from_corpus(
        toy.texts, toy.labels, "fallback", characters=toy.characters, max_length=3
    )
    before = [weight.numpy() for weight in model.trainable_weights]
    model.fit(toy.texts, toy.labels, epochs=1, verbose=0)
    assert all((a != b.numpy()).any() for a, b in zip(before, model.trainable_weights, strict=True))


@pytest.mark.parametrize(("name", "distinct"), [("visual", 3), ("lookup", 1)])
def test_unseen_characters_get_their_own_shapes(trained, name, distinct):
    model = trained(name)
    assert len(np.unique(model.embed_characters("淸刋𠮷").round(5), axis=0)) == distinct
    assert len(np.unique(model.predict(list("淸刋𠮷")).round(5), axis=0)) == distinct
