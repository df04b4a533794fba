"""An evaluation as one self-contained HTML page."""

from jinja2 import Environment, PackageLoader, StrictUndefined

from glyphtf.analysis.evaluation import Evaluation
from glyphtf.files import FilePath, replacing
from glyphtf.glyphs import face_for

# The language decides which regional glyphs a browser draws.
_LANGUAGES = {"JP": "ja", "KR": "ko", "SC": "zh-Hans", "TC": "zh-Hant"}


def write_report(evaluation: Evaluation, path: FilePath, title: str, description: str = "") -> None:
    """Write the page. It has no scripts and loads nothing; texts and labels are escaped."""
    environment = Environment(
        loader=PackageLoader("glyphtf", "analysis"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    sample = [*evaluation.labels, *(mistake.text[:200] for mistake in evaluation.mistakes)]
    page = environment.get_template("report.html.jinja").render(
        evaluation=evaluation,
        title=title,
        description=description,
        language=_LANGUAGES[face_for("".join(sample))],
    )
    with replacing(path) as temporary:
        temporary.write_text(page, encoding="utf-8", errors="replace")
