"""An atlas's genes under the names that another species gives them."""

import pandas as pd

from surgepic.errors import FilePath, InputError, examples
from surgepic.genome.genes import ORTHOLOGUE, match_by_id_or_symbol, strip_version
from surgepic.limits import overlaps


def with_orthologues(genes: pd.DataFrame, pairs: pd.DataFrame, path: FilePath) -> pd.DataFrame:
    """Add the column that matching then uses. It is empty for no orthologue, or several.

    `pairs` has the atlas's gene as `own`, and the trait's as `other`.
    """
    spelt = {*strip_version(genes["gene_id"]), *genes["symbol"]}
    own, other = (len(spelt.intersection(strip_version(pairs[side]))) for side in ("own", "other"))
    if other > own:
        raise InputError(
            f"{path}: the atlas's genes are in its second column ({examples(pairs['other'])}). "
            "Put them first, and the trait's genes second."
        )
    partners = pairs.groupby("own")["other"].agg(["first", "size"])
    rows = match_by_id_or_symbol(
        genes, pd.DataFrame({"gene_id": partners.index, "symbol": partners.index})
    )
    if not overlaps(found := int((rows >= 0).sum()), len(genes), len(partners)):
        raise InputError(
            f"{path}: its first column ({examples(partners.index)}) has only {found} of the "
            f"atlas's {len(genes):,} genes ({examples(genes['gene_id'])}). Use the same IDs."
        )
    single = partners["first"].where(partners["size"] == 1).reset_index(drop=True)
    return genes.assign(**{ORTHOLOGUE: single.reindex(rows).fillna("").to_numpy()})
