"""Every architecture's export, in a process that has no glyphtf, Pillow, font or Python TF."""

import importlib
import json

import keras
import numpy as np
import pytest
import tensorflow as tf
from hypothesis import given, settings
from hypothesis import strategies as st

import glyphtf
from checks import assert_same, disguise
from glyphtf.architectures import ARCHITECTURES
from glyphtf.limits import MAX_CHARACTERS
from glyphtf.serving import constants
from glyphtf.serving.warmup import as_example

every_architecture = pytest.mark.parametrize("name", ARCHITECTURES)

# TF Serving's model_servers/BUILD links `//tensorflow/core:tensorflow`, whose `all_kernels` in
# core/BUILD holds these families on a CPU.
# TF.Text, Python callbacks, XLA and cuDNN are other families.
LINKED_FAMILIES = (
    "array bitwise control_flow data_flow functional io list logging lookup manip math nn parsing "
    "ragged_array ragged_conversion ragged_math resource_variable sparse string"
)


def nodes(graph):
    functions = graph.graph_def.library.function
    return [*graph.graph_def.node, *(node for function in functions for node in function.node_def)]


@every_architecture
def test_only_ops_that_the_stock_server_links(served, name):
    graph = served(name).graph
    modules = (f"tensorflow.python.ops.gen_{family}_ops" for family in LINKED_FAMILIES.split())
    linked = set().union(*(dir(importlib.import_module(module)) for module in modules))
    assert not linked & {"CaseFoldUTF8", "CudnnRNNV3", "EagerPyFunc", "PyFunc", "XlaLaunch"}
    ops = {node.op for node in nodes(graph)}
    assert "UnicodeDecode" in ops
    assert ops - linked == set()
    for part in [*nodes(graph), *graph.graph_def.library.function]:
        assert not ("_XlaMustCompile" in part.attr and part.attr["_XlaMustCompile"].b)
    assert not [node.name for node in nodes(graph) if "GPU" in node.device]


@every_architecture
def test_answers_as_the_model_does(served, trained, toy, name):
    model, answers = trained(name), served(name)(toy.texts)
    assert_same(answers["probabilities"], model.predict(toy.texts))
    labels, scores = zip(*(best for (best,) in model.classify(toy.texts)), strict=True)
    assert answers["label"].tolist() == list(labels)
    assert set(labels) == {"体育", "経済", "정치"}
    assert_same(answers["score"], scores)
    listed = (served(name).folder / "assets.extra/labels.json").read_text(encoding="utf-8")
    assert json.loads(listed) == model.labels


@every_architecture
@pytest.mark.parametrize("count", [0, 1, 3])
def test_a_row_per_text(served, toy, name, count):
    inputs = served(name).graph.signature_def["serving_default"].inputs
    assert list(inputs) == ["text"]
    assert inputs["text"].dtype == tf.string
    assert tf.TensorShape(inputs["text"].tensor_shape).as_list() == [None]
    shapes = {key: value.shape for key, value in served(name)(toy.texts[:count]).items()}
    assert shapes.pop("probabilities") == (count, 3)
    assert shapes == dict.fromkeys(["label", "score", "disguise"], (count,))


@every_architecture
def test_equivalent_spellings_get_one_answer(served, trained, name):
    decomposed = "\u1112\u1161\u11ab\u1100\u116e\u11a8\u110b\u1165"
    odd = ["ＡＢＣ１２３", "ｶﾞｲﾄﾞ", decomposed, "葛\U000e0100城", "足\u200b球"]
    plain = ["ABC123", "ガイド", "한국어", "葛城", "足球"]
    expected = trained(name).predict(plain)
    assert_same(trained(name).predict(odd), expected)
    for texts in odd, plain:
        assert_same(served(name)(texts)["probabilities"], expected)


@every_architecture
@pytest.mark.parametrize("text", ["", "好", "\0", b"\xff\xe5\xa5"])
def test_short_texts_ignore_their_neighbours(served, trained, name, text):
    expected = trained(name).predict([text])[0]
    for neighbours in [], ["好", "足球株価국회" * 50]:
        assert_same(served(name)([text, *neighbours])["probabilities"][0], expected)


