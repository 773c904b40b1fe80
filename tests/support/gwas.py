"""A small GWAS and its panel, as tables that a test can damage before harmonising them."""

import numpy as np
import pandas as pd
from scipy import stats

from surgepic.genome.joining import Builds
from surgepic.gwas.alignment import Panel
from surgepic.gwas.harmonise import harmonise
from surgepic.io.gwas.read import stream_gwas
from surgepic.ledger import Ledger
from tests.support.blocks import in_any_blocks

PAIRS = ["A/G", "T/C", "C/A", "G/T", "A/T", "C/G", "AT/A"]
PEOPLE = 20_000
ONE_BUILD = Builds("GRCh37", "GRCh37")


def simulate_gwas(rows=300, seed=0, pairs=PAIRS, chromosomes=("2", "10")):
    """Columns SNP CHR BP EA NEA EAF BETA SE P N. No frequency is near 0.5."""
    rng = np.random.default_rng(seed)
    minor = rng.uniform(0.005, 0.35, rows).round(4)
    se = (2 / np.sqrt(2 * minor * (1 - minor) * PEOPLE)).round(6)
    beta = (1.5 * se * rng.normal(size=rows)).round(6)
    alleles = pd.Series(rng.choice(pairs, rows)).str.split("/")
    return pd.DataFrame(
        {
            "SNP": [f"rs{number}" for number in 1 + rng.permutation(rows)],
            "CHR": np.array(chromosomes)[np.arange(rows) * len(chromosomes) // rows],
            "BP": 1_000_000 + np.cumsum(rng.integers(10, 2000, rows)),
            "EA": alleles.str[0],
            "NEA": alleles.str[1],
            "EAF": np.where(rng.random(rows) < 0.6, minor, 1 - minor).round(4),
            "BETA": beta,
            "SE": se,
            "P": 2 * stats.norm.sf(np.abs(beta / se)),
            "N": PEOPLE,
        }
    )


def variants_of(gwas):
    """The table's variant columns, under the workflow's names."""
    names = {"SNP": "variant_id", "CHR": "chrom", "BP": "pos", "EA": "effect_allele"}
    names |= {"NEA": "other_allele", "EAF": "effect_allele_frequency"}
    return gwas[list(names)].rename(columns=names).reset_index(drop=True)


def panel_of(gwas, people=500, builds=ONE_BUILD):
    variants = variants_of(gwas)
    variants["panel_row"] = variants.groupby("chrom").cumcount()
    return Panel("panels.p", variants, people, list(variants["chrom"].unique()), builds)


def swapped(gwas, rows=slice(None)):
    """The same study, with these rows counting the other allele."""
    turned = gwas.assign(EA=gwas.NEA, NEA=gwas.EA, EAF=(1 - gwas.EAF).round(4), BETA=-gwas.BETA)
    result = gwas.copy()
    result.loc[rows] = turned.loc[rows]
    return result


def other_strand(gwas, rows=slice(None)):
    """The same study, with the SNPs among these rows on the reverse strand."""
    result = gwas.copy()
    chosen = result.loc[rows]
    snps = chosen.index[(chosen.EA + chosen.NEA).str.len() == 2]
    for name in ("EA", "NEA"):
        result.loc[snps, name] = gwas.loc[snps, name].str.translate(str.maketrans("ACGT", "TGCA"))
    return result


def harmonised(folder, content, panel=None, *, n=None, name="gwas.tsv", r2=0.3, **columns):
    """Write a table or text, and return its sumstats, its aligned variants and what was removed."""
    path = folder / name
    if isinstance(content, str):
        path.write_text(content)
    else:
        content.to_csv(path, sep="\t", index=False, na_rep="NA")

    def work():
        ledger, gwas = Ledger(), stream_gwas(path, folder, columns=columns)
        parts, aligned = harmonise(gwas, panel, n=n, ledger=ledger, min_imputation_r2=r2)
        sumstats = pd.concat(list(parts), ignore_index=True)
        return plain(sumstats), None if aligned is None else plain(aligned), ledger.table()

    size = path.stat().st_size
    sumstats, aligned, steps = in_any_blocks(work, text=size // 7, rows=max(size // 500, 2))
    steps = steps.query("unit == 'variants'")
    assert (steps["before"][1:].to_numpy() == steps["after"][:-1].to_numpy()).all()
    assert steps["after"].iloc[-1] == len(sumstats if aligned is None else aligned)
    removed = dict(steps.query("removed > 0")[["step", "removed"]].to_numpy())
    return sumstats, aligned, removed


def plain(table):
    text = ["variant_id", "chrom", "effect_allele", "other_allele"]
    return table.astype(dict.fromkeys(text, object)).infer_objects()
