"""Liu et al.'s five models at the paper's settings."""

from typing import TypeAlias

import keras

from glyphtf.architectures.base import Architecture, Plan, Setup
from glyphtf.features.base import Features
from glyphtf.features.prefix import Prefix
from glyphtf.layers.glyph_render import GlyphRender
from glyphtf.models import liu

Built = tuple[Features, keras.Model]
Part: TypeAlias = keras.Model | None


def _lookup(setup: Setup) -> Built:
    length = setup.max_length or liu.LENGTH
    vocabulary = list(setup.frequencies)
    return Prefix(length), liu.lookup(vocabulary, setup.label_count, length, setup.multi_label)


def _visual(setup: Setup) -> Built:
    length = setup.max_length or liu.LENGTH
    glyphs = GlyphRender(fonts=setup.fonts, characters=setup.characters)
    return Prefix(length), liu.visual(glyphs, setup.label_count, length, setup.multi_label)


def _early(setup: Setup, lookup: Part = None, visual: Part = None) -> Built:
    return _with_prefix(liu.early(*_parts(setup, lookup, visual)))


def _late(setup: Setup, lookup: Part = None, visual: Part = None) -> Built:
    return _with_prefix(liu.late(*_parts(setup, lookup, visual)))


def _fallback(
    setup: Setup, lookup: Part = None, visual: Part = None, threshold: float = 0
) -> Built:
    parts = _parts(setup, lookup, visual)
    return _with_prefix(liu.fallback(*parts, setup.frequencies, threshold))


def _parts(setup: Setup, lookup: Part, visual: Part) -> tuple[keras.Model, keras.Model]:
    return lookup or _lookup(setup)[1], visual or _visual(setup)[1]


def _with_prefix(network: keras.Model) -> Built:
    return Prefix(network.input["points"].shape[1]), network


def _plan(setup: Setup) -> Plan:
    return Plan(batch_size=400, epochs=20, calibrate=False)


def _optimizer() -> keras.optimizers.Optimizer:
    return keras.optimizers.Adam(1e-3, clipvalue=5)


_PARTS = ("lookup", "visual")

LOOKUP = Architecture(_lookup, _plan, _optimizer)
VISUAL = Architecture(_visual, _plan, _optimizer)
EARLY = Architecture(_early, _plan, _optimizer, parts=_PARTS)
LATE = Architecture(_late, _plan, _optimizer, parts=_PARTS, trains_after_parts=False)
FALLBACK = Architecture(_fallback, _plan, _optimizer, parts=_PARTS, trains_after_parts=False)
