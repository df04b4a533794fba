import json
import subprocess
import sys

SERVER = """
import json, os, signal, sys
import keras, numpy as np
import glyphtf
from glyphtf import gdce, layers, pretrained, text

def in_a_child(calls):
    if child := os.fork():
        assert os.waitpid(child, 0)[1] == 0, "the child hung or crashed"
        return
    signal.alarm(120)
    results = {}
    for call in calls:
        try:
            results[call] = str(eval(call))
        except RuntimeError as error:
            results[call] = str(error)
    print(json.dumps(results), flush=True)
    os._exit(0)

path, texts, labels = sys.argv[1], ["足球比赛", "株価"], ["体育", "経済"]
glyphtf.TextClassifier
in_a_child(["glyphtf.load_model(path).classify(texts)[0][0][0]"])
model, vae = glyphtf.load_model(path), gdce.load()
model.predict(texts)
in_a_child(sys.argv[2:])
print(json.dumps(model.classify(texts)[0][0][0]))
"""

ENTRY_POINTS = [
    *(f"model.{name}(texts)" for name in ("predict", "predict_on_batch", "predict_batches")),
    *(f"model.{name}(texts)" for name in ("classify", "embed")),
    *(f"model.{name}('足')" for name in ("explain", "embed_characters")),
    *(f"model.{name}(texts, labels)" for name in ("fit", "evaluate", "calibrate")),
    *(f"model.{name}_on_batch(texts, labels)" for name in ("train", "test")),
    "model.save('model.keras')",
    "model.export('served')",
    "model.portable_copy()",
    "glyphtf.load_model(path)",
    "keras.saving.load_model(path)",
    "glyphtf.train(texts, labels)",
    "glyphtf.TextClassifier.from_corpus(texts, labels)",
    "text.normalize(texts)",
    "layers.GlyphRender(characters='足')",
    "pretrained.load_encoder()",
    "gdce.load()",
    "gdce.train(vae, gdce.render('足'))",
    "vae.embed(gdce.render('足'))",
]


def test_a_forked_child_answers_or_says_what_to_do(saved, tmp_path):
    without_tensorflow = "pretrained.similar('日', 1)[0][0]"
    command = [sys.executable, "-c", SERVER, saved("ngram"), without_tensorflow, *ENTRY_POINTS]
    run = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert run.returncode == 0, run.stderr
    forked_early, forked_late, parent = map(json.loads, run.stdout.splitlines())
    assert [*forked_early.values(), parent] == ["体育", "体育"]
    assert len(forked_late.pop(without_tensorflow)) == 1
    advice = "Load the model after the fork"
    assert [call for call in ENTRY_POINTS if advice not in forked_late[call]] == []
    assert list(tmp_path.iterdir()) == []
