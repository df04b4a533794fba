"""Run one module of a folder as a script, with the rest of `experiments/` importable."""

import runpy
import sys
from pathlib import Path


def dispatch(package: str) -> None:
    """Run the module that the first argument names, and give it the other arguments."""
    modules = sorted((Path(__file__).parent / package).glob("*.py"))
    names = [path.stem for path in modules if '"__main__"' in path.read_text("utf-8")]
    if len(sys.argv) < 2 or sys.argv[1] not in names:
        sys.exit(f"Usage: {sys.argv[0]} NAME [--help], where NAME is one of: {', '.join(names)}.")
    runpy.run_module(f"{package}.{sys.argv.pop(1)}", run_name="__main__", alter_sys=True)
