"""From probabilities to answers.

`rule` holds the numbers that a model saves, and `selection` the one graph that applies them.
`answers` lists the result. `fitting` finds a multi-label model's default rule, and `tuning` one
that meets a target, within the `bounds` that a sample allows.

This file, `rule` and `answers` need no TensorFlow.
"""

from glyphtf.decisions.rule import DecisionRule, Target

__all__ = ["DecisionRule", "Target"]
