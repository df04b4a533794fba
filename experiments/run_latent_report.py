"""Report what each dimension of the shipped GDCE does, and score the β-VAE against the CAE."""

from collections.abc import Sequence
from pathlib import Path
from typing import cast

import numpy as np
from scipy.stats import wilcoxon

from assets import unihan
from glyphtf.analysis import latents, plots
from glyphtf.models.autoencoder import BetaVAE
from harness import markdown_table, run
from papers import aoki_runs
from papers.aoki_latents import Space, read_radicals, save_in_greys
from papers.aoki_runs import EMBEDDINGS, Runs


def main(arguments: Sequence[str] | None = None) -> None:
    parser = aoki_runs.parser(__doc__, classifies=False, picture="gdce_dimensions.png")
    parser.add_argument("--character", default="追", help="the kanji to traverse")
    parser.add_argument("--unihan", type=Path, default=unihan.DEFAULT_FOLDER)
    options = parser.parse_args(arguments)
    runs, radicals = Runs(options), read_radicals(options.unihan)
    if options.character not in radicals or options.character not in runs.characters:
        parser.error(f"{options.character} is not one kanji of JIS X 0208")
    spaces = {embedding: Space(runs, embedding, radicals) for embedding in EMBEDDINGS}
    shipped = spaces["shipped"]
    with plots.figure(options.character, 4.6, 5.4) as picture:
        dimensions = range(shipped.autoencoder.dimensions)
        shipped.draw(picture.subplots(), [(options.character, number) for number in dimensions])
        save_in_greys(picture, options.picture)
    runs.report("dimensions", _dimensions(shipped))
    runs.report("disentanglement", _disentanglement(spaces))


def _dimensions(space: Space) -> str:
    kls = latents.kl_by_dimension(cast(BetaVAE, space.autoencoder), space.glyphs)
    rows = [
        [f"z{number}", f"{kl:.2f}", ", ".join(f"{name} {auc:.2f}" for name, auc in ranked[:3])]
        for number, (kl, ranked) in enumerate(zip(kls, space.separations, strict=True))
    ]
    return markdown_table(["dimension", "KL, nats", "radicals that it separates best (AUC)"], rows)


def _disentanglement(spaces: dict[str, Space]) -> str:
    gaps, rows = {}, []
    for name, space in spaces.items():
        gaps[name] = list(latents.information_gaps(space.vectors, space.radicals).values())
        correlations = np.corrcoef(space.vectors.T)[np.triu_indices(space.vectors.shape[1], 1)]
        figures = np.mean(gaps[name]), np.abs(correlations).mean(), space.vectors.std(axis=0).mean()
        rows.append([EMBEDDINGS[name], *(f"{figure:.3f}" for figure in figures)])
    header = ["embedding", "MIG", "mean absolute correlation", "mean σ of a dimension"]
    p_value = wilcoxon(gaps["gdce"], gaps["cae"]).pvalue
    return (
        f"{markdown_table(header, rows)}\n\nGDCE against CAE, paired over the gaps of "
        f"{len(gaps['cae'])} radicals: p = {p_value:.2g} (Wilcoxon)."
    )


if __name__ == "__main__":
    run(main)
