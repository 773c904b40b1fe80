"""The height GWAS of chromosome 22, as published on GRCh37 and lifted to GRCh38."""

import pandas as pd

from tests.support.chains import lift_by_definition
from tests.support.gwas import other_strand
from tests.support.needs import shared

UCSC = {"GRCh37_to_GRCh38": "hg19ToHg38", "GRCh38_to_GRCh37": "hg38ToHg19"}


def ucsc_chain(key):
    return shared(f"data/annotation/{UCSC[key]}.over.chain.gz")


def height_on_both_builds():
    """The rows that map, as `original`, and on GRCh38 as `named` and, without rsIDs, `unnamed`."""
    gwas = pd.read_csv(shared("data/gwas/height_UKB.chr22.fastGWA.gz"), sep="\t", dtype=str)
    places = lift_by_definition(ucsc_chain("GRCh37_to_GRCh38"), "22", gwas["POS"].astype(int))
    places = places[places["chrom"] == "22"]
    original = gwas.loc[places.index]
    named = original.assign(POS=places["pos"]).rename(columns={"A1": "EA", "A2": "NEA"})
    named = other_strand(named, places["strand"] == "-").rename(columns={"EA": "A1", "NEA": "A2"})
    unnamed = named.assign(SNP="22:" + named["POS"].astype(str))
    return {"original": original, "named": named, "unnamed": unnamed}
