"""An evaluation as one self-contained HTML page."""

import base64
import io
from dataclasses import dataclass

import numpy as np
from fontTools import subset
from fontTools.ttLib import TTCollection
from jinja2 import Environment, PackageLoader, StrictUndefined

from glyphtf.analysis.evaluation import MANY_LABELS, Evaluation
from glyphtf.analysis.metrics import LabelScores
from glyphtf.analysis.ranking import Curve
from glyphtf.files import FilePath, replacing
from glyphtf.glyphs import DEFAULT_FONT, face_for

_SHOWN_LENGTH = 400
_MOST_PLOTS = 200
_CURVE_POINTS = 100  # one for each unit of a plot's width


@dataclass(frozen=True)
class _Plot:
    """A label's precision-recall curve. `points` lie in a square of 100, with y downwards."""

    name: str
    scores: LabelScores
    target: str | None
    points: str


def write_report(evaluation: Evaluation, path: FilePath, title: str, description: str = "") -> None:
    """Write the page. It has no scripts and loads nothing; texts and labels are escaped."""
    environment = Environment(
        loader=PackageLoader("glyphtf", "analysis"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    texts = [mistake.text[:_SHOWN_LENGTH] for mistake in evaluation.mistakes]
    page = environment.get_template("report.html.jinja").render(
        evaluation=evaluation,
        title=title,
        description=description,
        shown_length=_SHOWN_LENGTH,
        shown_labels=MANY_LABELS,
        plots=_plots(evaluation),
        font=_font("".join([title, description, *evaluation.labels, *texts])),
    )
    with replacing(path) as temporary:
        temporary.write_text(page, encoding="utf-8", errors="replace")


def _plots(evaluation: Evaluation) -> list[_Plot]:
    """Tuned labels first; then, of many labels, the commonest, as a rare one's curve is noise."""
    scores, targets = evaluation.labels, evaluation.targets
    names = list(evaluation.curves)
    if evaluation.has_many_labels:
        names.sort(key=lambda name: (name not in targets, -scores[name].examples))
    return [
        _Plot(name, scores[name], targets.get(name), _points(evaluation.curves[name]))
        for name in names[:_MOST_PLOTS]
    ]


def _points(curve: Curve) -> str:
    """Steps, so that the area under them is the average precision."""
    kept = np.unique(np.linspace(0, len(curve.recall) - 1, _CURVE_POINTS).round().astype(int))
    rights, heights = 100 * curve.recall[kept], 100 * (1 - curve.precision[kept])
    steps = zip([0, *rights[:-1]], rights, heights, strict=True)
    return " ".join(f"{left:.1f},{y:.1f} {right:.1f},{y:.1f}" for left, right, y in steps)


def _font(text: str) -> str:
    """The text's CJK glyphs as a base64 font, for readers whose machine has none."""
    name = f"Noto Sans CJK {face_for(text)}"
    with TTCollection(DEFAULT_FONT, lazy=True) as faces:
        font = next(face for face in faces if face["name"].getBestFamilyName() == name)
        options = subset.Options(layout_features=[], hinting=False)
        options.drop_tables += ["GSUB", "GPOS", "BASE"]
        subsetter = subset.Subsetter(options)
        subsetter.populate(unicodes=[ord(character) for character in text if character > "\u10ff"])
        subsetter.subset(font)
        font.flavor, file = "woff", io.BytesIO()
        font.save(file)
    return base64.b64encode(file.getvalue()).decode()
