"""What each dimension of a glyph autoencoder does."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from keras import ops
from scipy.stats import entropy, rankdata
from sklearn.metrics import mutual_info_score

from glyphtf.errors import InputError
from glyphtf.models.autoencoder import Autoencoder, BetaVAE, kl_divergence

_BINS = 20


class Separation(NamedTuple):
    group: str
    auc: float
    """The chance that a member lies above a non-member: 0 and 1 are perfect, 0.5 is none."""


def traverse(
    autoencoder: Autoencoder,
    vector: np.ndarray,
    dimension: int,
    shifts: Sequence[float] | np.ndarray,
) -> np.ndarray:
    """Decode `vector` with each shift added to one dimension: [shifts, 64, 64, 1]."""
    return autoencoder.draw(vector + np.outer(shifts, np.eye(len(vector))[dimension]))


def kl_by_dimension(vae: BetaVAE, glyphs: np.ndarray) -> np.ndarray:
    """The mean KL of each dimension in nats. One that is near 0 is unused."""
    latent = vae.encoder.predict(glyphs, verbose=0)
    return ops.convert_to_numpy(kl_divergence(latent["mean"], latent["log_variance"])).mean(axis=0)


def separations(
    vectors: np.ndarray, groups: Sequence[str], smallest: int = 50
) -> list[list[Separation]]:
    """For each dimension, the groups in the order of how well it tells them from the rest.

    Args:
        vectors: [characters, d].
        groups: Each character's group, such as its radical.
        smallest: Groups with fewer characters are not ranked.
    """
    names, members = _memberships(groups, smallest)
    sizes = members.sum(axis=1)
    wins = rankdata(vectors, axis=0).T @ members.T - sizes * (sizes + 1) / 2
    return [
        [Separation(names[at], float(aucs[at])) for at in np.argsort(-abs(aucs - 0.5))]
        for aucs in wins / (sizes * (len(groups) - sizes))
    ]


def information_gaps(
    vectors: np.ndarray, groups: Sequence[str], smallest: int = 50
) -> dict[str, float]:
    """Each group's mutual information gap, from 0 to 1. Their mean is the MIG score.

    The gap is (I(z_best; v) − I(z_second; v)) / H(v), where v is membership of the group and
    each dimension is cut into 20 equally full bins. It is high if one dimension alone tells v.
    """
    if vectors.shape[1] < 2:
        raise InputError("A gap needs vectors of two or more dimensions.")
    bins = (rankdata(vectors, "min", axis=0) - 1) * _BINS // len(vectors)
    gaps = {}
    for name, member in zip(*_memberships(groups, smallest), strict=True):
        *_, second, best = sorted(mutual_info_score(member, column) for column in bins.T)
        gaps[name] = float((best - second) / entropy(np.bincount(member)))
    return gaps


def _memberships(groups: Sequence[str], smallest: int) -> tuple[list[str], np.ndarray]:
    names, sizes = np.unique(groups, return_counts=True)
    names = names[(sizes >= smallest) & (sizes < len(groups))]
    if not len(names):
        raise InputError(f"No group has {smallest} characters and others beside it.")
    return names.tolist(), names[:, None] == np.asarray(groups)
