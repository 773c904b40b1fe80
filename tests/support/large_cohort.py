"""A simulated cohort of OneK1K's shape, from raw counts: blood cells of many donors, in pools.

Its cell types have about that study's shares, and a cell shows about 1,300 genes. eQTLs change
along two continuous states and in two lineages, which are the planted contexts.
"""

import h5py
import numpy as np
import pandas as pd
from anndata import AnnData
from anndata.io import sparse_dataset, write_elem
from scipy import sparse

from surgepic.io.results import write_tsv
from surgepic.simulate.population import simulate_dosages, simulate_genes, simulate_variants
from surgepic.stages.demo import write_plink

# Share of the cells, lineage, and mean cytotoxicity.
TYPES = pd.DataFrame(
    {
        "CD4 naive": (0.365, "T", -0.8),
        "CD4 effector": (0.049, "T", 0.0),
        "CD4 SOX4": (0.003, "T", -0.8),
        "CD8 effector": (0.162, "T", 1.2),
        "CD8 naive": (0.105, "T", -0.6),
        "CD8 S100B": (0.027, "T", 0.4),
        "NK": (0.126, "T", 1.8),
        "NK recruiting": (0.008, "T", 1.0),
        "B naive": (0.065, "B", -0.8),
        "B memory": (0.038, "B", -0.8),
        "Plasma": (0.003, "B", -0.8),
        "Monocyte": (0.032, "myeloid", -0.8),
        "Monocyte CD16": (0.013, "myeloid", -0.8),
        "Dendritic": (0.004, "myeloid", -0.8),
    },
    index=["share", "lineage", "cytotoxicity"],
).T.infer_objects()
CONTEXTS = ["cytotoxicity", "activation", "B", "myeloid"]
OTHER_PROGRAMMES = 10
DONORS_PER_POOL = 13
MOLECULES, AMBIENT = 3000, 0.02
VARIANTS_PER_GENE_SLOT = 170  # about 1,000 common ones within 200 kb


