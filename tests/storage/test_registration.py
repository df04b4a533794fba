import pkgutil
import subprocess
import sys
from importlib import import_module
from inspect import isfunction

import keras
import numpy as np
import pytest

import glyphtf
from glyphtf.storage.registration import SAVED_CLASSES


def test_every_registered_class_is_listed_with_a_module_that_has_it():
    for module in pkgutil.walk_packages(glyphtf.__path__, "glyphtf."):
        if module.name != "glyphtf.__main__":
            import_module(module.name)
    registry = keras.saving.get_custom_objects()
    ours = {name: found for name, found in registry.items() if name.startswith("glyphtf>")}
    assert {name: found for name, found in ours.items() if not isfunction(found)} == {
        f"glyphtf>{name}": getattr(import_module(module), name)
        for module, names in SAVED_CLASSES.items()
        for name in names.split()
    }


LOAD = """
import numpy as np
own = keras.saving.load_model("own.keras")
np.testing.assert_allclose(own(np.array([[ord("好"), 0]])), np.load("expected.npy"), atol=1e-5)
assert keras.saving.load_model("ngram.keras").classify(["足球比赛"])[0][0][0] == "体育"
"""


@pytest.mark.parametrize("imports", ["glyphtf, keras", "keras, glyphtf"])
def test_keras_loads_our_models_and_a_users_own_in_either_order_of_imports(
    saved, tmp_path, imports
):
    points = keras.Input((2,), dtype="int32")
    glyphs = glyphtf.layers.GlyphRender(characters="好")(points)
    own = keras.Model(points, glyphtf.layers.Linear(2)(keras.ops.mean(glyphs, axis=(1, 2, 4))))
    own.save(tmp_path / "own.keras")
    np.save(tmp_path / "expected.npy", own(np.array([[ord("好"), 0]])))
    (tmp_path / "ngram.keras").symlink_to(saved("ngram"))
    command = [sys.executable, "-c", f"import {imports}{LOAD}"]
    run = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert run.returncode == 0, run.stderr
