import keras
import numpy as np
import pytest
import tensorflow as tf

from glyphtf import InputError
from glyphtf.features.windows import Windows
from glyphtf.layers import WindowCNN

RANDOM = np.random.default_rng(0)
TABLE = RANDOM.normal(size=(30, 4)).astype("float32")


def arguments(texts, window):
    points = tf.RaggedTensor.from_row_lengths(
        np.concatenate([[], *texts]).astype("int32"), tf.constant(list(map(len, texts)), "int32")
    )
    inputs = Windows(window).encode(points)
    return tf.gather(TABLE, inputs["points"]), inputs["points"], inputs["starts"], inputs["counts"]


def texts_of(*lengths):
    return [RANDOM.integers(1, 30, length) for length in lengths]


def built(window, **options):
    layer = WindowCNN(window, filters=8, **options)
    layer.build((None, 4))
    layer.set_weights([RANDOM.normal(size=weight.shape) / 3 for weight in layer.weights])
    return layer


def as_in_the_paper(layer, text):
    """Stock Keras layers over every window, one by one."""
    convolutions = [keras.layers.Conv1D(8, 3, activation="relu") for _ in range(4)]
    pool, flatten = keras.layers.MaxPool1D(3), keras.layers.Flatten()
    first, second, *rest = convolutions
    x = np.pad(TABLE[text], [[0, max(layer.window - len(text), 0)], [0, 0]])
    x = np.stack([x[at : at + layer.window] for at in range(len(x) - layer.window + 1)])
    for step in (first, pool, second, pool, *rest, flatten):
        if step in convolutions:
            step.build(x.shape)
            depth = convolutions.index(step)
            step.set_weights([layer.kernels[depth], layer.biases[depth]])
        x = step(x)
    return np.mean(x, axis=0)


@pytest.mark.parametrize("share", [True, False])
@pytest.mark.parametrize("window", [53, 80, 128])
def test_it_equals_running_each_window_apart(window, share):
    layer, texts = built(window, share=share), texts_of(0, 1, 40, window, window + 1, 300, 7)
    expected = [as_in_the_paper(layer, text) for text in texts]
    np.testing.assert_allclose(layer(*arguments(texts, window)), expected, atol=1e-4)


def test_texts_that_span_several_turns_get_the_same():
    layer, texts = built(80), texts_of(5, 2500, 30, 2000)
    expected = [as_in_the_paper(layer, text) for text in texts]
    np.testing.assert_allclose(layer(*arguments(texts, 80)), expected, atol=1e-4)


def test_sharing_keeps_the_gradients():
    layer, (vectors, *rest) = built(80), arguments(texts_of(3, 40, 80), 80)
    gradients = []
    for layer.share in (True, False):
        with tf.GradientTape() as tape:
            tape.watch(vectors)
            loss = tf.reduce_sum(layer(vectors, *rest, training=True) ** 2)
        gradients.append(tape.gradient(loss, [vectors, *(w.value for w in layer.weights)]))
    for shared, apart in zip(*gradients, strict=True):
        np.testing.assert_allclose(shared, apart, rtol=1e-3, atol=1e-3)


@pytest.mark.parametrize("lengths", [(3, 90), (3, 2500, 0, 2000)], ids=["titles", "documents"])
def test_xla_with_padded_inputs_gets_the_same(lengths):
    layer, (vectors, points, starts, counts) = built(80), arguments(texts_of(*lengths), 80)
    padded = tf.pad(vectors, [[0, 9], [0, 0]]), tf.pad(points, [[0, 9]]), tf.pad(starts, [[0, 5]])
    any_length = [tf.TensorSpec([None, *x.shape[1:]], x.dtype) for x in (*padded, counts)]
    compiled = tf.function(lambda *given: layer(*given), any_length, jit_compile=True)
    expected = layer(vectors, points, starts, counts)
    np.testing.assert_allclose(compiled(*padded, counts), expected, atol=1e-4)


def test_no_texts_give_no_rows():
    assert built(80)(*arguments([], 80)).shape == (0, 32)


def test_a_window_too_short_for_the_convolutions_is_refused():
    with pytest.raises(InputError, match="at least 53"):
        WindowCNN(52)
