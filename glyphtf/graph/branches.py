"""Work that most batches skip."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

import tensorflow as tf

FOR_ONNX = ContextVar("for_onnx", default=False)


def when(needed: tf.Tensor, work: Callable[..., Any], arguments: Any, otherwise: Any) -> Any:
    """`work(*arguments)` if any of `needed` is true, and else `otherwise`."""
    return tf.cond(tf.reduce_any(needed), lambda: out_of_line(work)(*arguments), lambda: otherwise)


def out_of_line(function: Callable[..., Any]) -> Callable[..., Any]:
    """Keep a rare branch as one node: the executor visits even the nodes that it skips."""

    def call(*arguments: Any) -> Any:
        if tf.executing_eagerly() or FOR_ONNX.get():
            return function(*arguments)
        options = {"autograph": False, "experimental_attributes": {"_noinline": True}}
        traced = tf.function(lambda *given: function(*given), **options)
        # Calling `traced` itself would count towards TensorFlow's warning about retracing.
        return traced.get_concrete_function(*arguments)(*arguments)

    return call


@contextmanager
def tracing_for_onnx() -> Iterator[None]:
    """Trace without function calls, which ONNX lacks. It skips a branch at no cost anyway."""
    token = FOR_ONNX.set(True)
    try:
        yield
    finally:
        FOR_ONNX.reset(token)
