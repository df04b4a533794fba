"""Whatever goes wrong in an export, the versions that are being served stay as they are."""

import os
import random
import resource
import shutil
import signal
import subprocess
import sys
import time

import numpy as np
import pytest

from glyphtf import InputError
from glyphtf.serving import export, exporting

EXPORT_FOR_EVER = """
import sys, glyphtf, glyphtf.serving, keras
model = keras.saving.load_model(sys.argv[1])
print(flush=True)
while True:
    glyphtf.serving.export(model, sys.argv[2])
"""


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {str(path.relative_to(folder)): path.read_bytes() for path in files}


@pytest.fixture
def directory(served, tmp_path):
    """A folder with a served version, which must be as it was after the test."""
    shutil.copytree(served("lookup").folder, tmp_path / "1")
    yield tmp_path
    assert contents(tmp_path / "1") == contents(served("lookup").folder)


def test_a_full_disk(trained, directory):
    model, limits = trained("lookup"), resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (1_000_000, limits[1]))
    try:
        with pytest.raises(InputError, match=r"Cannot export to .*: File too large\. Choose"):
            export(model, directory)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert os.listdir(directory) == ["1"]


@pytest.mark.parametrize(
    ("change", "error", "message"),
    [(0.1, RuntimeError, "differs from the model"), (np.nan, InputError, "training diverged")],
)
def test_wrong_answers_are_not_published(trained, directory, monkeypatch, change, error, message):
    model = trained("lookup").portable_copy()
    model.network.get_layer("scores").bias.assign_add([change, 0, 0])
    monkeypatch.setattr(
        exporting,
        "write_saved_model",
        lambda _, draft: shutil.copytree(
            directory / "1", draft, ignore=shutil.ignore_patterns("assets.extra")
        ),
    )
    with pytest.raises(error, match=message):
        export(model, directory)
    assert os.listdir(directory) == ["1"]


def test_kills_at_random_moments(saved, trained, serve, toy, directory):
    """A stopped process shows what a kill would leave, so one process serves for many kills."""
    first, chance, seen = contents(directory / "1"), random.Random(0), {}
    command = [sys.executable, "-c", EXPORT_FOR_EVER, saved("lookup"), directory]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        try:
            process.stdout.readline()
            while "2" not in seen or not list(directory.glob(".writing-*")):
                process.send_signal(signal.SIGCONT)
                time.sleep(chance.uniform(0, 0.04))
                process.send_signal(signal.SIGSTOP)
                assert os.WIFSTOPPED(os.waitpid(process.pid, os.WUNTRACED)[1])
                for version in directory.glob("[0-9]*"):
                    files = contents(version)
                    assert files.keys() == first.keys()
                    assert files == seen.setdefault(version.name, files)
        finally:
            process.kill()
    answers = serve(directory / "2")(toy.texts)["probabilities"]
    np.testing.assert_allclose(answers, trained("lookup").predict(toy.texts), atol=1e-4)
