"""Saving a simulated study in the formats that real ones come in."""

import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
import pysam

from surgepic.errors import FilePath
from surgepic.io.results import atomic, write_text, write_tsv
from surgepic.pvalues import log10_p_of_z
from surgepic.simulate.study import CELL_TYPES, MITOCHONDRIAL_GENE, Cells, DemoStudy

CALLS = np.array(["0/0", "0/1", "1/1"])


def write_cells(cells: Cells, genes: pd.DataFrame, path: FilePath) -> None:
    """An h5ad of raw counts."""
    from anndata import AnnData

    names = genes.set_index("gene_id")[["symbol"]]
    with atomic(path) as partial:
        AnnData(cells.counts, obs=cells.annotations.copy(), var=names).write_h5ad(partial)


def write_vcf(
    variants: pd.DataFrame, dosages: np.ndarray, people: list[str], path: FilePath
) -> None:
    """A bgzipped VCF of variants x people allele counts, with its tabix index."""
    lines = [
        "##fileformat=VCFv4.2",
        *(f"##contig=<ID={chrom}>" for chrom in variants["chrom"].unique()),
        '##FORMAT=<ID=GT,Number=1,Type=String,Description="Genotype">',
        "\t".join(["#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\tFORMAT", *people]),
    ]
    sites = variants[["chrom", "pos", "variant_id", "other_allele", "effect_allele"]].astype(str)
    for site, row in zip(sites.to_numpy(), dosages, strict=True):
        lines.append("\t".join([*site, ".", "PASS", ".", "GT", *CALLS[row].tolist()]))
    with tempfile.TemporaryDirectory() as scratch, atomic(path) as partial:
        plain = Path(scratch, "plain.vcf")
        plain.write_text("\n".join(lines) + "\n")
        pysam.tabix_compress(str(plain), str(partial), force=True)
    pysam.tabix_index(str(path), preset="vcf", force=True)


def write_plink(
    variants: pd.DataFrame, dosages: np.ndarray, people: list[str], bed: FilePath
) -> None:
    """A PLINK 1 file set of variants x people counts of the effect allele (A1)."""
    columns = ["chrom", "variant_id", "morgans", "pos", "effect_allele", "other_allele"]
    bim = variants.assign(morgans=0)[columns].to_csv(sep="\t", header=False, index=False)
    write_text(bim, Path(bed).with_suffix(".bim"))
    fam = "".join(f"{person} {person} 0 0 0 -9\n" for person in people)
    write_text(fam, Path(bed).with_suffix(".fam"))

    # Two bits a person, four people a byte, the first in the lowest bits.
    codes = np.array([0b11, 0b10, 0b00], np.uint8)[dosages]
    codes = np.pad(codes, ((0, 0), (0, -len(people) % 4))).reshape(len(dosages), -1, 4)
    packed = np.bitwise_or.reduce(codes << np.array([0, 2, 4, 6], np.uint8), axis=2)
    with atomic(bed) as partial:
        partial.write_bytes(b"\x6c\x1b\x01" + packed.tobytes())


def write_gwas(gwas: pd.DataFrame, path: FilePath) -> None:
    """Summary statistics with the GWAS Catalog's column names."""
    names = {"chrom": "chromosome", "pos": "base_pair_location", "se": "standard_error"}
    p = 10 ** log10_p_of_z(gwas["beta"] / gwas["se"])
    write_tsv(gwas.assign(p_value=p).rename(columns=names), path)


def write_gene_sets(study: DemoStudy, path: FilePath) -> None:
    """A GMT file of the planted expression programmes."""
    members = {
        f"{cell_type.upper().replace(' ', '_')}_MARKERS": study.planted["marker_of"] == cell_type
        for cell_type in CELL_TYPES
    }
    members["ACTIVATION_RESPONSE"] = study.planted["activation_response"] != 0
    lines = (
        "\t".join([name, "simulated", *study.genes["symbol"][member]]) + "\n"
        for name, member in members.items()
    )
    write_text("".join(lines), path)


def write_study(study: DemoStudy, folder: FilePath) -> None:
    """Every file that config/config.yaml names, and the answers in planted.tsv."""
    folder = Path(folder)
    panel_people = [f"person{number + 1}" for number in range(study.panel_dosages.shape[1])]
    write_tsv(study.genes, folder / "genes.tsv")
    write_tsv(study.planted.drop(columns="variant_row"), folder / "planted.tsv")
    extra = pd.DataFrame({"gene_id": [MITOCHONDRIAL_GENE], "symbol": MITOCHONDRIAL_GENE})
    for name, cells in (("cells", study.cells), ("atlas", study.atlas)):
        write_cells(cells, pd.concat([study.genes, extra]), folder / f"{name}.h5ad")
    write_vcf(study.variants, study.donor_dosages, study.donor_ids, folder / "donors.vcf.gz")
    write_plink(study.variants, study.panel_dosages, panel_people, folder / "panel.bed")
    write_gwas(study.gwas, folder / "gwas.tsv.gz")
    write_gene_sets(study, folder / "gene_sets.gmt")
