"""The character-level CNN of Aoki et al. (2020)."""

import keras

from glyphtf.layers.per_character import PerCharacter
from glyphtf.layers.window_cnn import WindowCNN
from glyphtf.models.head import SCORES, outputs

_L2 = 1e-4 / 2  # its gradient is the authors' weight decay


def clcnn(
    encoder: keras.layers.Layer,
    label_count: int,
    window: int = 80,
    augmentation: keras.layers.Layer | None = None,
    multi_label: bool = False,
) -> keras.Model:
    """Embed, augment, convolve, and score the labels: a text's logits are its windows' mean.

    The inputs are those that `glyphtf.features.windows.Windows` gives.

    Args:
        encoder: From code points [n] to vectors [n, d].
        label_count: The number of labels.
        window: The characters in a window.
        augmentation: A layer that disturbs the vectors in training, such as `SSA`.
        multi_label: Whether a text may have several labels.
    """
    names = "points", "starts", "counts", "unique"
    inputs = {name: keras.Input((), dtype="int32", name=name) for name in names}
    vectors = PerCharacter(encoder, name="characters")(inputs["points"], inputs["unique"])
    if augmentation is not None:
        vectors = augmentation(vectors)
    convolutions = WindowCNN(window, l2=_L2, name="convolutions")
    features = convolutions(vectors, inputs["points"], inputs["starts"], inputs["counts"])
    penalty = keras.regularizers.L2(_L2)
    logits = keras.layers.Dense(label_count, kernel_regularizer=penalty, name=SCORES)(features)
    return keras.Model(inputs, outputs([logits], features, multi_label), name="clcnn")
