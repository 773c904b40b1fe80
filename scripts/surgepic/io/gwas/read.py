"""The one reader of GWAS summary statistics."""

import re
from collections.abc import Mapping
from decimal import Decimal

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import ArrayLike

from surgepic.errors import InputError
from surgepic.file_names import in_natural_order
from surgepic.genome.chromosomes import chromosome_name
from surgepic.genome.sumstats import Reported
from surgepic.io.gwas.columns import FAILURES, TEXT_ROLES, choose_columns, header_key, is_id_column
from surgepic.io.gwas.quality import flagged, imputation_quality
from surgepic.io.gwas.vcf import is_vcf, read_gwas_vcf
from surgepic.io.tables.read import read_arrow, read_layout
from surgepic.values import MISSING, parse_numbers

LOCUS = r"^(?i:chr)?(?P<chrom>\d{1,2}|XY|X|Y|MT|PAR[12])[:_](?P<pos>\d{1,10})(?:[:_]|$)"
ALLELES_IN_ID = r"^[^:_]+[:_]\d+[:_](?P<ref>[^:_/]+)[:_/](?P<alt>[^:_/]+)(?:_b3[78])?$"
LAST_POSITION = 2**32 - 1
SMALLEST_P = 1e-300


def read_gwas(
    path: str, *, columns: Mapping[str, str] | None = None, rows: int | None = None
) -> Reported:
    """Every row of a file, or its first `rows`, by role. No row is judged or dropped here."""
    path = str(path)
    layout = read_layout(path)
    if is_vcf(layout):
        table = read_gwas_vcf(path, layout, rows=rows)
        sources = choose_columns(table.column_names, columns or {}, path)
        flags = ["FILTER"]
    else:
        sources = choose_columns(layout.columns, columns or {}, path)
        numeric = [name for role, name in sources.items() if role not in {*TEXT_ROLES, "info"}]
        taken = [name for role, name in sources.items() if role != "flag"]
        flags = [one for one in layout.columns if header_key(one) in FAILURES and one not in taken]
        wanted = list(dict.fromkeys([*taken, *flags]))
        table = read_arrow(path, columns=wanted, numeric=numeric, rows=rows, layout=layout)
    if not len(table):
        raise InputError(f"{path} has a header but no variants. Check that it is complete.")
    text = {role: table[name] for role, name in sources.items() if role in TEXT_ROLES}
    numbers = {
        role: _numbers(table[name], f"{path}, column {name}")
        for role, name in sources.items()
        if role not in {*TEXT_ROLES, "info"}
    }
    blank, info = np.broadcast_to(np.nan, len(table)), None
    if name := sources.get("info"):
        named = "info" in (columns or {})
        info = imputation_quality(table[name], f"{path}, column {name}", named=named)
        if info is None:
            del sources["info"]
    failed = np.zeros(len(table), bool)
    for name in flags:
        failed |= flagged(table[name], name, is_vcf=is_vcf(layout))
    sources |= {"flag": " and ".join(flags)} if flags else {}
    del table
    if is_id_column(sources.get("other_allele", "")):
        text |= _alleles_in_ids(
            text, has_effect=sources["effect_allele"] != sources["other_allele"]
        )
    n, case_fraction = _people(numbers, " ".join([*layout.preamble, *layout.columns]), len(blank))
    variants = _variants(text, numbers.pop("pos", blank), f"{path}, column {sources.get('pos')}")
    return Reported(
        path=path,
        sources=sources,
        variants=variants,
        tests=pd.Categorical(text["test"].dictionary_encode().to_pandas())
        if "test" in text
        else None,
        flagged=failed,
        info=blank if info is None else info,
        beta=numbers.get("beta", blank),
        odds_ratio=numbers.get("odds_ratio", blank),
        se=numbers.get("se", blank),
        z=numbers.get("z", blank),
        log10_p=_log10_p(numbers, blank, path, sources),
        frequency=_frequency(numbers, text, blank),
        minor_frequency=numbers.get("minor_allele_frequency", blank),
        n=n,
        case_fraction=case_fraction,
    )


def _numbers(column: pa.ChunkedArray, where: str) -> np.ndarray:
    if pa.types.is_floating(column.type):
        return column.to_numpy()
    return parse_numbers(column.fill_null(""), where)


