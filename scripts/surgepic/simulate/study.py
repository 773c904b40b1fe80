"""The demo study: cells, genotypes, a GWAS and an atlas, with known answers.

Two contexts are planted: some eQTLs are stronger in monocytes, and others change with a
continuous state of activation. The trait acts through monocyte eQTLs of monocyte genes, so
through one end of the first context, and in one cell type of the atlas.

The cells also have what misleads a test of interactions in real data: markers that are nearly
silent in other types, many low genes, overdispersion, types of unequal depth, and ambient RNA.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse

from surgepic.seeds import generator
from surgepic.simulate.population import (
    simulate_dosages,
    simulate_genes,
    simulate_gwas,
    simulate_variants,
)

CELL_TYPES = {"Monocyte": 0.3, "T cell": 0.35, "B cell": 0.2, "NK cell": 0.15}
PLANTED_CELL_TYPE = "Monocyte"
DEPTHS = {"Monocyte": 1.5, "T cell": 0.8, "B cell": 0.9, "NK cell": 0.8}
AMBIENT = {"pool1": 0.02, "pool2": 0.03, "pool3": 0.04, "pool4": 0.05}  # shares of the counts
MARKER_FOLDS = (4, 200)
MITOCHONDRIAL_SHARE = 0.04
MITOCHONDRIAL_GENE = "MT-SIM1"


@dataclass(frozen=True)
class Size:
    """How large a study to simulate. The defaults are the demo's."""

    chromosomes: tuple[str, ...] = ("21", "22")
    genes_per_chromosome: int = 500
    variants_per_gene: int = 24
    donors: int = 80
    cells_per_donor: int = 200
    atlas_cells: int = 2000
    panel_people: int = 500


@dataclass(frozen=True)
class Cells:
    counts: sparse.csr_matrix  # cells x genes, and MITOCHONDRIAL_GENE last
    annotations: pd.DataFrame  # indexed by cell ID


@dataclass(frozen=True)
class DemoStudy:
    genes: pd.DataFrame
    planted: pd.DataFrame  # a row per gene; see `_plant`
    variants: pd.DataFrame
    donor_ids: list[str]
    donor_dosages: np.ndarray  # variants x donors
    panel_dosages: np.ndarray  # variants x people
    cells: Cells
    atlas: Cells
    gwas: pd.DataFrame


def simulate_study(seed: int, size: Size) -> DemoStudy:
    rng = generator(seed, "study")
    genes = simulate_genes(rng, size.chromosomes, size.genes_per_chromosome)
    variants = simulate_variants(rng, genes, size.variants_per_gene)
    planted = _plant(rng, genes, variants)
    donors = _simulate_donors(rng, size.donors)
    dosages = simulate_dosages(rng, variants, size.donors)

    causal_z = rng.normal(0, 0.15, len(variants))
    np.add.at(causal_z, planted["variant_row"], planted["trait_z"])
    return DemoStudy(
        genes=genes,
        planted=planted,
        variants=variants,
        donor_ids=donors["donor_id"].tolist(),
        donor_dosages=dosages,
        panel_dosages=simulate_dosages(rng, variants, size.panel_people),
        cells=_simulate_cohort(rng, planted, donors, dosages, size.cells_per_donor),
        atlas=_simulate_atlas(rng, planted, size.atlas_cells),
        gwas=simulate_gwas(rng, variants, causal_z, n=100_000, people=2000),
    )


def _plant(rng: np.random.Generator, genes: pd.DataFrame, variants: pd.DataFrame) -> pd.DataFrame:
    """Each gene's expression programme, its one eQTL, and that variant's effect on the trait.

    Effects are on the natural logarithm of the expected count.
    """
    count = len(genes)

    def sometimes(share: float, low: float, high: float) -> np.ndarray:
        effect = rng.choice([-1, 1], count) * rng.uniform(low, high, count)
        return np.where(rng.random(count) < share, effect, 0.0)

    rows = _central_common_variants(genes, variants)
    marker_of = rng.choice([*CELL_TYPES, ""], count, p=[0.08] * len(CELL_TYPES) + [0.68])
    main = sometimes(0.7, 0.15, 0.35)
    acts_on_trait = (marker_of == PLANTED_CELL_TYPE) & (rng.random(count) < 0.6)
    in_monocytes = np.where(acts_on_trait, 0.5, np.abs(sometimes(0.3, 0.25, 0.5)) * (main != 0))
    direction = np.where(main != 0, np.sign(main), 1)
    return pd.DataFrame(
        {
            "gene_id": genes["gene_id"],
            "variant_id": variants["variant_id"].to_numpy()[rows],
            "variant_row": rows,
            "marker_of": marker_of,
            **_type_levels(rng, marker_of),
            "overdispersion": rng.lognormal(np.log(0.25), 0.6, count),
            "activation_response": sometimes(0.15, 0.3, 0.6),
            "eqtl": main,
            "eqtl_by_monocyte": direction * in_monocytes,
            "eqtl_by_activation": sometimes(0.25, 0.1, 0.2) * (main != 0),
            "trait_z": acts_on_trait * sometimes(1, 5, 9),
        }
    )


