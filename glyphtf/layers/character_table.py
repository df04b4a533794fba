"""A frozen table from code point to array."""

import hashlib
import zlib
from typing import Any, Self
from weakref import WeakSet

import keras
import numpy as np
from keras import ops

from glyphtf.forking import check_not_forked
from glyphtf.layers.nesting import layers_in
from glyphtf.layers.tabulated_characters import TabulatedCharacters

NOT_A_CHARACTER = 0x110000

# A config is too small for a table. A clone copies its live twin; a file brings its own values.
_LIVE_TABLES: "WeakSet[CharacterTable]" = WeakSet()


def find_rows(known: Any, points: Any) -> Any:
    """Each code point's position in the sorted vector `known`, from 1; 0 where it is absent."""
    known = ops.convert_to_tensor(known)
    flat = ops.cast(ops.reshape(points, [-1]), known.dtype)
    rows = ops.minimum(ops.searchsorted(known, flat), ops.shape(known)[0] - 1)
    rows = ops.where(ops.equal(ops.take(known, rows), flat), rows + 1, 0)
    return ops.reshape(ops.cast(rows, "int32"), ops.shape(points))


@keras.saving.register_keras_serializable("glyphtf")
class CharacterTable(keras.layers.Layer):
    """Look up a fixed array for each code point: int32 [...] -> [..., *row shape].

    Code point 0 is padding, and masked. The table is saved compressed, inside the model.

    Args:
        code_points: The characters that have a row.
        values: One row each, as uint8, float16 or float32, which is also how it is saved.
        default: The row of any other character. Zeros if not given.
    """

    def __init__(self, code_points: Any, values: Any, default: Any = None, **kwargs: Any):
        super().__init__(**kwargs)
        values = np.asarray(values)
        if len(values) != len(code_points) or not len(values):
            raise ValueError(
                "Expected one row of `values` for each of one or more `code_points`. "
                f"Received {len(values)} rows and {len(code_points)} code points."
            )
        stored = values.dtype.name if values.dtype in ("uint8", "float16") else "float32"
        order = np.argsort(code_points)
        rows = np.zeros((len(values) + 1, *values.shape[1:]), stored)
        rows[np.argsort(order) + 1] = values
        if default is not None:
            rows[0] = default
        points = np.asarray(code_points, "int32")[order]
        digest = hashlib.sha256(points.data)
        digest.update(rows.data)
        self._allocate({"shape": list(rows.shape), "dtype": stored, "id": digest.hexdigest()[:16]})
        self._fill(points, rows)

    @property
    def code_points(self) -> np.ndarray:
        """The characters that have a row, in order."""
        return self.keys.numpy().astype("int32")

    def call(self, points: Any) -> Any:
        rows = find_rows(self.keys, points)
        return ops.cast(ops.take(self.rows, rows, axis=0), self.compute_dtype)

    def compute_mask(self, points: Any, previous_mask: Any = None) -> Any:
        return ops.not_equal(points, 0)

    def compute_output_shape(self, input_shape: tuple[int | None, ...]) -> tuple[int | None, ...]:
        return (*input_shape, *self._layout["shape"][1:])

    def tabulated(self) -> TabulatedCharacters:
        """A copy that finds its rows without a search."""
        points = self.code_points
        return TabulatedCharacters(
            points, self(np.append(points, NOT_A_CHARACTER)), True, self.name
        )

    def get_config(self) -> dict[str, Any]:
        return {**keras.layers.Layer.get_config(self), "table": dict(self._layout)}

    @classmethod
    def from_config(cls, config: dict[str, Any]) -> Self:
        config = dict(config)
        layout = config.pop("table")
        layer = cls.__new__(cls)
        keras.layers.Layer.__init__(layer, **config)
        layer._allocate(layout)
        if twin := next((t for t in _LIVE_TABLES if t._layout["id"] == layout["id"]), None):
            layer._fill(twin.code_points, twin.rows.value)
        return layer

    def save_own_variables(self, store: Any) -> None:
        check_not_forked()
        rows = np.asarray(ops.cast(self.rows, self._layout["dtype"]))
        store["code_points"] = self.code_points
        store["rows"] = np.frombuffer(zlib.compress(rows.data, 3), "uint8")

    def load_own_variables(self, store: Any) -> None:
        rows = np.frombuffer(zlib.decompress(np.array(store["rows"]).data), self._layout["dtype"])
        self._fill(np.array(store["code_points"]), rows.reshape(self._layout["shape"]))

    def _allocate(self, layout: dict[str, Any]) -> None:
        check_not_forked()
        self._layout = layout
        shape = tuple(layout["shape"])
        # Floats, as integer weights lack GPU kernels. float32 holds every code point exactly.
        frozen = {"initializer": "zeros", "trainable": False, "autocast": False}
        held = "float32" if layout["dtype"] == "float32" else "float16"
        self.keys = self.add_weight(shape=(shape[0] - 1,), dtype="float32", name="keys", **frozen)
        self.rows = self.add_weight(shape=shape, dtype=held, name="rows", **frozen)
        self.built = True

    def _fill(self, points: np.ndarray, rows: Any) -> None:
        self.keys.assign(points.astype("float32"))
        self.rows.assign(ops.cast(ops.convert_to_tensor(rows), self.rows.dtype))
        _LIVE_TABLES.add(self)


def changing_weights(layer: keras.layers.Layer) -> list[keras.Variable]:
    """A layer's weights but for those of its tables, which are large and never train."""
    tables = layers_in(layer, CharacterTable)
    frozen = {id(weight) for table in tables for weight in table.weights}
    return [weight for weight in layer.weights if id(weight) not in frozen]
