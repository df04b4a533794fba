"""What many tests ask of a model."""

import functools
import zipfile

import numpy as np

# Between them these hold every layer. The slowest tests leave the other architectures out.
FAMILIES = ["hybrid", "early", "fallback", "clcnn"]

assert_same = functools.partial(np.testing.assert_allclose, atol=1e-4, rtol=0, equal_nan=False)


def answers(model, texts):
    """The likeliest label of each text."""
    return [label for [(label, _)] in model.classify(texts, k=1)]


def selected(model, texts):
    """The set of labels that each text is given."""
    return [{label for label, _ in answer} for answer in model.classify(texts)]


def accuracy(model, texts, labels):
    return np.mean([a == b for a, b in zip(answers(model, texts), labels, strict=True)])


def disguise(model, texts):
    return np.concatenate([outputs["disguise"] for outputs in model.predict_outputs(texts)])


def rewritten(source, target, old, new):
    """A copy of a `.keras` file with a change to its config."""
    with zipfile.ZipFile(source) as original, zipfile.ZipFile(target, "w") as copy:
        assert old.encode() in original.read("config.json")
        for name in original.namelist():
            content = original.read(name)
            if name == "config.json":
                content = content.replace(old.encode(), new.encode())
            copy.writestr(name, content)
    return target
