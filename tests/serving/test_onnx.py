"""ONNX files answer as their models do, with onnxruntime and NumPy alone."""

import functools
import json
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import onnx
import onnxruntime
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import glyphtf
from checks import assert_same, disguise
from glyphtf import InputError
from glyphtf.architectures import ARCHITECTURES
from glyphtf.inference.onnx_model import OnnxModel
from glyphtf.serving import onnx_conversion

# Converting a reader takes long, so each of these stands for several things.
CASES = [
    "tuned hybrid with substitutions",
    "several of many labels",
    "format 1",
    *list(ARCHITECTURES)[1:],
]
every_case = pytest.mark.parametrize("case", CASES)

ODD_TEXTS = [
    "",
    "\0",
    "ＡＢＣ ｶﾞｲﾄﾞ \u1112\u1161\u11ab葛\U000e0100\ufdfa",
    "足★球★比★赛★冠★军",
    "zu qiu bi sai冠军",
    "足王求比塞孝攵练",
    "ㄱㅜㄱ회 썬꺼",
    "中华人○共和国 frее",
    "ZQ💰",
    "熊猫",
]


@pytest.fixture(scope="module")
def exported(trained, toy, many_labels, format_1_hybrid, tmp_path_factory):
    """From a case to its model, its file, and texts that it knows."""

    def model_and_texts(case):
        if case == "tuned hybrid with substitutions":
            model = glyphtf.train(toy.texts, toy.labels, substitutions={"zq": "足球", "💰": "銀行"})
            model.tune(toy.texts, toy.labels, precision=0.8)
            return model, toy.texts
        if case == "several of many labels":
            texts, labels = many_labels(40)
            rows = [[int(label[1:]), 100 + int(label[1:]) % 2] for label in labels]
            return glyphtf.train(texts, rows, "ngram", max_length=50), texts
        return format_1_hybrid if case == "format 1" else trained(case), toy.texts

    @functools.cache
    def export(case):
        model, texts = model_and_texts(case)
        path = model.export(tmp_path_factory.mktemp("配信") / "model.onnx")
        return model, path, texts

    return export


def assert_agree(outputs, model, texts):
    assert_same(outputs["probabilities"], model.predict(texts))
    assert_same(outputs["disguise"], disguise(model, texts))


@every_case
def test_answers_as_the_model_does(exported, case):
    model, path, known = exported(case)
    file, texts = OnnxModel(path), known + ODD_TEXTS
    outputs, expected = file.run(texts), model.classify(texts)
    assert (file.labels, file.multi_label) == (model.labels, model.multi_label)
    assert_agree(outputs, model, texts)
    if not model.multi_label:
        assert outputs["label"].tolist() == [answer[0][0] if answer else "" for answer in expected]
    assert ("selected" in outputs) == (model.multi_label or model.is_tuned)
    if "selected" in outputs:
        chosen = [set(np.compress(row, model.labels).tolist()) for row in outputs["selected"]]
        assert chosen == [set(dict(answer)) for answer in expected]
        assert any(chosen) and (model.multi_label or not all(chosen))


@every_case
def test_a_row_per_text(exported, case):
    model, path, known = exported(case)
    file = OnnxModel(path)
    for texts in [], [""], known[:1], ["", known[0] * 50, ""]:
        outputs = file.run(texts)
        assert {"label", "score", "probabilities", "disguise"} <= outputs.keys()
        assert {len(rows) for rows in outputs.values()} == {len(texts)}
        assert_same(outputs["probabilities"], model.predict(texts))


@every_case
def test_python_and_the_file_agree_on_any_text(exported, case):
    model, path, known = exported(case)
    pieces = st.sampled_from(known + ODD_TEXTS) | st.characters(codec="utf-8")
    file = OnnxModel(path)

    @settings(max_examples=25, derandomize=True, deadline=None, database=None)
    @given(st.lists(st.lists(pieces, max_size=12).map("".join), min_size=1, max_size=4))
    def agree(texts):
        assert_agree(file.run(texts), model, texts)

    agree()


@pytest.mark.parametrize("case", CASES[:2])
def test_several_threads_in_one_run_and_several_runs_at_once(exported, case):
    model, path, known = exported(case)
    texts = (known[:50] + ODD_TEXTS) * 40
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 4
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    session = onnxruntime.InferenceSession(path, options)
    inputs = {
        "code_points": np.array([ord(c) for text in texts for c in text], "int32"),
        "lengths": np.array(list(map(len, texts)), "int32"),
    }
    with ThreadPoolExecutor(3) as pool:
        results = list(pool.map(lambda _: session.run(["probabilities"], inputs)[0], range(6)))
    assert_same(results, [model.predict(texts)] * 6)


ALONE = """
import json, sys

class OnlyOnnxruntime:
    def find_spec(self, name, *_):
        if name.partition(".")[0] not in {"onnxruntime", "numpy", *sys.stdlib_module_names}:
            raise ModuleNotFoundError(name)

sys.meta_path.insert(0, OnlyOnnxruntime())
import numpy as np, onnxruntime

texts = json.load(sys.stdin)
inputs = {
    "code_points": np.array([ord(c) for text in texts for c in text], "int32"),
    "lengths": np.array([len(text) for text in texts], "int32"),
}
outputs = onnxruntime.InferenceSession("moved.onnx").run(["label", "probabilities"], inputs)
print(json.dumps([output.tolist() for output in outputs]))
"""


