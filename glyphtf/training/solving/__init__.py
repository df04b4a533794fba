"""Finding a linear model's weights directly, which is faster and better than steps of `fit`.

`design` turns texts into matrices. `full_table` and `sparse_table` pose the problem for few labels
and for many, and `newton` solves it. `search` chooses the settings by cross-validation, and `solve`
does all of it for a model.
"""
