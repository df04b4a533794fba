"""The graph of an export: raw text in, named outputs with a row per text out."""

from pathlib import Path

import tensorflow as tf

from glyphtf.decisions.rule import DecisionRule
from glyphtf.decisions.selection import select
from glyphtf.graph.tables import key_tables_of
from glyphtf.inference.interface import Classifier
from glyphtf.inference.predictor import on_strings
from glyphtf.models.inference import tabulated
from glyphtf.serving.constants import ConstantWeights
from glyphtf.text import STRINGS

PREDICT, CLASSIFY, EMBED = "serving_default", "classify", "embed"
TEXT = "text"
"""The name of the input, and of the feature in a `tf.Example`."""

Outputs = dict[str, tf.Tensor]


def write_saved_model(model: Classifier, folder: Path) -> None:
    """Save the signatures, with only the weights that they read."""
    # A GPU's rounding would be frozen into the tables.
    with tf.device("CPU:0"):
        network = tabulated(model.network)
    names = [str(label) for label in model.labels]
    traced = tf.function(input_signature=[STRINGS], autograph=False)

    def compute(inputs: Outputs, disguise: tf.Tensor) -> Outputs:
        outputs = network(inputs)
        return {
            "disguise": disguise,
            **{name: outputs[name] for name in ("probabilities", "embedding")},
        }

    # Traced and stored once. Loading inlines it, and prunes what a signature does not return.
    run = on_strings(model.features, compute, ConstantWeights)

    @traced
    def predict(text: tf.Tensor) -> Outputs:
        outputs = run(text)
        decided = decided_outputs(model.decisions, names, outputs["probabilities"])
        return {**decided, "disguise": outputs["disguise"]}

    @traced
    def classify(inputs: tf.Tensor) -> Outputs:
        # A server merges requests, so an example without a text must not fail its neighbours.
        feature = tf.io.FixedLenFeature([], tf.string, default_value="")
        text = tf.io.parse_example(inputs, {TEXT: feature})[TEXT]
        scores = run(text)["probabilities"]
        return {"classes": tf.tile([names], [tf.shape(scores)[0], 1]), "scores": scores}

    @traced
    def embed(text: tf.Tensor) -> Outputs:
        return {"embedding": run(text)["embedding"]}

    # Tracking the model would also save its bitmaps, its CNN and its optimizer's state.
    root = tf.Module()
    captured = set(map(id, run.captured_inputs))  # not those that became constants
    root.weights = [variable for variable in run.variables if id(variable.handle) in captured]
    root.resources = [table.resource for table in key_tables_of(run)]
    tf.saved_model.save(root, str(folder), {PREDICT: predict, CLASSIFY: classify, EMBED: embed})
    _mark_classify(folder)


def decided_outputs(rule: DecisionRule, names: list[str], probabilities: tf.Tensor) -> Outputs:
    """What `serving_default` returns, but for `disguise`."""
    outputs = {"probabilities": probabilities}
    shown = tf.argmax(probabilities, 1, tf.int32)
    score = tf.reduce_max(probabilities, 1)
    if rule.selects:
        selected = outputs["selected"] = select(rule, probabilities)
    if rule.selects and not rule.multi_label:
        # The answer need not be the likeliest label. Without one, the label is the empty string.
        chosen = tf.cast(selected, tf.float32)
        is_sure = tf.reduce_max(chosen, 1) > 0
        shown = tf.where(is_sure, tf.argmax(chosen, 1, tf.int32), len(names))
        score = tf.where(is_sure, tf.reduce_max(chosen * probabilities, 1), score)
    return {"label": tf.gather([*names, ""], shown), "score": score, **outputs}


def _mark_classify(folder: Path) -> None:
    """`tf.saved_model.save` marks every signature for Predict, which a strict server holds to."""
    updater = tf.compat.v1.saved_model.signature_def_utils.MethodNameUpdater(str(folder))
    updater.replace_method_name(CLASSIFY, tf.saved_model.CLASSIFY_METHOD_NAME)
    updater.save()
    (folder / "fingerprint.pb").unlink()  # optional, and of the file as it was