def test_unseen_characters_keep_their_own_shapes(served, trained):
    rows = np.concatenate([served("visual")([text])["probabilities"] for text in "淸刋𠮷"])
    assert_same(rows, trained("visual").predict(list("淸刋𠮷")))
    assert min(np.abs(rows[i] - rows[i - 1]).max() for i in range(3)) > 1e-4


@every_architecture
def test_python_the_reloaded_model_and_the_export_agree(served, trained, saved, toy, name):
    model, export, reloaded = trained(name), served(name), keras.saving.load_model(saved(name))
    texts = st.text(st.sampled_from(toy.characters) | st.characters(codec="utf-8"), max_size=70)

    @settings(max_examples=20, derandomize=True, deadline=None, database=None)
    @given(texts, st.lists(texts, max_size=2), st.lists(texts, max_size=2))
    def agree(text, before, after):
        alone, batch = model.predict([text])[0], [*before, text, *after]
        assert_same(reloaded.predict(batch)[len(before)], alone)
        assert_same(export(batch)["probabilities"][len(before)], alone)

    agree()


@every_architecture
def test_a_long_text_does_not_multiply_the_memory_of_others(served, name):
    def memory(texts):
        return sum(used.total_bytes for node in served(name).trace(texts) for used in node.memory)

    # Over a million characters, but for `clcnn`, where that takes a minute.
    long, short = ["足球株価국회" * (500 if name == "clcnn" else 200_000)], ["足球"] * 100
    # Padding every text to the longest would take as much as a hundred long texts.
    alone = memory(long) + memory(short) - memory(short[:1])
    assert 0 < memory(long + short) < 1.2 * alone


