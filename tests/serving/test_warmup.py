import tensorflow as tf
from tensorflow_serving.apis.prediction_log_pb2 import PredictionLog


def test_requests_parse_as_tf_servings_own_messages_and_run(served):
    export, warmed = served("lookup"), []
    path = export.folder / "assets.extra/tf_serving_warmup_requests"
    for record in tf.data.TFRecordDataset(str(path)).as_numpy_iterator():
        log = PredictionLog.FromString(record)
        log.DiscardUnknownFields()
        assert log.SerializeToString() == record
        kind = log.WhichOneof("log_type")
        request = getattr(log, kind).request
        signature = request.model_spec.signature_name
        if kind == "predict_log":
            assert set(request.inputs) == set(export.graph.signature_def[signature].inputs)
            strings = tf.make_ndarray(request.inputs["text"]).tolist()
        else:
            strings = [e.SerializeToString() for e in request.input.example_list.examples]
        assert {len(rows) for rows in export(strings, signature).values()} == {1}
        warmed.append((kind, signature))
    assert warmed == 2 * [
        ("predict_log", "serving_default"),
        ("classify_log", "classify"),
        ("predict_log", "embed"),
    ]
