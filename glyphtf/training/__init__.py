"""From labelled texts to a trained model: the recipe, and the parts of a run."""