def _alleles_in_ids(
    text: dict[str, pa.ChunkedArray], *, has_effect: bool
) -> dict[str, pa.ChunkedArray]:
    """The roles that IDs such as 2:1234:REF:ALT fill. Without a column of its own, ALT counts."""
    parts = pc.extract_regex(text["other_allele"], ALLELES_IN_ID)
    ref, alt = (pc.struct_field(parts, name).fill_null("") for name in ("ref", "alt"))
    effect = text["effect_allele"] if has_effect else alt
    return {"effect_allele": effect, "ref": ref, "alt": alt, "locus": text["other_allele"]}


def _variants(text: dict[str, pa.ChunkedArray], pos: np.ndarray, where: str) -> pd.DataFrame:
    blank = pa.chunked_array([pa.repeat("", len(pos))])
    ids = text.get("variant_id", blank)
    unnamed = pc.is_in(ids, pa.array(list(MISSING)))
    if pc.any(unnamed).as_py():
        ids = pc.if_else(unnamed, "", ids)
    chrom = _chromosomes(text.get("chrom", blank))
    chrom, pos = _loci(chrom, _positions(pos, where), text.get("locus", ids))
    effect = text["effect_allele"]
    other = text.get("other_allele", blank)
    if "ref" in text:
        is_ref = pc.equal(pc.ascii_upper(effect), pc.ascii_upper(text["ref"]))
        other = pc.if_else(is_ref, text["alt"], text["ref"])
    alleles = _alleles(pa.chunked_array([*effect.chunks, *other.chunks]))
    columns = {
        # In one piece, since picking rows from several would join them each time.
        "variant_id": pd.arrays.ArrowStringArray(ids.cast(pa.large_string()).combine_chunks()),
        "chrom": chrom,
        "pos": pos,
        "effect_allele": alleles[: len(pos)],
        "other_allele": alleles[len(pos) :],
    }
    return pd.DataFrame(columns, copy=False)


def _positions(pos: np.ndarray, where: str) -> np.ndarray:
    """Whole numbers, with 0 for unknown."""
    known = np.where(pos > 0, pos, 0.0)
    odd = (known > LAST_POSITION) | (known != np.floor(known))
    if odd.any():
        raise InputError(
            f"{where}: {pos[odd][0]:.12g} is not a base-pair position. Name the right column, "
            "as in `columns: {pos: BP}`."
        )
    return known.astype(np.int64)


def _chromosomes(column: pa.ChunkedArray) -> pd.Categorical:
    """Names without `chr`, shortest first, and "" for what names no chromosome."""
    codes, written = _encode(column)
    names = [
        chromosome_name(name) if name not in MISSING and re.fullmatch(r"[\w.]+", name) else ""
        for name in written.to_pylist()
    ]
    categories = pd.Index(in_natural_order({"", *names}))
    return pd.Categorical.from_codes(categories.get_indexer(names)[codes], categories)


def _loci(
    chrom: pd.Categorical, pos: np.ndarray, ids: pa.ChunkedArray
) -> tuple[pd.Categorical, np.ndarray]:
    """Take a missing chromosome or position from IDs such as 2:1234:A:G."""
    rows = np.flatnonzero((chrom == "") | (pos == 0))
    if len(rows):
        parts = pc.extract_regex(ids.take(rows), LOCUS)
        rows, parts = rows[parts.is_valid().to_numpy()], parts.drop_null()
    if not len(rows):
        return chrom, pos
    named = _chromosomes(pc.struct_field(parts, "chrom"))
    names = in_natural_order({*chrom.categories, *named.categories})
    chrom, named = chrom.set_categories(names).copy(), named.set_categories(names)
    unknown = chrom[rows] == ""
    chrom[rows[unknown]] = named[unknown]
    in_id = pc.struct_field(parts, "pos").cast(pa.int64()).to_numpy()
    pos[rows] = np.where((pos[rows] == 0) & (in_id <= LAST_POSITION), in_id, pos[rows])
    return chrom, pos


def _alleles(column: pa.ChunkedArray) -> pd.Categorical:
    """Upper case, in alphabetical order, and "" for what is not one allele."""
    codes, written = _encode(column)
    # R reads a column of only T as logical, and writes it back as TRUE.
    upper = pc.replace_substring_regex(pc.ascii_upper(written), "^TRUE$", "T")
    valid = pc.match_substring_regex(upper, r"^([ACGT]+|[IDR1-4*-]|<[\w:]+>)$")
    ranks, names = pd.factorize(pc.if_else(valid, upper, "").to_pandas(), sort=True)
    return pd.Categorical.from_codes(ranks.astype(np.int32)[codes], names)


