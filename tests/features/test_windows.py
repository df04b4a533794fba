import tensorflow as tf

from glyphtf.features.windows import Windows

TEXTS = tf.ragged.constant([[1, 2, 3, 4, 5], [], [6, 7]], row_splits_dtype=tf.int32)


def windows_of(features, texts, training=False):
    inputs = features.encode(texts, training)
    points = inputs["points"].numpy().tolist()
    assert sorted(inputs["unique"].numpy()) == sorted(set(points))
    return [
        [points[start : start + features.window] for start in starts.numpy()]
        for starts in tf.split(inputs["starts"], inputs["counts"])
    ]


def test_prediction_reads_every_window():
    expected = [[[1, 2, 3], [2, 3, 4], [3, 4, 5]], [[0, 0, 0]], [[6, 7, 0]]]
    assert windows_of(Windows(3), TEXTS) == expected


def test_training_reads_one_random_window():
    tf.random.set_seed(0)
    drawn = windows_of(Windows(3), tf.tile(TEXTS, [30, 1]), training=True)
    assert {tuple(window) for (window,) in drawn[::3]} == {(1, 2, 3), (2, 3, 4), (3, 4, 5)}
    assert drawn[1::3] + drawn[2::3] == [[[0, 0, 0]]] * 30 + [[[6, 7, 0]]] * 30


def test_a_limit_cuts_each_text():
    assert windows_of(Windows(3, limit=4), TEXTS)[0] == [[1, 2, 3], [2, 3, 4]]
    assert windows_of(Windows(3, limit=1), TEXTS) == [[[1, 0, 0]], [[0, 0, 0]], [[6, 0, 0]]]