def write_large_cohort(folder, donors, cells_per_donor, chromosomes, genes_per_chromosome):
    """Returns the config, and each cell's planted contexts. Any size has the same biology."""
    rng = np.random.default_rng(1)
    names = tuple(str(number + 1) for number in range(chromosomes))
    genes = simulate_genes(rng, names, genes_per_chromosome)
    variants = simulate_variants(rng, genes, VARIANTS_PER_GENE_SLOT)
    biology = Biology(rng, len(genes))
    ids = [f"donor{number:04d}" for number in range(donors)]
    folder.mkdir(parents=True, exist_ok=True)
    write_tsv(genes, folder / "genes.tsv")
    causal = []
    for chrom in names:
        own = variants[variants["chrom"] == chrom]
        dosages = simulate_dosages(rng, own, donors)
        write_plink(own, dosages, ids, folder / f"chr{chrom}.bed")
        causal.append(dosages[VARIANTS_PER_GENE_SLOT // 3 :: VARIANTS_PER_GENE_SLOT])
    genotypes = np.vstack(causal).T.astype(np.float32)
    genotypes -= genotypes.mean(axis=0)

    cells = simulate_cells(rng, ids, cells_per_donor)
    obs = cells[["donor", "pool", "cell_type"]].astype("category")
    AnnData(obs=obs, var=genes.set_index("gene_id")[[]]).write_h5ad(folder / "cells.h5ad")
    with h5py.File(folder / "cells.h5ad", "a") as file:
        for _, pool in cells.groupby("pool"):
            counts = biology.pool_counts(rng, pool, genotypes)
            if "X" in file:
                sparse_dataset(file["X"]).append(counts)
            else:
                options = {"chunks": (2**18,), "indptr_dtype": np.int64}
                write_elem(file, "X", counts, dataset_kwargs=options)

    cohort = {"expression": "cells.h5ad", "genotypes": "chr{chrom}.bed", "genes": "genes.tsv"}
    cohort |= {"chromosomes": names, "donor": "donor", "batch": "pool", "cell_type": "cell_type"}
    return {"cohorts": {"blood": cohort}}, cells[CONTEXTS]


def simulate_cells(rng, donor_ids, cells_per_donor):
    """In order of pool, within which the donors are mixed."""
    sizes = np.rint(cells_per_donor * rng.gamma(12, 1 / 12, len(donor_ids))).astype(int)
    shares = rng.dirichlet(60 * TYPES["share"], len(sizes))
    kinds = np.concatenate(
        [rng.choice(len(TYPES), n, p=p) for n, p in zip(sizes, shares, strict=True)]
    )
    number = np.repeat(np.arange(len(sizes)), sizes)
    cells = TYPES.iloc[kinds].reset_index(names="cell_type").assign(kind=kinds, number=number)
    cells["donor"] = np.array(donor_ids)[number]
    cells["pool"] = [f"pool{n // DONORS_PER_POOL:03d}" for n in number]
    cells["cytotoxicity"] += rng.normal(0, 0.4, len(cells)) * (cells["lineage"] == "T")
    cells["activation"] = rng.normal(0, 0.3, len(sizes))[number] + rng.normal(0, 1, len(cells))
    for lineage in ("B", "myeloid"):
        cells[lineage] = (cells["lineage"] == lineage).astype(float)
    cells = cells.iloc[np.lexsort([rng.random(len(cells)), number // DONORS_PER_POOL])]
    return cells.set_axis([f"cell{n:08d}" for n in range(len(cells))])


class Biology:
    """Each gene's level, programmes and eQTL, on the natural logarithm of its mean."""

    def __init__(self, rng, genes):
        def effects(rows, share, sd):
            chosen = rng.random((rows, genes)) < share
            return (chosen * rng.normal(0, sd, (rows, genes))).astype(np.float32)

        levels = rng.normal(0, 1.2, genes).clip(-1.5)
        levels[rng.random(genes) < 0.01] += 4.9  # as of ribosomal genes
        self.levels = (levels + np.log(MOLECULES / np.exp(levels).sum())).astype(np.float32)
        self.by_type = effects(len(TYPES), 0.05, 0.6)
        self.by_context = np.vstack([effects(2, 0.1, 0.5), effects(2, 0.25, 1.2)])
        self.by_programme = effects(OTHER_PROGRAMMES, 0.05, 0.3)
        self.eqtls = effects(1, 0.6, 0.25)
        self.interactions = np.vstack([effects(2, 0.15, 0.1), effects(2, 0.15, 0.25)])
        self.interactions *= self.eqtls != 0

    def pool_counts(self, rng, cells, genotypes):
        """Cells x genes. Donors and the pool have effects of their own, and RNA leaks."""
        genes = len(self.levels)
        levels = self.levels + rng.normal(0, 0.1, genes).astype(np.float32)
        groups = cells.groupby("number").indices
        means = [
            self._means(rng, cells.iloc[rows], levels, genotypes[number])
            for number, rows in groups.items()
        ]
        soup = sum(own.sum(axis=0) for own in means)
        soup *= AMBIENT / soup.sum()
        counts = [_poisson(rng, own + own.sum(axis=1)[:, None] * soup) for own in means]
        return sparse.vstack(counts, format="csr")[np.concatenate(list(groups.values())).argsort()]

    def _means(self, rng, cells, levels, genotype):
        def noise(sd, *shape):
            return sd * rng.standard_normal(shape, np.float32)

        slopes = (
            self.by_context + self.interactions * genotype + noise(0.03, *self.by_context.shape)
        )
        own = levels + self.eqtls * genotype + noise(0.1, len(levels))
        loadings = np.vstack([own + self.by_type, slopes, self.by_programme, np.ones_like(levels)])
        states = [
            np.eye(len(TYPES))[cells["kind"]],
            cells[CONTEXTS],
            noise(1, len(cells), OTHER_PROGRAMMES),
            noise(0.35, len(cells), 1),
        ]
        return np.exp(np.hstack(states, dtype=np.float32) @ loadings)


def _poisson(rng, means):
    """A Poisson process has a count only if its first event comes in time, which few do."""
    left = means - rng.standard_exponential(means.shape, np.float32)
    places = np.flatnonzero(left > 0)
    counts = 1 + rng.poisson(left.ravel()[places]).astype(np.float32)
    starts = np.searchsorted(places, np.arange(len(means) + 1) * means.shape[1]).astype(np.int32)
    return sparse.csr_matrix(
        (counts, (places % means.shape[1]).astype(np.int32), starts), means.shape
    )
