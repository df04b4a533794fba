"""ONNX forms of the TensorFlow ops that tf2onnx lacks, or turns into something slow."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np
from onnx import GraphProto, TensorProto, helper, numpy_helper
from tf2onnx import utils

from glyphtf.graph.tables import KeyTable

ML_DOMAIN, ML_OPSET = "ai.onnx.ml", 4

_TABLE_NAME = "default_string"  # a spare attribute, in which a look-up names its table
_END = 2**62  # a slice that stops here runs to the end
_INT64 = TensorProto.INT64


class _Builder:
    """Adds nodes to a tf2onnx graph: `b.Add(x, y)` returns the name of the sum."""

    def __init__(self, graph: Any):
        self.graph = graph

    def __getattr__(self, op: str) -> Callable[..., str]:
        return lambda *inputs, **attributes: self.node(op, inputs, attributes)[0]

    def node(self, op: str, inputs: Any, attributes: dict[str, Any], **options: Any) -> list[str]:
        names = list(map(self.tensor, inputs))
        return self.graph.make_node(op, names, attributes, **options).output

    def tensor(self, value: Any) -> str:
        """A name stays as it is, and anything else becomes a constant."""
        if isinstance(value, str):
            return value
        return self.graph.make_const(utils.make_name("constant"), np.asarray(value)).output[0]

    def zeros(self, shape: str, dtype: int) -> str:
        zero = np.zeros(1, utils.map_onnx_to_numpy_type(dtype))
        return self.ConstantOfShape(shape, value=numpy_helper.from_array(zero))

    def as_shape(self, number: str) -> str:
        return self.Reshape(self.Cast(number, to=_INT64), [1])

    def sums(self, values: str, places: str, shape: str, dtype: int) -> str:
        """Zeros of this shape, with each value added at its place."""
        return self.ScatterElements(self.zeros(shape, dtype), places, values, reduction="add")


def handlers() -> dict[str, Any]:
    """For tf2onnx's `custom_op_handlers`."""
    forms = {
        "LookupTableFindV2": _look_up,
        "RaggedRange": _ragged_range,
        "SparseTensorDenseMatMul": _sparse_product,
        "TensorScatterUpdate": _scatter_update,
        "UniqueWithCounts": _unique_with_counts,
        "UnsortedSegmentMax": _segment_max,
        "UnsortedSegmentSum": _segment_sum,
        "Where": _where,
        "GatherV2": _gather,
        "SelectV2": _select,
        "BitwiseXor": lambda b, node: [b.BitwiseXor(*node.input)],
        "BitwiseAnd": lambda b, node: [b.BitwiseAnd(*node.input)],
    }
    return {op: (partial(_replace, form), []) for op, form in forms.items()}


def _replace(form: Callable[[_Builder, Any], list[str]], graph: Any, node: Any, *_: Any) -> None:
    olds = list(node.output)
    described = [(graph.get_dtype(old), graph.get_shape(old)) for old in olds]
    news = form(_Builder(graph), node)
    graph.remove_node(node.name)
    for old, new, (dtype, shape) in zip(olds, news, described, strict=True):
        graph.make_node("Identity", [new], outputs=[old], dtypes=[dtype], shapes=[shape])


def _look_up(b: _Builder, node: Any) -> list[str]:
    """`fill_key_tables` completes it."""
    described = {"dtypes": [_INT64], "shapes": [b.graph.get_shape(node.output[0])]}
    attributes = {_TABLE_NAME: node.name}
    [found] = b.node("LabelEncoder", [node.input[1]], attributes, domain=ML_DOMAIN, **described)
    return [b.Cast(found, to=TensorProto.INT32)]


def fill_key_tables(graph: GraphProto, tables: Sequence[KeyTable]) -> None:
    """Put each table into its look-ups, now that tf2onnx has done copying the graph."""
    for node in graph.node:
        for attribute in node.attribute:
            if attribute.HasField("g"):
                fill_key_tables(attribute.g, tables)
        if node.op_type == "LabelEncoder":
            name = node.attribute.pop().s.decode()
            [table] = [table for table in tables if table.lookup_name in name]
            arrays = {"keys": table.keys, "values": table.values, "default": table.values[-1:]}
            node.domain = ML_DOMAIN
            for role, array in arrays.items():
                tensor = numpy_helper.from_array(array.astype("int64"))
                node.attribute.append(helper.make_attribute(f"{role}_tensor", tensor))


def _gather(b: _Builder, node: Any) -> list[str]:
    """onnxruntime's Gather copies element by element, and GatherElements does not."""
    table, places, _ = node.input
    utils.make_sure(not node.get_attr_value("batch_dims", 0), "batch_dims is not supported")
    if b.graph.get_rank(table) != 1:
        return [b.Gather(table, places, axis=int(node.inputs[2].get_tensor_value()))]
    if b.graph.get_rank(places) == 1:
        return [b.GatherElements(table, places)]
    flat = b.GatherElements(table, b.Reshape(places, [-1]))
    return [b.Reshape(flat, b.Shape(places), allowzero=1)]