def _encode(column: pa.ChunkedArray) -> tuple[np.ndarray, pa.Array]:
    encoded = column.dictionary_encode().combine_chunks()
    return encoded.indices.to_numpy(), encoded.dictionary


def _log10_p(
    numbers: dict[str, np.ndarray], blank: np.ndarray, path: str, sources: dict[str, str]
) -> np.ndarray:
    # Tools disagree on the sign of this column, but a p-value is never above 1.
    logged = -np.abs(numbers["neg_log10_p"]) if "neg_log10_p" in numbers else blank
    if "p" not in numbers:
        return logged
    p = numbers["p"]
    if (odd := (p < 0) | (p > 1.001)).mean() > 0.01:
        raise InputError(
            f"{path}: column {sources['p']} holds {p[odd][0]:g}, which is not a p-value. If it is "
            f"a logarithm, add `columns: {{neg_log10_p: {sources['p']}}}` to the trait."
        )
    with np.errstate(divide="ignore", invalid="ignore"):
        log10_p = np.log10(p)
    log10_p[p > 1], log10_p[odd] = 0, np.nan
    if "neg_log10_p" in numbers:
        log10_p = np.where(np.isnan(logged), log10_p, logged)
    tiny = np.flatnonzero(p < SMALLEST_P)
    has_z = (numbers.get("se", blank)[tiny] > 0) | np.isfinite(numbers.get("z", blank)[tiny])
    tiny = tiny[~has_z & np.isnan(logged[tiny])]
    if len(tiny):
        # These effects rest on a p-value that a float cannot hold, so read its digits.
        written = read_arrow(path, columns=[sources["p"]], rows=tiny[-1] + 1)[0].take(tiny)
        log10_p[tiny] = [float(Decimal(p.replace(",", ".")).log10()) for p in written.to_pylist()]
    return log10_p


def _frequency(
    numbers: dict[str, np.ndarray], text: dict[str, pa.ChunkedArray], blank: np.ndarray
) -> np.ndarray:
    if "effect_allele_frequency" in numbers:
        return numbers["effect_allele_frequency"]
    if "other_allele_frequency" in numbers:
        return 1 - numbers["other_allele_frequency"]
    if "minor_allele_frequency" not in numbers or "minor_allele" not in text:
        return blank
    minor, effect = (pc.ascii_upper(text[role]) for role in ("minor_allele", "effect_allele"))
    given = numbers["minor_allele_frequency"]
    given = np.where(pc.is_in(minor, pa.array(MISSING)).to_numpy(), np.nan, given)
    return np.where(pc.equal(minor, effect).to_numpy(), given, 1 - given)


def _people(numbers: dict[str, np.ndarray], header: str, rows: int) -> tuple[np.ndarray, float]:
    """Each row's sample size, and the study's share of cases."""
    total, cases, controls = (
        _stated(header, label)
        for label in (
            "[<,]TotalSamples=",
            r"\bFRQ_A_|[<,]TotalCases=",
            r"\bFRQ_U_|[<,]TotalControls=",
        )
    )
    # OpenGWAS counts the people of a quantitative trait as controls.
    stated = total or (cases + controls if controls else np.nan)
    counts = [numbers.get(role, np.nan) for role in ("n_cases", "n_controls")]
    choices = [numbers.get("n", np.nan), sum(counts), stated]
    n = next((n for n in choices if np.any(n > 0)), np.nan)
    cases = _typical(counts[0]) or cases
    if cases:
        controls = _typical(counts[1]) or controls or _typical(n - np.asarray(cases))
    if not np.any(n > 0):
        n = numbers.get("n_effective", np.nan)
    return np.broadcast_to(n, rows), cases / (cases + controls) if cases and controls else np.nan


def _stated(header: str, label: str) -> float:
    """A count of people, or 0, as in PGC's FRQ_A_40675 or GWAS-VCF's TotalCases=40675."""
    found = re.search(rf"(?:{label})(\d+)", header, flags=re.IGNORECASE)
    return float(found[1]) if found else 0


def _typical(counts: ArrayLike) -> float:
    known = np.asarray(counts)[np.asarray(counts) > 0]
    return float(np.median(known)) if len(known) else 0
