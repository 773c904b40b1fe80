"""The numbers behind the report's pictures of a cohort's strongest interactions."""

from functools import partial

import numpy as np
import pandas as pd

from surgepic.errors import Files, Settings
from surgepic.interpret.top_hits import count_profile, genotype_profile
from surgepic.io.results import read_parquet, write_parquet
from surgepic.work.cohort import read_covariate_matrix, read_donors, read_exposure
from surgepic.work.contexts import read_contexts
from surgepic.work.dosages import open_dosages

HITS = 6
LABELS = ["gene_id", "symbol", "context", "variant_id", "effect_allele", "beta_unit"]


def profile_top_hits(files: Files, outputs: Files, settings: Settings) -> None:
    donors, learned = read_donors(files["samples"]), read_contexts(files["contexts"])
    covariates, exposure = (
        read_covariate_matrix(files["covariates"], len(donors)),
        read_exposure(files),
    )
    values = np.load(files["counts" if exposure else "expression"], mmap_mode="r")
    profile = partial(count_profile, exposure=exposure) if exposure else genotype_profile
    if exposure:
        # As in the scan. A marker's level may follow another context, and its weights need it.
        covariates = np.column_stack([covariates, learned.contexts])
    rows = read_parquet(files["genes"]).set_index("gene_id")["row"]
    stores = dict(zip(settings["chromosomes"], map(open_dosages, files["dosages"]), strict=True))

    found = read_parquet(files["interactions"]).query(
        f"kind == 'surge' and efdr <= {settings['efdr']}"
    )
    profiles = [
        profile(
            values[rows[hit.gene_id]],
            stores[hit.chrom].rows(np.array([hit.variant_row]))[0, donors],
            learned.contexts[:, learned.names.index(hit.context)],
            donors,
            covariates,
        ).assign(**{name: getattr(hit, name) for name in LABELS})
        for hit in found.sort_values("log10_p_gene", kind="stable").head(HITS).itertuples()
    ]
    write_parquet(pd.concat(profiles or [pd.DataFrame()]), outputs["top_hits"])