def _where(b: _Builder, node: Any) -> list[str]:
    found = b.NonZero(node.input[0])
    is_vector = b.graph.get_rank(node.input[0]) == 1
    return [b.Reshape(found, [-1, 1]) if is_vector else b.Transpose(found)]


def _select(b: _Builder, node: Any) -> list[str]:
    """By arithmetic: onnxruntime's Where takes three passes, and lacks most types."""
    chosen, first, second = node.input
    dtype = b.graph.get_dtype(first)
    if dtype not in (TensorProto.INT32, _INT64):  # a float might be infinite
        return [b.Where(chosen, first, second)]
    return [b.Add(second, b.Mul(b.Cast(chosen, to=dtype), b.Sub(first, second)))]


def _scatter_update(b: _Builder, node: Any) -> list[str]:
    vector, places, values = node.input
    utils.make_sure(b.graph.get_rank(vector) == 1, "only vectors can be updated")
    return [b.ScatterElements(vector, b.Reshape(places, [-1]), values)]


def _ragged_range(b: _Builder, node: Any) -> list[str]:
    """With steps of 1: the running sum of ones, with a jump added where each range begins."""
    starts, limits, _ = node.input
    one = np.array([1], "int32")
    splits = b.CumSum(b.Pad(b.Sub(limits, starts), [1, 0]), np.int32(0))
    total = b.Slice(splits, [-1], [_END])
    # From the end of the range before, or from 1 before the first.
    jumps = b.Sub(starts, b.Slice(b.Concat(one, limits, axis=0), [0], [-1]))
    size = b.Cast(b.Add(total, one), to=_INT64)
    ones = b.ConstantOfShape(size, value=numpy_helper.from_array(one))
    steps = b.ScatterElements(ones, b.Slice(splits, [0], [-1]), jumps, reduction="add")
    return [splits, b.CumSum(b.Slice(steps, [0], [-1]), np.int32(0))]


def _segment_max(b: _Builder, node: Any) -> list[str]:
    """Of a matrix's rows. tf2onnx's own form fails on an empty batch."""
    values, rows, count = node.input
    shape = b.Concat(b.as_shape(count), b.Shape(values, start=1), axis=0)
    lowest = b.Expand(np.finfo("float32").min, shape)
    places = b.Expand(b.Unsqueeze(rows, [1]), b.Shape(values))
    return [b.ScatterElements(lowest, places, values, reduction="max")]


def _segment_sum(b: _Builder, node: Any) -> list[str]:
    values, places, count = node.input
    dtype = b.graph.get_dtype(values)
    if b.graph.get_rank(values) == 1:
        return [b.sums(values, places, b.as_shape(count), dtype)]
    return [_row_sums(b, values, places, b.as_shape(count))]


def _sparse_product(b: _Builder, node: Any) -> list[str]:
    cells, weights, shape, table = node.input
    rows, columns = (b.Gather(cells, np.int64(side), axis=1) for side in (0, 1))
    weighted = b.Mul(b.Gather(table, columns), b.Unsqueeze(weights, [1]))
    return [_row_sums(b, weighted, rows, b.Slice(shape, [0], [1]))]


def _row_sums(b: _Builder, values: str, rows: str, count: str) -> str:
    """Each run of entries with one row is summed first, as a difference of running sums.

    Scattering them all takes four times as long. ScatterND is faster, but loses sums when
    onnxruntime runs it on several threads.
    """
    none = np.array([-1], "int32")
    rows = b.Cast(rows, to=TensorProto.INT32)
    is_edge = b.Not(b.Equal(b.Concat(none, rows, axis=0), b.Concat(rows, none, axis=0)))
    edges = b.Reshape(b.NonZero(is_edge), [-1])
    padded = b.Cast(b.Pad(values, [1, 0, 0, 0]), to=TensorProto.DOUBLE)
    totals = b.Gather(b.CumSum(padded, np.int32(0)), edges)
    differences = b.Sub(b.Slice(totals, [1], [_END]), b.Slice(totals, [0], [-1]))
    runs = b.Cast(differences, to=TensorProto.FLOAT)
    run_rows = b.GatherElements(rows, b.Slice(edges, [0], [-1]))
    places = b.Expand(b.Unsqueeze(run_rows, [1]), b.Shape(runs))
    shape = b.Concat(count, b.Shape(values, start=1), axis=0)
    return b.sums(runs, places, shape, TensorProto.FLOAT)


def _unique_with_counts(b: _Builder, node: Any) -> list[str]:
    distinct, _, groups, counts = b.node("Unique", node.input, {"sorted": 0}, output_count=4)
    return [distinct, *(b.Cast(output, to=TensorProto.INT32) for output in (groups, counts))]
