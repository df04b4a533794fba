"""The numbers that turn a model's probabilities into its answers."""

from dataclasses import asdict, dataclass, replace
from typing import Any, Literal, Self

from glyphtf.errors import InputError

DEFAULT_THRESHOLD = 0.5
"""For several labels a text, until thresholds are fitted."""
NEVER = 2.0
"""A threshold that no probability reaches."""
DEFAULT_CONFIDENCE = 0.9
"""The chance that a tuned label meets its target on new text. More of it costs rows or coverage."""

Metric = Literal["precision", "recall"]


@dataclass(frozen=True)
class Target:
    """What the label at this position was tuned to reach, and the threshold that it had before."""

    label: int
    metric: Metric
    value: float
    untuned_threshold: float


@dataclass(frozen=True)
class DecisionRule:
    """A label is selected if it reaches its threshold and no rival is likelier.

    With one label a text all labels are rivals; with several, only the `exclusive` pairs. A label
    that is tuned for recall and reaches its threshold beats even a likelier rival. Labels are
    positions in `model.labels`.
    """

    multi_label: bool
    thresholds: tuple[float, ...]
    exclusive: tuple[tuple[int, int], ...] = ()
    targets: tuple[Target, ...] = ()
    overlap: bool = False
    """Whether two labels that are both tuned for recall may be answered together regardless."""

    def __post_init__(self) -> None:
        # A list or an array could change under a graph that was traced for it.
        object.__setattr__(self, "thresholds", tuple(map(float, self.thresholds)))
        object.__setattr__(self, "exclusive", tuple((int(a), int(b)) for a, b in self.exclusive))
        named = [label for pair in self.exclusive for label in pair]
        named += [target.label for target in self.targets]
        if not all(0 <= label < len(self.thresholds) for label in named):
            raise InputError(f"The rule has {len(self.thresholds)} labels, but refers to others.")
        if not all(threshold >= 0 for threshold in self.thresholds):
            raise InputError("A threshold must be a number, and 0 or more.")

    @classmethod
    def default(cls, label_count: int, multi_label: bool) -> Self:
        """The likeliest label; or for several labels a text, each at 0.5 or more."""
        return cls(multi_label, (DEFAULT_THRESHOLD if multi_label else 0.0,) * label_count)

    @property
    def is_tuned(self) -> bool:
        """Whether no answer means "unsure". Raising a single-label threshold by hand counts."""
        return bool(self.targets) or (not self.multi_label and any(self.thresholds))

    @property
    def selects(self) -> bool:
        """Whether the answer can be anything but the likeliest label."""
        return self.multi_label or self.is_tuned

    @property
    def precedence(self) -> list[int]:
        """The labels that beat likelier rivals. An earlier one also beats the later ones."""
        return [target.label for target in self.targets if target.metric == "recall"]

    @property
    def rivals(self) -> tuple[tuple[int, int], ...]:
        """The exclusive pairs that are in force."""
        free = set(self.precedence if self.overlap else ())
        return tuple(pair for pair in self.exclusive if not free.issuperset(pair))

    def with_thresholds(self, changes: dict[int, float]) -> Self:
        """A copy with other thresholds for these labels."""
        thresholds = list(self.thresholds)
        for label, threshold in changes.items():
            thresholds[label] = threshold
        return replace(self, thresholds=tuple(thresholds))

    def untuned(self) -> Self:
        """The rule as it was before any tuning."""
        if not self.multi_label:
            return self.default(len(self.thresholds), multi_label=False)
        before = {target.label: target.untuned_threshold for target in self.targets}
        return replace(self.with_thresholds(before), targets=(), overlap=False)

    def get_config(self) -> dict[str, Any]:
        return {
            "multi_label": self.multi_label,
            "thresholds": list(self.thresholds),
            "exclusive": [list(pair) for pair in self.exclusive],
            "targets": [asdict(target) for target in self.targets],
            "overlap": self.overlap,
        }

    @classmethod
    def from_config(cls, config: dict[str, Any]) -> Self:
        return cls(
            config["multi_label"],
            config["thresholds"],
            config["exclusive"],
            tuple(Target(**target) for target in config["targets"]),
            config["overlap"],
        )


def checked_goal(
    precision: float | None, recall: float | None, confidence: float
) -> tuple[Metric, float]:
    """The one of `precision` and `recall` that is given, by name and value."""
    goals: dict[Metric, float | None] = {"precision": precision, "recall": recall}
    given = [(metric, value) for metric, value in goals.items() if value is not None]
    if len(given) != 1:
        raise InputError("Give either a precision or a recall to reach, such as 0.95.")
    [(metric, value)] = given
    if not 0 < value < 1:
        raise InputError(f"The {metric} must be above 0 and below 1, such as 0.95, not {value:g}.")
    if not 0.5 <= confidence < 1:
        raise InputError(f"The confidence must be at least 0.5 and below 1, not {confidence:g}.")
    return metric, value
