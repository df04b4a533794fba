"""An error, instead of a hang, in a process that was forked after TensorFlow had started.

A fork copies TensorFlow's thread pools without their threads, so its next operation never ends.
"""

import os
import sys
from collections.abc import Callable
from functools import wraps
from inspect import isfunction
from typing import Any, TypeVar

AnyClass = TypeVar("AnyClass", bound=type)

_lost_its_threads = False


def watch_forks() -> None:
    if hasattr(os, "register_at_fork"):  # Windows cannot fork
        os.register_at_fork(after_in_child=_note_fork)


def check_not_forked() -> None:
    if _lost_its_threads:
        raise RuntimeError(
            "This process was forked after TensorFlow had started, and TensorFlow would hang in "
            "it. Load the model after the fork, in each worker (with gunicorn, drop --preload), "
            'or start workers with multiprocessing.get_context("spawn"), or use threads.'
        )


def refuses_forks(cls: AnyClass) -> AnyClass:
    """Make each public method that a class defines begin with `check_not_forked`."""
    for name, member in list(vars(cls).items()):
        if name.startswith("_"):
            continue
        if isinstance(member, classmethod):
            setattr(cls, name, classmethod(_checked(member.__func__)))
        elif isfunction(member):
            setattr(cls, name, _checked(member))
    return cls


def _checked(function: Callable[..., Any]) -> Callable[..., Any]:
    @wraps(function)
    def checked(*args: Any, **kwargs: Any) -> Any:
        check_not_forked()
        return function(*args, **kwargs)

    return checked


def _note_fork() -> None:
    global _lost_its_threads
    # No public function tells whether the runtime has started, short of starting it.
    module = sys.modules.get("tensorflow.python.eager.context")
    context = module and module.context_safe()
    _lost_its_threads = bool(context and context._initialized)
