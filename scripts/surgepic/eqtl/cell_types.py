"""The tables of eQTLs by cell type: genes, effects side by side, and sharing."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from surgepic.eqtl.cis import GeneTests
from surgepic.eqtl.leads import STATISTICS, gene_table
from surgepic.genome.variants import VARIANT_COLUMNS
from surgepic.ledger import TESTED
from surgepic.pvalues import SIGNIFICANCE, benjamini_hochberg

KEYS = ["gene_id", "cell_type"]
NO_CARRIERS = "too few carriers of this variant"
EFFECT_TYPES = dict.fromkeys(KEYS, object) | {"variant_row": int, "differs": bool}
EFFECT_TYPES |= dict.fromkeys([*STATISTICS, "log10_p_heterogeneity"], float)
ELSEWHERE_TYPES = dict.fromkeys([*KEYS, "other_cell_type"], object)
ELSEWHERE_TYPES |= dict.fromkeys(["beta", "beta_other", "p_other"], float)


def leads_elsewhere(
    tests: Sequence[GeneTests], leads: Sequence[Mapping[str, Any]]
) -> list[tuple[Any, ...]]:
    """For one gene, `ELSEWHERE_TYPES` of each type's lead in each other type, if it may pass."""
    return [
        (lead["gene_id"], lead["context"], other.context, lead["beta"], found["beta"], found["p"])
        for lead in leads
        if lead.get("log10_p_gene", 0) <= np.log10(SIGNIFICANCE)
        for other in tests
        if other.context != lead["context"] and (found := other.of_variant(lead["variant_row"]))
    ]


def typed(rows: Sequence[Any], types: Mapping[str, type]) -> pd.DataFrame:
    return pd.DataFrame(rows, columns=list(types)).astype(types)


def type_gene_table(
    leads: pd.DataFrame, genes: pd.DataFrame, types: pd.DataFrame, unscanned: str
) -> pd.DataFrame:
    """A row for each tested type and gene, with the type's own FDR.

    A gene of the cohort that a type's scan left out has the status `unscanned`.
    """
    genes = genes.assign(status=genes["status"].replace("", unscanned))
    names = types.loc[types["status"] == TESTED, "cell_type"]
    parts = [gene_table(leads[leads["context"] == n], genes).assign(cell_type=n) for n in names]
    table = pd.concat(parts or [gene_table(leads, genes.head(0)).assign(cell_type="")])
    table.insert(2, "cell_type", table.pop("cell_type"))
    return table.reset_index(drop=True)


def effect_table(effects: pd.DataFrame, by_type: pd.DataFrame, eqtls: pd.DataFrame) -> pd.DataFrame:
    """Every type's effect, for the eGenes of any type or of all together (`eqtls`).

    The FDR is over all genes, since being an eGene in just one type is already heterogeneity.
    """
    of_genes = effects.drop_duplicates("gene_id").set_index("gene_id")
    p = 10 ** of_genes["log10_p_heterogeneity"]
    of_genes = of_genes.assign(p_heterogeneity=p, fdr_heterogeneity=benjamini_hochberg(p))
    found = pd.concat([t["gene_id"][t["fdr"] <= SIGNIFICANCE] for t in (by_type, eqtls)])
    chosen = by_type["gene_id"].isin(found) & by_type["gene_id"].isin(of_genes.index)
    table = by_type.loc[chosen, ["gene_id", "symbol", "cell_type", "status"]]
    table = table.join(of_genes[[*VARIANT_COLUMNS]], on="gene_id")
    table = table.merge(effects[[*KEYS, *STATISTICS, "differs"]], how="left")
    differs = table.pop("differs").eq(True)
    table = table.join(of_genes.filter(like="_heterogeneity").iloc[:, [1, 0, 2]], on="gene_id")
    return table.assign(
        status=table["status"].mask((table["status"] == TESTED) & table["p"].isna(), NO_CARRIERS),
        differs=differs & (table["fdr_heterogeneity"] <= SIGNIFICANCE),
        beta_unit=table["gene_id"].map(of_genes["beta_unit"]),
    ).sort_values(KEYS, ignore_index=True)


def sharing_table(elsewhere: pd.DataFrame, by_type: pd.DataFrame) -> pd.DataFrame:
    """For each ordered pair of types, how the first's lead eQTLs fare in the second."""
    names, found = by_type["cell_type"].unique(), by_type[by_type["fdr"] <= SIGNIFICANCE]
    pairs = pd.MultiIndex.from_product([names, names], names=["cell_type", "other_cell_type"])
    rows = elsewhere.merge(found[KEYS])
    agrees = rows["beta"] * rows["beta_other"] > 0
    rows = rows.assign(
        sign_agreement=agrees,
        share_replicated=agrees & (rows["p_other"] < SIGNIFICANCE),
        ratio=rows["beta_other"] / rows["beta"],
    ).groupby(pairs.names)
    table = pairs.to_frame().assign(
        n_egenes=found["cell_type"]
        .value_counts()
        .reindex(names, fill_value=0)[pairs.get_level_values(0)]
        .to_numpy(),
        n_tested=rows.size().reindex(pairs, fill_value=0),
        **rows[["sign_agreement", "share_replicated"]].mean(),
        effect_ratio=rows["ratio"].median(),
    )
    return table[table["cell_type"] != table["other_cell_type"]].reset_index(drop=True)
