"""The one reader of GWAS summary statistics."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from decimal import Decimal

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from surgepic.errors import FilePath, InputError
from surgepic.file_names import in_natural_order
from surgepic.genome.chromosomes import chromosome_name
from surgepic.genome.sumstats import Reported, ReportedParts
from surgepic.io.gwas.columns import FAILURES, TEXT_ROLES, choose_columns, header_key, is_id_column
from surgepic.io.gwas.numbers import Numbers
from surgepic.io.gwas.quality import Flag, ImputationQuality
from surgepic.io.gwas.vcf import is_vcf, read_gwas_vcf
from surgepic.io.tables.read import read_layout, stream_arrow
from surgepic.parts import Column, Parts, Shelf, anywhere, constant, count, first, median, shelved
from surgepic.values import MISSING

LOCUS = r"^(?i:chr)?(?P<chrom>\d{1,2}|XY|X|Y|MT|PAR[12])[:_](?P<pos>\d{1,10})(?:[:_]|$)"
ALLELES_IN_ID = r"^[^:_]+[:_]\d+[:_](?P<ref>[^:_/]+)[:_/](?P<alt>[^:_/]+)(?:_b3[78])?$"
LAST_POSITION = 2**32 - 1
SMALLEST_P = 1e-300


def read_gwas(
    path: str, *, columns: Mapping[str, str] | None = None, rows: int | None = None
) -> Reported:
    """Every row of a file, or its first `rows`, by role. No row is judged or dropped here."""
    return stream_gwas(path, None, columns=columns, rows=rows).whole()


def stream_gwas(
    path: str,
    folder: FilePath | None,
    *,
    columns: Mapping[str, str] | None = None,
    rows: int | None = None,
) -> ReportedParts:
    """`read_gwas`, in parts that lie in scratch files in `folder`."""
    path = str(path)
    layout = read_layout(path)
    tables: Iterable[pa.Table]
    if is_vcf(layout):
        names, tables = read_gwas_vcf(path, layout, folder, rows=rows)
        sources = choose_columns(names, columns or {}, path)
        flags = ["FILTER"]
    else:
        sources = choose_columns(layout.columns, columns or {}, path)
        numeric = [name for role, name in sources.items() if role not in {*TEXT_ROLES, "info"}]
        taken = [name for role, name in sources.items() if role != "flag"]
        flags = [one for one in layout.columns if header_key(one) in FAILURES and one not in taken]
        wanted = list(dict.fromkeys([*taken, *flags]))
        tables = stream_arrow(path, columns=wanted, numeric=numeric, rows=rows, layout=layout)
    marks = {name: Flag(name, folder, is_vcf=is_vcf(layout)) for name in flags}
    quality = ImputationQuality(f"{path}, column {sources.get('info')}", folder)

    def judged() -> Iterator[pa.Table]:
        for table in filter(len, tables):
            for name, flag in marks.items():
                flag.add(table[name])
            if "info" in sources:
                quality.add(table[sources["info"]])
            yield table

    sizes, found = _by_role(judged(), sources, path, folder)
    blank, failed = constant(np.nan, sizes), constant(False, sizes)
    info = quality.values(named="info" in (columns or {})) if "info" in sources else None
    if info is None:
        sources.pop("info", None)
    for marked in filter(None, (flag.failed() for flag in marks.values())):
        failed = failed.map(np.logical_or, marked)
    sources |= {"flag": " and ".join(flags)} if flags else {}
    n, case_fraction = _people(found, " ".join([*layout.preamble, *layout.columns]), sizes)
    return ReportedParts(
        path=path,
        sources=sources,
        folder=folder,
        sizes=sizes,
        variants=found["variants"],
        tests=found.get("test"),
        flagged=failed,
        info=info or blank,
        beta=found.get("beta", blank),
        odds_ratio=found.get("odds_ratio", blank),
        se=found.get("se", blank),
        z=found.get("z", blank),
        log10_p=_log10_p(found, sizes, path, sources, folder),
        frequency=found.get("effect_allele_frequency", blank),
        minor_frequency=found.get("minor_allele_frequency", blank),
        n=n,
        case_fraction=case_fraction,
    )


def _by_role(
    tables: Iterable[pa.Table], sources: dict[str, str], path: str, folder: FilePath | None
) -> tuple[list[int], dict[str, Parts]]:
    """The size of each part, and the parts of `variants`, `test` and each role that is a number."""
    parsers = {
        role: Numbers(f"{path}, column {name}")
        for role, name in sources.items()
        if role not in {*TEXT_ROLES, "info"}
    }
    shelves: dict[str, Shelf] = defaultdict(lambda: Shelf(folder))
    sizes, chromosomes = [], set()
    for table in tables:
        text = {role: table[name] for role, name in sources.items() if role in TEXT_ROLES}
        numbers = {role: parser.parse(table[sources[role]]) for role, parser in parsers.items()}
        if is_id_column(sources.get("other_allele", "")):
            text |= _alleles_in_ids(
                text, has_effect=sources["effect_allele"] != sources["other_allele"]
            )
        pos = numbers.pop("pos", np.zeros(len(table)))
        variants = _variants(text, pos, f"{path}, column {sources.get('pos')}")
        shelves["variants"].add(variants)
        if "test" in text:
            shelves["test"].add(pd.Categorical(text["test"].dictionary_encode().to_pandas()))
        for role, values in _with_frequency(numbers, text).items():
            shelves[role].add(values)
        sizes.append(len(table))
        chromosomes.update(variants["chrom"].cat.categories)
    if not sizes:
        raise InputError(f"{path} has a header but no variants. Check that it is complete.")
    for parser in parsers.values():
        parser.refuse_unclear_commas()
    names = in_natural_order(chromosomes)

    def with_all_chromosomes(variants: pd.DataFrame) -> pd.DataFrame:
        chrom = variants["chrom"].cat.set_categories(names)
        return pd.DataFrame({**variants, "chrom": chrom}, copy=False)

    found = {role: shelf.parts() for role, shelf in shelves.items()}
    return sizes, found | {"variants": found["variants"].map(with_all_chromosomes)}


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
    columns = {
        # In one piece, since picking rows from several would join them each time.
        "variant_id": pd.arrays.ArrowStringArray(ids.cast(pa.large_string()).combine_chunks()),
        "chrom": chrom,
        "pos": pos,
        "effect_allele": _alleles(effect),
        "other_allele": _alleles(other),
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


def _alleles(column: pa.ChunkedArray) -> pd.arrays.ArrowStringArray:
    """Upper case, and "" for what is not one allele."""
    codes, written = _encode(column)
    # R reads a column of only T as logical, and writes it back as TRUE.
    upper = pc.replace_substring_regex(pc.ascii_upper(written), "^TRUE$", "T")
    valid = pc.match_substring_regex(upper, r"^([ACGT]+|[IDR1-4*-]|<[\w:]+>)$")
    names = pc.if_else(valid, upper, "").cast(pa.large_string())
    return pd.arrays.ArrowStringArray(names.take(codes))


def _encode(column: pa.ChunkedArray) -> tuple[np.ndarray, pa.Array]:
    encoded = column.dictionary_encode().combine_chunks()
    return encoded.indices.to_numpy(), encoded.dictionary


def _log10_p(
    numbers: dict[str, Column],
    sizes: list[int],
    path: str,
    sources: dict[str, str],
    folder: FilePath | None,
) -> Column:
    logged = blank = constant(np.nan, sizes)
    if "neg_log10_p" in numbers:
        # Tools disagree on the sign of this column, but a p-value is never above 1.
        logged = numbers["neg_log10_p"].map(lambda values: -np.abs(values))
    if "p" not in numbers:
        return logged
    if count(numbers["p"].map(_is_no_p)) / sum(sizes) > 0.01:
        odd = first(p[_is_no_p(p)] for p in numbers["p"])
        raise InputError(
            f"{path}: column {sources['p']} holds {odd:g}, which is not a p-value. If it is "
            f"a logarithm, add `columns: {{neg_log10_p: {sources['p']}}}` to the trait."
        )
    digits = _Digits(path, sources["p"])

    def logarithms(
        p: np.ndarray, logged: np.ndarray, se: np.ndarray, z: np.ndarray, start: int
    ) -> np.ndarray:
        with np.errstate(divide="ignore", invalid="ignore"):
            log10_p = np.log10(p)
        log10_p[p > 1], log10_p[_is_no_p(p)] = 0, np.nan
        if "neg_log10_p" in numbers:
            log10_p = np.where(np.isnan(logged), log10_p, logged)
        tiny = np.flatnonzero(p < SMALLEST_P)
        tiny = tiny[~((se[tiny] > 0) | np.isfinite(z[tiny])) & np.isnan(logged[tiny])]
        # These effects rest on a p-value that a float cannot hold, so read its digits.
        log10_p[tiny] = [digits.log10(start + row) for row in tiny]
        return log10_p

    se, z = (numbers.get(role, blank) for role in ("se", "z"))
    starts = Parts.of(np.cumsum(sizes) - sizes)
    return shelved(numbers["p"].map(logarithms, logged, se, z, starts), folder)


def _is_no_p(p: np.ndarray) -> np.ndarray:
    return (p < 0) | (p > 1.001)


class _Digits:
    """A column as it is written, read again only as far as is asked. Rows must come in order."""

    def __init__(self, path: str, name: str) -> None:
        self._parts = stream_arrow(path, columns=[name])
        self._start, self._part = 0, pa.chunked_array([], pa.string())

    def log10(self, row: int) -> float:
        while row >= self._start + len(self._part):
            self._start, self._part = self._start + len(self._part), next(self._parts)[0]
        return float(Decimal(self._part[row - self._start].as_py().replace(",", ".")).log10())


def _with_frequency(
    numbers: dict[str, np.ndarray], text: dict[str, pa.ChunkedArray]
) -> dict[str, np.ndarray]:
    """With `effect_allele_frequency`, if another column gives it."""
    if "effect_allele_frequency" in numbers:
        return numbers
    if "other_allele_frequency" in numbers:
        frequency = 1 - numbers["other_allele_frequency"]
    elif "minor_allele_frequency" in numbers and "minor_allele" in text:
        minor, effect = (pc.ascii_upper(text[role]) for role in ("minor_allele", "effect_allele"))
        given = numbers["minor_allele_frequency"]
        given = np.where(pc.is_in(minor, pa.array(MISSING)).to_numpy(), np.nan, given)
        frequency = np.where(pc.equal(minor, effect).to_numpy(), given, 1 - given)
    else:
        return numbers
    return numbers | {"effect_allele_frequency": frequency}


def _people(numbers: dict[str, Column], header: str, sizes: list[int]) -> tuple[Column, float]:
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
    stated, blank = total or (cases + controls if controls else np.nan), constant(np.nan, sizes)
    counts = [numbers.get(role, blank) for role in ("n_cases", "n_controls")]
    choices = [numbers.get("n", blank), counts[0].map(np.add, counts[1]), constant(stated, sizes)]
    n = next((n for n in choices if anywhere(part > 0 for part in n)), None)
    cases = _typical(counts[0]) or cases
    if cases:
        others = (n or blank).map(lambda part: part - cases)
        controls = _typical(counts[1]) or controls or _typical(others)
    share = cases / (cases + controls) if cases and controls else np.nan
    return n or numbers.get("n_effective", blank), share


def _stated(header: str, label: str) -> float:
    """A count of people, or 0, as in PGC's FRQ_A_40675 or GWAS-VCF's TotalCases=40675."""
    found = re.search(rf"(?:{label})(\d+)", header, flags=re.IGNORECASE)
    return float(found[1]) if found else 0


def _typical(counts: Column) -> float:
    typical = median(counts.map(lambda part: part[part > 0]))
    return 0 if np.isnan(typical) else typical
