"""Requests that TF Serving replays on loading, so that no user waits for graph optimisation."""

from collections.abc import Iterator
from pathlib import Path

import tensorflow as tf

from glyphtf.inference.pieces import SMALLEST_BYTES
from glyphtf.serving.signatures import CLASSIFY, EMBED, PREDICT, TEXT

# One text a request: a batch over the server's `max_batch_size` would stop the model loading.
# Its rare characters take the default model down the path for disguised text.
_SAMPLE = "の뉴Ａ仧呔冋圡忕昮甴亇囯旳乁兲丌伩烣睲".encode()


def as_example(text: bytes) -> bytes:
    """The serialized `tf.Example` that the Classify API takes."""
    example = tf.train.Example()
    example.features.feature[TEXT].bytes_list.value.append(text)
    return example.SerializeToString()


def write_warmup_requests(path: Path) -> None:
    """Write `PredictionLog`s of a short and a long text for each signature."""
    with tf.io.TFRecordWriter(str(path)) as writer:
        for text in _SAMPLE, _SAMPLE * (SMALLEST_BYTES // len(_SAMPLE) + 1):
            for log in _logs(text):
                writer.write(log)


def _logs(text: bytes) -> Iterator[bytes]:
    """The few fields are encoded here, to spare users a dependency on tensorflow-serving-api."""
    tensor = tf.make_tensor_proto([text]).SerializeToString()
    inputs = _nested([2], _nested([1], TEXT.encode()) + _nested([2], tensor))
    examples = _nested([2, 1, 1], as_example(text))  # input.example_list.examples
    predict_request, classify_request = [6, 1], [2, 1]
    for signature, request, payload in [
        (PREDICT, predict_request, inputs),
        (CLASSIFY, classify_request, examples),
        (EMBED, predict_request, inputs),
    ]:
        model_spec = _nested([1, 3], signature.encode())  # model_spec.signature_name
        yield _nested(request, model_spec + payload)


def _nested(field_numbers: list[int], value: bytes) -> bytes:
    """Protobuf's encoding of `value` at a path of fields, outermost first."""
    for number in reversed(field_numbers):
        value = _varint(number << 3 | 2) + _varint(len(value)) + value
    return value


def _varint(number: int) -> bytes:
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + _varint(number >> 7)
