"""The direction of imports. Those inside functions and those only for types count too."""

import ast
import graphlib
from pathlib import Path

import pytest

PACKAGE = Path(__file__).parents[1] / "glyphtf"

# From the bottom up. A module imports only from its own line and the lines before it. It belongs
# to the longest name that it starts with.
LAYERS = [
    "errors limits cells cosines forking _startup storage.arrays storage.registration",
    "files glyphs labels graph storage.paths storage.claims",
    "text layers",
    "corpus models training.hinge training.optimizers training.seeding",
    "pretrained gdce decisions",
    "reading",
    "features",
    "inference training.pipelines",
    "architectures decisions.tuning",
    "analysis serving storage",
    "training",
    "classifier",
    "storage.loading training.by_solving training.by_steps",
    "training.recipe",
    "__init__",
    "sklearn cli __main__",
]


def name_of(path):
    return ".".join(path.relative_to(PACKAGE).with_suffix("").parts).removesuffix(".__init__")


@pytest.fixture(scope="module")
def imports():
    """For each of our modules, those of ours that it imports."""
    paths = {name_of(path): path for path in PACKAGE.rglob("*.py")}

    def named_by(node):
        if isinstance(node, ast.Import):
            return [alias.name for alias in node.names]
        assert not node.level, "Imports are absolute."
        return [f"{node.module}.{alias.name}" for alias in node.names]

    def module_of(name):
        parts = name.split(".")[1:]
        prefixes = (".".join(parts[:length]) for length in range(len(parts), 0, -1))
        return next((prefix for prefix in prefixes if prefix in paths), "__init__")

    return {
        module: {
            module_of(name)
            for node in ast.walk(ast.parse(path.read_text("utf-8")))
            if isinstance(node, ast.Import | ast.ImportFrom)
            for name in named_by(node)
            if name.partition(".")[0] == "glyphtf"
        }
        for module, path in paths.items()
    }


def test_no_module_imports_from_a_layer_above_it(imports):
    levels = {name: level for level, line in enumerate(LAYERS) for name in line.split()}
    assert levels.keys() <= imports.keys()

    def level_of(module):
        names = [name for name in levels if f"{module}.".startswith(f"{name}.")]
        assert names, f"Give {module} a place in LAYERS."
        return levels[max(names, key=len)]

    upwards = [(a, b) for a in imports for b in imports[a] if level_of(b) > level_of(a)]
    assert upwards == []


def test_there_is_no_cycle(imports):
    assert "classifier" in imports["training.recipe"]
    assert len(list(graphlib.TopologicalSorter(imports).static_order())) == len(imports)
