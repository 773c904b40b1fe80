"""The same genotypes in each format that surgepic reads, written by the formats' own libraries."""

import subprocess

import numpy as np
import pandas as pd
import pgenlib
import pyarrow as pa
import pysam
import pysam.bcftools
from bgen import BgenWriter

from surgepic.stages.genotypes import store_chromosome
from surgepic.work.dosages import open_dosages
from tests.support.needs import program
from tests.support.stages import default_settings, named

FORMATS = ["vcf", "vcf.gz", "indexed.vcf.gz", "bcf", "indexed.bcf", "bed", "pgen", "bgen"]
CALLS = {0: "0/0", 1: "0|1", 2: "1/1", -9: "./."}


def vcf_text(people, records, *, quality=None, lengths=None):
    """`records` are lines with spaces: CHROM POS ID REF ALT FORMAT and each person's value.

    `quality` has each record's FILTER and INFO, and `lengths` those of some contigs.
    """
    quality = quality or [(".", ".")] * len(records)
    rows = [record.split() for record in records]
    contigs = dict.fromkeys((row[0] for row in rows), "")
    contigs |= {name: f",length={length}" for name, length in (lengths or {}).items()}
    lines = ["##fileformat=VCFv4.2", *(f"##contig=<ID={c}{rest}>" for c, rest in contigs.items())]
    filters = {name for text, _ in quality for name in text.split(";")} - {".", "PASS"}
    keys = {item.partition("=")[0] for _, text in quality for item in text.split(";")} - {"."}
    lines += [f'##FILTER=<ID={name},Description="">' for name in sorted(filters)]
    lines += [f'##INFO=<ID={key},Number=.,Type=Float,Description="">' for key in sorted(keys)]
    lines += [
        '##FORMAT=<ID=GT,Number=1,Type=String,Description="">',
        '##FORMAT=<ID=DS,Number=A,Type=Float,Description="">',
        '##FORMAT=<ID=DP,Number=1,Type=Integer,Description="">',
        "\t".join(
            ["#CHROM", "POS", "ID", "REF", "ALT", "QUAL", "FILTER", "INFO", "FORMAT", *people]
        ),
    ]
    lines += [
        "\t".join([*row[:5], ".", *own, *row[5:]]) for row, own in zip(rows, quality, strict=True)
    ]
    return "\n".join(lines) + "\n"


def write_vcf_records(folder, people, records, kind="vcf", **more):
    plain, path = folder / "study.vcf", folder / f"study.{kind}"
    plain.write_text(vcf_text(people, records, **more))
    if kind.endswith("gz"):
        pysam.tabix_compress(str(plain), str(path), force=True)
    elif kind.endswith("bcf"):
        with (
            pysam.VariantFile(plain) as vcf,
            pysam.VariantFile(path, "wb", header=vcf.header) as bcf,
        ):
            for record in vcf:
                bcf.write(record)
    if kind.startswith("indexed"):
        pysam.bcftools.index("--force", *(["--tbi"] if kind.endswith("gz") else []), str(path))
    return path


def write_genotypes(folder, kind, variants, calls, people):
    """`calls` is variants x people: copies of `effect_allele`, or -9."""
    sites = variants[["chrom", "pos", "variant_id", "other_allele", "effect_allele"]]
    if kind == "bgen":
        chances = np.where(calls[..., None] < 0, np.nan, calls[..., None] == np.arange(3))
        records = [
            {"chrom": chrom, "pos": pos, "rsid": name, "alleles": alleles, "genotypes": rows}
            for (chrom, pos, name, *alleles), rows in zip(sites.to_numpy(), chances, strict=True)
        ]
        return write_bgen(folder, people, records)
    if kind not in ("bed", "pgen"):
        records = [
            " ".join([*map(str, site), "GT", *(CALLS[call] for call in row)])
            for site, row in zip(sites.to_numpy(), calls, strict=True)
        ]
        return write_vcf_records(folder, people, records, kind)
    path = folder / f"study.{kind}"
    if kind == "pgen":
        with pgenlib.PgenWriter(bytes(path), len(people), len(calls), nonref_flags=False) as pgen:
            pgen.append_biallelic_batch(np.ascontiguousarray(calls, np.int8))
        header = ["#CHROM", "POS", "ID", "REF", "ALT"]
        sites.to_csv(path.with_suffix(".pvar"), sep="\t", index=False, header=header)
        path.with_suffix(".psam").write_text("\n".join(["#IID", *people, ""]))
        return path
    # PLINK 1's codes for two copies of A1, a missing call, one copy and none.
    codes = np.select([calls == 2, calls < 0, calls == 1], [0, 1, 2], 3).astype(np.uint8)
    codes = np.pad(codes, ((0, 0), (0, -len(people) % 4))).reshape(len(calls), -1, 4)
    path.write_bytes(b"\x6c\x1b\x01" + (codes @ np.array([1, 4, 16, 64], np.uint8)).tobytes())
    bim = variants.assign(cm=0)[
        ["chrom", "variant_id", "cm", "pos", "effect_allele", "other_allele"]
    ]
    bim.to_csv(path.with_suffix(".bim"), sep="\t", index=False, header=False)
    path.with_suffix(".fam").write_text("".join(f"0 {name} 0 0 0 -9\n" for name in people))
    return path


def write_bgen(folder, people, records, *, named=True, **options):
    """`records` hold the arguments of `add_variant`. A .bgi index is written too."""
    path = folder / "study.bgen"
    with BgenWriter(path, len(people), list(people) if named else [], **options) as bgen:
        for record in records:
            bgen.add_variant(**{"varid": "", "bit_depth": 16} | record)
    return path


def compress_pvar(pgen):
    plain = pgen.with_suffix(".pvar")
    with pa.output_stream(f"{plain}.zst") as packed:
        packed.write(plain.read_bytes())
    plain.unlink()


def stored(path, chrom, people, folder, *, more_paths=(), **given):
    """The variant table, the dosages and the ledger that the workflow would make of a file."""
    outputs = named(folder, "dosages ledger") | {"variants": folder / "variants.parquet"}
    settings = default_settings() | {"min_call_rate": 0, "min_maf": 0, "chromosomes": [chrom]}
    settings["genotypes"] = "{chrom}"  # so that every job counts the unlisted chromosomes
    store_chromosome([path, *more_paths], people, outputs, settings | given, chrom)
    variants, ledger = (pd.read_parquet(outputs[name]) for name in ("variants", "ledger"))
    return variants, open_dosages(outputs["dosages"]).rows(slice(None)), ledger


def removed(ledger):
    return dict(zip(ledger["step"], ledger["removed"], strict=True))


def plink2(out, *arguments):
    command = [program("plink2"), *arguments, "--memory", "700", "--threads", "1", "--out", out]
    subprocess.run(command, check=True, capture_output=True)
