"""What every trait's scores need of a set of cells: its genes' moments, and its PCs."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse

from surgepic.cells.combat import combat
from surgepic.cells.moments import Moments, add_power_sums, power_sums
from surgepic.cells.neighbours import principal_components, telling_pcs
from surgepic.cells.scaling import standardising
from surgepic.cells.stream import CellStream

SAMPLED_CELLS = 10_000
MOST_PCS = 30
VARIABLE_GENES, CAP = 2000, 10
LEAST_CELLS_SEEN = 10


@dataclass(frozen=True)
class CellSpace:
    """Genes are all those of the counts."""

    means: np.ndarray  # by gene, of log-normalised values
    sds: np.ndarray  # by gene; 0 if it is seen in too few cells to standardise
    gene_halves: np.ndarray  # by gene: 0 or 1, in turn by mean
    halves: np.ndarray  # 2 x cells x PCs: what each half of the genes adds to the PCs

    @property
    def points(self) -> np.ndarray:
        return self.halves.sum(axis=0)


def cell_space(cells: CellStream, batches: np.ndarray, rng: np.random.Generator) -> CellSpace:
    """In two passes. The PCs are fitted to a sample of the cells, and all are projected.

    `batches` numbers each cell's batch from 0. Only the PCs are corrected for them.
    """
    sample = np.sort(rng.permutation(len(cells))[:SAMPLED_CELLS])
    seen, normalised, logged, sampled = _first_pass(cells, batches, sample)
    pooled = logged.pooled()
    sds = np.sqrt(pooled.scatter[0] / len(cells)) * (seen >= LEAST_CELLS_SEEN)
    variable = _beyond_counting_noise(normalised, cells.size_factors)
    own = logged.of_genes(variable)
    scaling = standardising(own, *combat(own), cap=CAP)

    scaled = scaling.apply(sampled[:, variable], batches[sample])
    scores = principal_components(scaled, MOST_PCS, rng)
    loadings = scaled.transposed_times(telling_pcs(scaled, scores))
    loadings /= np.maximum(np.linalg.norm(loadings, axis=0), np.finfo(np.float32).tiny)
    means = pooled.means[0]
    turns = np.argsort(np.argsort(means.astype(np.float32), kind="stable")) % 2
    split = np.hstack([loadings * (turns[variable, None] == half) for half in (0, 1)]).astype(float)

    both = (scaling.offset.clip(-CAP, CAP) @ split)[batches]
    for numbers, values in cells.logged():
        both[numbers] += scaling.departures(values[:, variable], batches[numbers]) @ split
    return CellSpace(means, sds, turns, np.array(np.hsplit(both, 2), np.float32))


def _first_pass(
    cells: CellStream, batches: np.ndarray, sample: np.ndarray
) -> tuple[np.ndarray, Moments, Moments, sparse.csr_array]:
    """How often each gene is seen, its moments, its logarithm's by batch, and the sample."""
    sizes = np.bincount(batches)[:, None]
    place = pd.Index(sample).get_indexer(np.arange(len(cells)))
    seen, normalised = np.zeros(cells.n_genes, int), np.zeros((2, 1, cells.n_genes))
    logged = np.zeros((2, len(sizes), cells.n_genes))
    parts, owners = [], []
    for numbers, values in cells.logged():
        seen += np.bincount(values.indices, minlength=cells.n_genes)
        normalised += power_sums(
            sparse.csr_array((np.expm1(values.data), values.indices, values.indptr), values.shape),
            np.zeros_like(numbers),
            1,
        )
        add_power_sums(logged, values, batches[numbers])
        parts.append(values[chosen := np.flatnonzero(place[numbers] >= 0)])
        owners.append(place[numbers[chosen]])
    joining = sparse.eye_array(len(sample), dtype=np.float32, format="csr")[np.concatenate(owners)]
    sampled = joining.T.tocsr() @ sparse.vstack(parts, format="csr")
    return seen, Moments(sizes.sum(keepdims=True), *normalised), Moments(sizes, *logged), sampled


def _beyond_counting_noise(normalised: Moments, size_factors: np.ndarray) -> np.ndarray:
    """The numbers of the genes whose variance most clearly exceeds a Poisson count's.

    Counting gives a normalised value of mean m the variance m k, with k the mean of 1 / size
    factor. The ratio of the variance to that has an error in proportion to sqrt(2 + k / m).
    """
    varying = np.flatnonzero(normalised.scatter[0] > 0)
    means, scale = normalised.means[0, varying], np.mean(1 / size_factors)
    ratios = normalised.scatter[0, varying] / len(size_factors) / (means * scale)
    # In single precision, so that the order of summing settles no tie.
    excess = ((ratios - 1) / np.sqrt(2 + scale / means)).astype(np.float32)
    return np.sort(varying[np.argsort(-excess, kind="stable")[:VARIABLE_GENES]])
