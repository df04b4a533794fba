import keras
import numpy as np
import pytest
import tensorflow as tf

from glyphtf.training.optimizers.table_adam import TableAdam

ROWS = np.array([3, 1, 3], "int32")
VALUES = np.array([[1, -2], [0.5, 0], [2, 1]], "float32")


def stepped(optimizer, gradient, name):
    variable = keras.Variable(np.ones((5, 2), "float32"), name=name)
    for _ in range(3):
        optimizer.apply([gradient], [variable])
    return variable.numpy()


def sparse(scale=1.0):
    return tf.IndexedSlices(tf.constant(VALUES * scale), tf.constant(ROWS), tf.constant([5, 2]))


def test_a_sparse_step_equals_the_dense_one_and_leaves_other_rows():
    table = stepped(TableAdam(), sparse(), "table")
    dense = stepped(TableAdam(), tf.convert_to_tensor(sparse()), "table")
    np.testing.assert_allclose(table, dense, atol=1e-6)
    assert (table != 1).any(axis=1).tolist() == [False, True, False, True, False]


@pytest.mark.parametrize("scale", [1e-4, 1e3])
def test_the_scale_of_the_loss_does_not_matter(scale):
    expected = stepped(TableAdam(), sparse(), "table")
    np.testing.assert_allclose(stepped(TableAdam(), sparse(scale), "table"), expected, atol=1e-5)


def test_other_weights_get_adam():
    expected = stepped(keras.optimizers.Adam(0.1), tf.convert_to_tensor(sparse()), "kernel")
    np.testing.assert_allclose(stepped(TableAdam(0.1), sparse(), "kernel"), expected, atol=1e-4)


def test_the_saved_variables_are_those_of_stored_models():
    optimizer = TableAdam()
    optimizer.build([keras.Variable("zeros", (5, 2), name=name) for name in ("table", "kernel")])
    shapes = [tuple(variable.shape) for variable in optimizer.variables]
    assert shapes == [(), (), (), (5, 1), (5, 2), (5, 2)]