def test_the_file_runs_by_itself_with_onnxruntime_and_numpy_alone(exported, tmp_path):
    model, path, _ = exported(CASES[0])
    shutil.copy(path, tmp_path / "moved.onnx")
    texts = ["足★球★比★赛", "💰円高", "국회선거", ""]
    command = [sys.executable, "-I", "-c", ALONE]
    run = subprocess.run(
        command, input=json.dumps(texts), cwd=tmp_path, capture_output=True, text=True
    )
    assert run.returncode == 0, run.stderr
    labels, probabilities = json.loads(run.stdout)
    assert labels == ["体育", "経済", "정치", ""]
    assert_same(probabilities, model.predict(texts))


def test_opening_the_file_prints_no_warning(exported, capfd):
    _, path, _ = exported(CASES[0])
    capfd.readouterr()
    onnxruntime.InferenceSession(path)
    assert capfd.readouterr().err == ""


def test_the_file_is_valid_and_has_only_standard_operators(exported):
    content = onnx.load(exported(CASES[0])[1])
    onnx.checker.check_model(content)
    assert {opset.domain for opset in content.opset_import} <= {"", "ai.onnx.ml"}
    assert [given.name for given in content.graph.input] == ["code_points", "lengths"]


@pytest.mark.parametrize("case", CASES[:2])
def test_predict_prints_the_same_from_either_file(cli, exported, case, tmp_path):
    model, path, known = exported(case)
    model.save(tmp_path / "model.keras")
    (tmp_path / "in.txt").write_text("\n".join([known[0], "", known[-1] * 9000]), encoding="utf-8")
    first, second = (
        cli("predict", file, tmp_path / "in.txt")[1] for file in (path, tmp_path / "model.keras")
    )
    assert first.count("\n") == 3
    assert [line.split("\t")[::2] for line in first.split("\n")] == [
        line.split("\t")[::2] for line in second.split("\n")
    ]


def test_wrong_answers_leave_the_old_file(exported, tmp_path, monkeypatch):
    model, path, _ = exported("lookup")
    changed, target = model.portable_copy(), tmp_path / "model.onnx"
    changed.network.get_layer("scores").bias.assign_add([0.1, 0, 0])
    monkeypatch.setattr(onnx_conversion, "convert", lambda _: onnx.load(path))
    target.write_bytes(b"old")
    with pytest.raises(RuntimeError, match="differs from the model"):
        changed.export(target)
    assert [file.read_bytes() for file in tmp_path.iterdir()] == [b"old"]
    assert model.export(target, format="onnx").read_bytes() == path.read_bytes()


def test_what_tf2onnx_cannot_convert_is_refused_clearly(cli, saved, tmp_path, monkeypatch):
    monkeypatch.setattr(onnx_conversion.onnx_ops, "handlers", dict)
    status, _, err = cli("export", saved("ngram"), tmp_path / "model.onnx")
    assert (status, err.count("\n")) == (1, 1)
    assert "cannot convert this ngram model" in err and "SavedModel" in err
    assert not list(tmp_path.iterdir())


def test_a_wrong_file_is_named(exported, tmp_path):
    path = exported("ngram")[1]
    (tmp_path / "cut.onnx").write_bytes(path.read_bytes()[:5000])
    for name, message in {"cut.onnx": "is damaged", "absent.onnx": "does not exist"}.items():
        with pytest.raises(InputError, match=f"{name} {message}"):
            OnnxModel(tmp_path / name)
    with pytest.raises(InputError, match="only `predict` takes"):
        glyphtf.load_model(path)


WITHOUT_TENSORFLOW = """
import sys
from glyphtf.cli import main

try:
    main(sys.argv[1:])
finally:
    assert not {"tensorflow", "keras"} & sys.modules.keys(), "TensorFlow was imported"
"""


@pytest.mark.parametrize(
    ("arguments", "status", "printed"),
    [
        ("--help", 0, "restore"),
        ("train --help", 0, "--substitutions"),
        ("train", 2, "Missing argument"),
        ("train data.tsv model.keras --architecture bert", 1, "Choose from"),
        ("export absent.keras out", 1, "does not exist"),
        ("similar 末", 0, "未"),
        ("predict model.onnx", 0, "体育\t"),
    ],
    ids=lambda value: value if isinstance(value, str) and value.isascii() else "",
)
def test_these_commands_import_no_tensorflow(exported, arguments, status, printed):
    run = subprocess.run(
        [sys.executable, "-c", WITHOUT_TENSORFLOW, *arguments.split()],
        input="足球比赛\n",
        cwd=exported("ngram")[1].parent,
        capture_output=True,
        encoding="utf-8",
    )
    assert (run.returncode, "Traceback" in run.stderr) == (status, False), run.stderr
    assert printed in run.stdout + run.stderr
