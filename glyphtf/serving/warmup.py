"""Requests that TF Serving replays on loading, so that no user waits for graph optimisation."""

from pathlib import Path

import tensorflow as tf

from glyphtf.serving.signatures import CLASSIFY, EMBED, PREDICT, TEXT

# One text a request: a batch over the server's `max_batch_size` would stop the model loading.
_SAMPLE = "東京の天気 北京新闻 서울 뉴스 ＡＢＣ１２３"


def as_example(text: bytes) -> bytes:
    """The serialized `tf.Example` that the Classify API takes."""
    example = tf.train.Example()
    example.features.feature[TEXT].bytes_list.value.append(text)
    return example.SerializeToString()


def write_warmup_requests(path: Path) -> None:
    """Write a `PredictionLog` for each signature.

    The few fields are encoded here, to spare users a dependency on tensorflow-serving-api.
    """
    tensor = tf.make_tensor_proto([_SAMPLE]).SerializeToString()
    inputs = _nested([2], _nested([1], TEXT.encode()) + _nested([2], tensor))
    examples = _nested([2, 1, 1], as_example(_SAMPLE.encode()))  # input.example_list.examples
    predict_request, classify_request = [6, 1], [2, 1]
    with tf.io.TFRecordWriter(str(path)) as writer:
        for signature, request, payload in [
            (PREDICT, predict_request, inputs),
            (CLASSIFY, classify_request, examples),
            (EMBED, predict_request, inputs),
        ]:
            model_spec = _nested([1, 3], signature.encode())  # model_spec.signature_name
            writer.write(_nested(request, model_spec + payload))


def _nested(field_numbers: list[int], value: bytes) -> bytes:
    """Protobuf's encoding of `value` at a path of fields, outermost first."""
    for number in reversed(field_numbers):
        value = _varint(number << 3 | 2) + _varint(len(value)) + value
    return value


def _varint(number: int) -> bytes:
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + _varint(number >> 7)
