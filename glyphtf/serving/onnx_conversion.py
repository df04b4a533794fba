"""The graph that Python and the SavedModel run, converted to ONNX by tf2onnx."""

import json
import logging
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
import onnx
import tensorflow as tf
from onnx import helper, numpy_helper
from tf2onnx import optimizer, tfonnx

from glyphtf.errors import InputError
from glyphtf.graph import vectors
from glyphtf.graph.branches import tracing_for_onnx
from glyphtf.graph.normalizing import normalized
from glyphtf.graph.tables import key_tables_of
from glyphtf.inference.interface import Classifier
from glyphtf.inference.onnx_model import ABOUT
from glyphtf.models.inference import tabulated
from glyphtf.serving import onnx_ops
from glyphtf.serving.constants import CapturedWeights
from glyphtf.serving.signatures import decided_outputs

_OPSET = 18
_OPSETS = [
    helper.make_opsetid("", _OPSET),
    helper.make_opsetid(onnx_ops.ML_DOMAIN, onnx_ops.ML_OPSET),
]
_INPUTS = "code_points", "lengths"


def convert(model: Classifier) -> onnx.ModelProto:
    function = _traced(model)
    # Tables and weights stay outside as inputs, so that tf2onnx does not copy them at every pass.
    captures = [tensor.name for tensor in function.inputs[len(_INPUTS) :]]
    outputs = sorted(function.structured_outputs)
    names = dict(
        zip(
            [t.name for t in (*function.inputs[:2], *function.outputs)],
            [*_INPUTS, *outputs],
            strict=True,
        )
    )
    with _refusing(model), tf.Graph().as_default() as imported:
        tf.import_graph_def(function.graph.as_graph_def(add_shapes=True), name="")
        graph = tfonnx.process_tf_graph(
            imported,
            opset=_OPSET,
            extra_opset=_OPSETS[1:],
            custom_op_handlers=onnx_ops.handlers(),
            input_names=[tensor.name for tensor in function.inputs],
            output_names=[tensor.name for tensor in function.outputs],
            tensors_to_rename=names,
        )
        graph = optimizer.optimize_graph(graph, catch_errors=False)
        converted = graph.make_model("glyphtf", opset_imports=_OPSETS)

    onnx_ops.fill_key_tables(converted.graph, key_tables_of(function))
    _embed(converted.graph, dict(zip(captures, function.captured_inputs, strict=True)))
    _drop_unused_constants(converted.graph)
    about = {
        "labels": model.labels,
        "multi_label": model.multi_label,
        "tuned": model.decisions.is_tuned,
    }
    helper.set_model_props(converted, {ABOUT: json.dumps(about, ensure_ascii=False)})
    return converted


def _traced(model: Classifier) -> Any:
    network, names = tabulated(model.network), [str(label) for label in model.labels]

    def answer(code_points: tf.Tensor, lengths: tf.Tensor) -> dict[str, tf.Tensor]:
        with CapturedWeights():
            texts = normalized(vectors.ragged(code_points, tf.cumsum(tf.pad(lengths, [[1, 0]]))))
            inputs, disguise = model.features.encode_with_disguise(texts)
            probabilities = network(inputs)["probabilities"]
        return {**decided_outputs(model.decisions, names, probabilities), "disguise": disguise}

    with tracing_for_onnx():
        specs = [tf.TensorSpec([None], tf.int32, f"{name}_input") for name in _INPUTS]
        return tf.function(answer, autograph=False).get_concrete_function(*specs)


def _embed(graph: onnx.GraphProto, captured: dict[str, tf.Tensor]) -> None:
    """Turn the captured inputs into the file's own constants."""
    inputs = [given for given in graph.input if given.name not in captured]
    del graph.input[:]
    graph.input.extend(inputs)
    for name, tensor in captured.items():
        if tensor.dtype != tf.resource:  # a hash table is inside the nodes that use it
            graph.initializer.append(numpy_helper.from_array(np.asarray(tensor), name))


def _drop_unused_constants(graph: onnx.GraphProto) -> set[str]:
    """onnxruntime warns of each at every start. Returns the names that the graph reads."""
    used = {output.name for output in graph.output}
    for node in graph.node:
        used.update(node.input)
        for attribute in node.attribute:
            if attribute.HasField("g"):
                used |= _drop_unused_constants(attribute.g)
    for unused in [constant for constant in graph.initializer if constant.name not in used]:
        graph.initializer.remove(unused)
    return used


@contextmanager
def _refusing(model: Classifier) -> Iterator[None]:
    """Turn tf2onnx's failure, and its pages of logs, into one message."""
    logger = logging.getLogger("tf2onnx")
    level = logger.level
    logger.setLevel(logging.CRITICAL)
    try:
        yield
    except (ValueError, KeyError, AssertionError, NotImplementedError) as error:
        reason = str(error).partition("\n")[0][:200]
        raise InputError(
            f"tf2onnx cannot convert this {model.architecture} model ({reason}). "
            "Export it as a SavedModel, or train a hybrid or ngram model."
        ) from error
    finally:
        logger.setLevel(level)