@pytest.mark.parametrize("name", ["hybrid", "ngram"])
@pytest.mark.parametrize("count", [1, 2, 3, 701])
def test_a_batch_that_runs_in_pieces_keeps_its_answers_and_order(served, trained, toy, name, count):
    kinds = [text * (1 + 30_000 // (count * len(text))) for text in toy.texts[::7]]
    kinds += ["", "淸刋𠮷"]
    alone = np.concatenate([trained(name).predict([text]) for text in kinds])
    rows = np.arange(count) % len(kinds)
    batch = [kinds[row] for row in rows]
    assert_same(served(name)(batch)["probabilities"], alone[rows])
    assert_same(trained(name).predict(batch), alone[rows])


def test_a_large_table_for_many_labels_is_served_from_a_variable(
    serve, many_labels, tmp_path, monkeypatch, capsys
):
    monkeypatch.setattr(constants, "_LARGEST", 100)
    texts, labels = many_labels(40)
    model = glyphtf.train(texts, labels, "ngram")
    served = serve(model.export(tmp_path, verbose=False))
    assert capsys.readouterr().out == ""
    assert "VarHandleOp" in {node.op for node in nodes(served.graph)}
    assert_same(served(texts * 6)["probabilities"], model.predict(texts * 6))


def test_disguised_text_is_read_as_in_python(served, trained):
    texts = [
        "足球比赛",
        "足★球★比★赛★冠★军",
        "zu qiu bi sai冠军",
        "足王求比赛孝攵练",
        "ㄱㅜㄱ회 썬꺼",
    ]
    answers = served("hybrid")(texts)
    assert_same(answers["probabilities"], trained("hybrid").predict(texts))
    assert_same(answers["disguise"], disguise(trained("hybrid"), texts))
    assert answers["disguise"][0] == 0 and answers["disguise"][1:].all()


def test_a_model_of_format_1_is_exported(serve, format_1_hybrid, tmp_path):
    texts = ["", "熊猫", "웃는 얼굴 " * 30, "足★求★比★塞"]
    answers = serve(format_1_hybrid.export(tmp_path))(texts)
    assert_same(answers["probabilities"], format_1_hybrid.predict(texts))


def test_huge_texts_take_bounded_memory_and_leave_the_others_alone(served):
    export, short = served("ngram"), ["足球比赛", "", "국회"]

    def memory(text):
        return sum(used.total_bytes for node in export.trace([text]) for used in node.memory)

    # One grows to 18 million characters, and the other is three times the limit.
    growing, large = "\ufdfa" * 1_000_000, "a" * 50_000_000
    together = export([growing, *short, large])["probabilities"]
    assert np.isfinite(together).all()
    assert_same(together[1:-1], export(short)["probabilities"])
    assert max(memory(growing), memory(large)) < 2 * memory("a" * MAX_CHARACTERS)


@pytest.mark.parametrize("name", ["visual", "early"])
def test_holds_a_table_and_not_the_cnn(served, trained, name):
    assert "Conv2D" not in {node.op for node in nodes(served(name).graph)}
    size, size_of_lookup = (
        sum(path.stat().st_size for path in served(own).folder.rglob("*"))
        for own in (name, "lookup")
    )
    index_entries = trained(name).network.get_layer("characters").code_points[-1]
    assert size < size_of_lookup + 4 * index_entries + 100_000


def test_classify_and_embed_signatures(served, trained, toy):
    model, export = trained("lookup"), served("lookup")
    definition = export.graph.signature_def["classify"]
    assert definition.method_name == "tensorflow/serving/classify"
    assert list(definition.inputs) == ["inputs"]
    answers = export([as_example(text.encode()) for text in toy.texts], "classify")
    assert answers.keys() == {"classes", "scores"}
    assert answers["classes"].tolist() == [model.labels] * len(toy.texts)
    assert_same(answers["scores"], model.predict(toy.texts))
    assert_same(export(toy.texts, "embed")["embedding"], model.embed(toy.texts))


def test_an_example_without_a_text_is_an_empty_one_and_fails_no_other(served, trained):
    examples = [tf.train.Example().SerializeToString(), as_example("足球".encode())]
    scores = served("lookup")(examples, "classify")["scores"]
    assert_same(scores, trained("lookup").predict(["", "足球"]))


def test_a_tuned_export_is_unsure_where_python_is(serve, trained, toy, tmp_path, capsys):
    model, texts = trained("ngram").portable_copy(), [*toy.texts, "", "好"]
    model.tune(toy.texts, toy.labels, precision=0.8)
    answers, expected = serve(model.export(tmp_path, verbose=True))(texts), model.classify(texts)
    assert str(tmp_path / "1") in capsys.readouterr().out
    assert answers["label"].tolist() == [answer[0][0] if answer else "" for answer in expected]
    assert answers["selected"].sum(axis=1).tolist() == list(map(len, expected))
    assert {"", *model.labels} == set(answers["label"])
    assert_same(answers["score"], model.predict(texts).max(axis=1))


def test_several_numbered_labels_in_mixed_precision(serve, toy, tmp_path):
    labels = [[7, 20 + row % 2] for row in range(len(toy.texts))]
    keras.config.set_dtype_policy("mixed_float16")
    try:
        model = glyphtf.TextClassifier.from_corpus(toy.texts, labels, "lookup")
    finally:
        keras.config.set_dtype_policy("float32")
    served = serve(model.export(tmp_path))
    answers = served(toy.texts)
    assert_same(answers["probabilities"], model.portable_copy().predict(toy.texts))
    assert answers["selected"].dtype == bool
    assert model.decisions.exclusive == ((1, 2),)
    _, twenty, twenty_one = answers["probabilities"].T
    likelier = np.transpose([np.ones(len(twenty), bool), twenty > twenty_one, twenty_one > twenty])
    assert answers["selected"].tolist() == (likelier & (answers["probabilities"] >= 0.5)).tolist()
    assert set(answers["label"]) <= {"7", "20", "21"}
    assert json.loads((served.folder / "assets.extra/labels.json").read_bytes()) == [7, 20, 21]
    assert tf.float16 not in [
        node.attr["T"].type for node in nodes(served.graph) if "T" in node.attr
    ]
