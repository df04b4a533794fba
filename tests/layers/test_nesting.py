import keras

from glyphtf.layers.nesting import layers_in


def test_layers_are_found_once_in_models_attributes_and_containers():
    first, second, third = (keras.layers.Dense(1) for _ in range(3))
    holder = keras.layers.Layer()
    holder.one, holder.several = second, {"again": [second], "model": keras.Sequential([third])}
    model = keras.Sequential([first, holder])
    assert layers_in(model, keras.layers.Dense) == [first, second, third]
    assert len(layers_in(model)) == 6
