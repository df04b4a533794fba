import numpy as np
import pytest
import tensorflow as tf

from benchmarks import gpu
from glyphtf.features.prefix import Prefix
from glyphtf.features.windows import Windows
from glyphtf.text import as_strings
from glyphtf.training import pipelines

TEXTS = ["足球比赛", "", "".join(map(chr, range(0x4E00, 0x4E64)))]


@pytest.mark.parametrize(
    ("features", "timed"),
    [(Prefix(10), gpu.prefix_inputs(TEXTS)), (Windows(80), gpu.window_inputs(TEXTS, 80))],
)
def test_it_times_the_inputs_that_the_pipeline_gives_xla(features, timed):
    options = {"features": features, "training": False, "class_weights": None}
    real, _ = pipelines.encode(as_strings(TEXTS), tf.zeros(3), static_shapes=True, **options)
    assert sorted(timed) == sorted(real)
    for name in real:
        arrange = np.sort if name == "unique" else np.asarray
        np.testing.assert_array_equal(arrange(timed[name]), arrange(real[name]), strict=True)