def _type_levels(rng: np.random.Generator, marker_of: np.ndarray) -> dict[str, np.ndarray]:
    """For each cell type, every gene's log mean count in a cell of depth 1."""
    count = len(marker_of)
    graded = rng.normal(0, 0.4, (len(CELL_TYPES), count)) * (rng.random(count) < 0.8)
    ordinary = rng.normal(-1, 1.4, count).clip(max=3) + graded
    # A gene is known as a marker only if its own type expresses it well.
    own = rng.normal(0.3, 0.9, count)
    least, most = np.log(MARKER_FOLDS)
    elsewhere = own - rng.uniform(least, most, count) - np.abs(graded)
    return {
        f"level_in_{name}": np.select([marker_of == name, marker_of != ""], [own, low], level)
        for name, low, level in zip(CELL_TYPES, elsewhere, ordinary, strict=True)
    }


def _central_common_variants(genes: pd.DataFrame, variants: pd.DataFrame) -> np.ndarray:
    common = variants[variants["frequency"].between(0.15, 0.85)].reset_index(names="row")
    middles = genes[["chrom"]].assign(pos=(genes["start"] + genes["end"]) // 2).reset_index()
    nearest = pd.merge_asof(
        middles.sort_values("pos"),
        common.sort_values("pos"),
        on="pos",
        by="chrom",
        direction="nearest",
    )
    return nearest.sort_values("index")["row"].to_numpy()


def _simulate_donors(rng: np.random.Generator, count: int) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "donor_id": [f"donor{number:03d}" for number in range(1, count + 1)],
            "pool": np.resize(list(AMBIENT), count),
            "age": rng.integers(20, 80, count),
            "sex": rng.choice(["female", "male"], count),
        }
    )


def _simulate_states(
    rng: np.random.Generator, planted: pd.DataFrame, count: int
) -> tuple[pd.DataFrame, np.ndarray]:
    """Cells' types and activation, and the cells x genes log means that follow from them."""
    kinds = rng.choice(len(CELL_TYPES), count, p=list(CELL_TYPES.values()))
    activation = rng.uniform(-(3**0.5), 3**0.5, count)
    levels = [planted[f"level_in_{name}"] + np.log(DEPTHS[name]) for name in CELL_TYPES]
    log_means = (
        np.array(levels)[kinds]
        + np.outer(activation, planted["activation_response"])
        + rng.normal(0, 0.3, (count, 1))
    )
    cell_type = np.array(list(CELL_TYPES))[kinds]
    return pd.DataFrame({"cell_type": cell_type, "activation": activation}), log_means


def _simulate_cohort(
    rng: np.random.Generator,
    planted: pd.DataFrame,
    donors: pd.DataFrame,
    dosages: np.ndarray,
    cells_per_donor: int,
) -> Cells:
    pool_effects = {pool: rng.normal(0, 0.1, len(planted)) for pool in donors["pool"].unique()}
    genotypes = dosages[planted["variant_row"]].T.astype(float)
    genotypes -= genotypes.mean(axis=0)
    counts, annotations = [], []
    for donor, genotype in zip(donors.to_dict("records"), genotypes, strict=True):
        cell_count = round(cells_per_donor * rng.uniform(0.6, 1.4))
        states, log_means = _simulate_states(rng, planted, cell_count)
        effects = (
            planted["eqtl"].to_numpy()
            + np.outer(states["cell_type"] == PLANTED_CELL_TYPE, planted["eqtl_by_monocyte"])
            + np.outer(states["activation"], planted["eqtl_by_activation"])
        )
        donor_effect = pool_effects[donor["pool"]] + rng.normal(0, 0.08, len(planted))
        counts.append(_draw_counts(rng, planted, log_means + donor_effect + genotype * effects))
        annotations.append(states.assign(**donor))
    counts = _with_ambient(rng, counts, donors["pool"])
    return _named_cells(sparse.vstack(counts, format="csr"), pd.concat(annotations), "cell")


def _with_ambient(
    rng: np.random.Generator, counts: list[sparse.csr_matrix], pools: pd.Series
) -> list[sparse.csr_matrix]:
    """Each donor's cells, with a share of their molecules swapped for those of the whole pool."""
    soups = pd.DataFrame([cells.sum(axis=0).A1 for cells in counts]).groupby(pools).sum()
    mixed = []
    for cells, pool in zip(counts, pools, strict=True):
        own, soup = cells.copy(), soups.loc[pool].to_numpy()
        own.data = rng.binomial(cells.data, 1 - AMBIENT[pool])
        swapped = rng.multinomial((cells - own).sum(axis=1).A1, soup / soup.sum())
        mixed.append((own + sparse.csr_matrix(swapped)).astype(np.int32))
    return mixed


def _simulate_atlas(rng: np.random.Generator, planted: pd.DataFrame, count: int) -> Cells:
    states, log_means = _simulate_states(rng, planted, count)
    return _named_cells(_draw_counts(rng, planted, log_means), states[["cell_type"]], "atlas_cell")


def _draw_counts(
    rng: np.random.Generator, planted: pd.DataFrame, log_means: np.ndarray
) -> sparse.csr_matrix:
    """Negative binomial counts, and a last column for MITOCHONDRIAL_GENE."""
    phi = planted["overdispersion"].to_numpy()
    rates = rng.gamma(1 / phi, phi * np.exp(log_means))
    mitochondrial = rates.sum(axis=1) * rng.lognormal(np.log(MITOCHONDRIAL_SHARE), 0.4, len(rates))
    return sparse.csr_matrix(rng.poisson(np.column_stack([rates, mitochondrial])).astype(np.int32))


def _named_cells(counts: sparse.csr_matrix, annotations: pd.DataFrame, prefix: str) -> Cells:
    ids = [f"{prefix}{number:06d}" for number in range(1, len(annotations) + 1)]
    return Cells(counts, annotations.set_axis(ids))
