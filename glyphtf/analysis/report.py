"""An evaluation as one self-contained HTML page."""

import base64
import io

from fontTools import subset
from fontTools.ttLib import TTCollection
from jinja2 import Environment, PackageLoader, StrictUndefined

from glyphtf.analysis.evaluation import Evaluation
from glyphtf.files import FilePath, replacing
from glyphtf.glyphs import DEFAULT_FONT, face_for

_SHOWN_LENGTH = 400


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
        font=_font("".join([title, description, *evaluation.labels, *texts])),
    )
    with replacing(path) as temporary:
        temporary.write_text(page, encoding="utf-8", errors="replace")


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
