"""Taking out of the responses what mistakes in the ambient counts would put there.

With a main effect b, a mistake of e SDs adds e b g doubt to a response (`Working.doubt`). Left in,
such mistakes agree across genes, and make cell type a context. A sample has one e for all genes,
as when small cells hold more ambient RNA than large ones, and a gene has one for all samples.
Both are estimated within donors, so that neither intercepts nor the main effect count as a mistake.
"""

from itertools import pairwise

import numpy as np

from surgepic.matrices import donor_starts

# The prior precision of a sample's e. It is slight, as what is left adds up across samples.
SAMPLE_RIDGE = 0.01


def remove_ambient_errors(
    response: np.ndarray,
    weights: np.ndarray,
    doubts: np.ndarray,
    dosages: np.ndarray,
    donors: np.ndarray,
    blocks: list[slice],
) -> None:
    """In place. Arrays are samples x pairs, `dosages` donors x pairs. `blocks` cut the pairs."""
    starts = donor_starts(donors)
    totals = np.add.reduceat(weights, starts, dtype=float)
    genotypes = _centred(dosages, totals)
    runs = [slice(*ends) for ends in pairwise([*starts, len(donors)])]
    sums = np.array([np.einsum("nt,nt->t", weights[run], response[run]) for run in runs])
    main = (genotypes * sums).sum(axis=0) / ((genotypes**2 * totals).sum(axis=0) + 1e-9)

    for donor, run in enumerate(runs):
        column = doubts[run] * (main * genotypes[donor])
        weighted = weights[run] * column
        system = np.diag(np.vecdot(weighted, column) + SAMPLE_RIDGE)
        system -= weighted / totals[donor] @ weighted.T
        scores = np.vecdot(weighted, response[run] - sums[donor] / totals[donor])
        errors = np.linalg.solve(system, scores)[:, None] * column
        response[run] -= errors - (weights[run] * errors).sum(axis=0) / totals[donor]

    # A gene's e is its posterior mean.
    for part in blocks:
        own, doubt = weights[:, part].astype(float), doubts[:, part]
        doubt = doubt - (np.add.reduceat(own * doubt, starts) / totals[:, part])[donors]
        by_donor = _centred(dosages[:, part], np.add.reduceat(own * doubt**2, starts))
        column = main[part] * by_donor[donors] * doubt
        own *= column
        response[:, part] -= column * (own * response[:, part]).sum(0) / ((own * column).sum(0) + 1)


def _centred(dosages: np.ndarray, weights: np.ndarray) -> np.ndarray:
    return dosages - (dosages * weights).sum(axis=0) / (weights.sum(axis=0) + 1e-12)
