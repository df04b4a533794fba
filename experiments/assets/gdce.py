"""Rebuild the shipped β-VAE, glyphtf/assets/gdce.npz. An interrupted run resumes."""

import argparse
from collections.abc import Sequence
from pathlib import Path

import keras
import numpy as np

from glyphtf import gdce
from glyphtf.glyphs import FontSet
from glyphtf.models.autoencoder import BetaVAE
from harness import RUNS, run

# Each national standard's letters, symbols and first level, drawn in its own face. A character
# that several of them hold is a common one, and comes up that much more often.
COMMON = {
    "JP": ("euc_jp", 0xA1A1, 0xCFD3),
    "SC": ("gb2312", 0xA1A1, 0xD7F9),
    "TC": ("big5", 0xA140, 0xC67E),
    "KR": ("euc_kr", 0xA1A1, 0xC8FE),
}


def main(arguments: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--epochs", type=int, default=90)
    parser.add_argument("--precision", default="float32", choices=["float32", "mixed_bfloat16"])
    parser.add_argument("--runs", type=Path, default=RUNS, help="where the logs and backups go")
    parser.add_argument("--output", type=Path, default=gdce.WEIGHTS)
    options = parser.parse_args(arguments)
    keras.config.set_dtype_policy(options.precision)
    keras.utils.set_random_seed(0)
    sets = {face: gdce.standard_characters(*codes) for face, codes in COMMON.items()}
    glyphs = np.concatenate([gdce.render(sets[face], FontSet(face=face)) for face in sets])
    known = set("".join(sets.values()))
    unseen = [character for character in gdce.jis_characters() if character not in known][::8]
    print(f"{len(glyphs):,} glyphs of {len(known):,} characters; {len(unseen)} others to validate")
    vae = BetaVAE()
    gdce.train(
        vae,
        glyphs,
        valid=gdce.render(unseen, FontSet(face="JP")),
        epochs=options.epochs,
        logdir=options.runs / "gdce" / "logs",
        callbacks=[keras.callbacks.BackupAndRestore(str(options.runs / "gdce" / "backup"))],
        verbose=2,
    )
    np.savez_compressed(options.output, *(weight.astype("float16") for weight in vae.get_weights()))


if __name__ == "__main__":
    run(main)
