"""The schedule, measured by how far a weight moves: Adam's step on a steady slope is its rate."""

import keras
import numpy as np
import pytest

import glyphtf
from glyphtf.training.optimizers.cosine import AnnealedAdam
from glyphtf.training.optimizers.table_adam import TableAdam

TEXTS, LABELS = ["足球", "株価"] * 2, ["a", "b"] * 2


class Steps(keras.callbacks.Callback):
    """Notes each step's length, and presses Ctrl-C before the step with a given number."""

    def __init__(self, interrupt=None):
        super().__init__()
        self.lengths, self.interrupt = [], interrupt

    def on_train_batch_begin(self, batch, logs=None):
        if len(self.lengths) == self.interrupt:
            raise KeyboardInterrupt
        self.before = probe(self.model)

    def on_train_batch_end(self, batch, logs=None):
        self.lengths.append(self.before - probe(self.model))


def probe(model):
    return float(model.network.get_layer("probe").bias[0])


def build(optimizer):
    """A classifier with one weight whose gradient is always 1."""
    base = glyphtf.TextClassifier.from_corpus(TEXTS, LABELS, "ngram")
    slope = keras.layers.Dense(1, bias_regularizer=keras.ops.sum, name="probe")
    outputs = dict(base.network.output)
    outputs["logits"] += 0 * slope(outputs["logits"])
    network = keras.Model(base.network.input, outputs)
    model = glyphtf.TextClassifier(network, base.features, base.label_set, "ngram", base.plan, {})
    model.compile(optimizer, run_eagerly=not isinstance(optimizer, TableAdam))
    return model


@pytest.fixture(scope="module")
def shared():
    return build(TableAdam())


@pytest.fixture
def model(shared):
    shared.optimizer.learning_rate = 1.0
    return shared


def fit(model, *callbacks, epochs=3, batch_size=4, **options):
    steps = Steps()
    options |= {"callbacks": [*callbacks, steps], "verbose": 0}
    model.fit(TEXTS, LABELS, batch_size, epochs, **options)
    return pytest.approx(steps.lengths, abs=1e-3)


def test_steps_follow_a_cosine_over_the_epochs(model):
    assert fit(model) == [1, 0.75, 0.25]
    assert fit(model, initial_epoch=2) == [0.25]
    assert fit(build(AnnealedAdam(1.0))) == [1, 0.75, 0.25]


def test_the_rate_is_whole_again_after_ctrl_c_in_the_last_epoch(model):
    with pytest.raises(KeyboardInterrupt):
        fit(model, Steps(interrupt=2))
    before = probe(model)
    model.train_on_batch(TEXTS, LABELS)
    assert before - probe(model) == pytest.approx(1, abs=1e-3)
    assert fit(model) == [1, 0.75, 0.25]


def test_a_backup_from_within_an_epoch_resumes_as_an_unbroken_run(tmp_path):
    first, second = build(AnnealedAdam(1.0)), build(AnnealedAdam(1.0))
    backup = keras.callbacks.BackupAndRestore
    with pytest.raises(KeyboardInterrupt):
        fit(first, backup(tmp_path, save_freq=3), Steps(interrupt=3), batch_size=2)
    assert fit(second, backup(tmp_path, save_freq=3), batch_size=2) == [0.75, 0.75, 0.25, 0.25]


def test_a_schedulers_halvings_compound_and_are_logged(model):
    halving = keras.callbacks.LearningRateScheduler(lambda epoch, rate: rate / 2)
    assert fit(model, halving) == [1 / 2, 0.75 / 4, 0.25 / 8]
    assert model.history.history["learning_rate"] == [1 / 2, 1 / 4, 1 / 8]


def test_a_users_own_optimizer_or_schedule_is_left_alone():
    assert fit(build(keras.optimizers.Adam(1.0))) == [1, 1, 1]
    halving = keras.optimizers.schedules.ExponentialDecay(1.0, 1, 0.5)
    assert fit(build(AnnealedAdam(halving))) == [1, 0.5, 0.25]


@pytest.mark.filterwarnings("error::UserWarning")
@pytest.mark.parametrize(("name", "kind"), [("clcnn_adam", AnnealedAdam), ("mine", None)])
def test_a_stored_plain_adam_keeps_its_state_and_its_schedule(tmp_path, name, kind):
    model = glyphtf.TextClassifier.from_corpus(TEXTS, LABELS, "clcnn", characters="足球")
    model.compile(keras.optimizers.Adam(0.5, name=name))
    weights = model.trainable_weights
    model.optimizer.apply([keras.ops.ones_like(weight) for weight in weights], weights)
    model.save(tmp_path / "model.keras")
    loaded = glyphtf.load_model(tmp_path / "model.keras").optimizer
    assert type(loaded) is (kind or keras.optimizers.Adam)
    for stored, variable in zip(model.optimizer.variables, loaded.variables, strict=True):
        np.testing.assert_array_equal(variable.numpy(), stored.numpy())
