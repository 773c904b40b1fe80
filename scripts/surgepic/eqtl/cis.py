"""The walk along a chromosome: each gene against the variants near its start."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import chain, count, islice

import numpy as np
import pandas as pd

from surgepic.eqtl.combining import GeneLevel, InteractionGene, bonferroni
from surgepic.eqtl.lead_null import LeadNull
from surgepic.eqtl.model.design import Design, GeneSums
from surgepic.eqtl.model.donor_level import DonorRegression
from surgepic.eqtl.model.effects import Effects
from surgepic.eqtl.model.full_fit import Scanned, at_full_size
from surgepic.eqtl.model.genotypes import Genotypes, Rows, Window
from surgepic.eqtl.scans import InteractionScan, StandardScan
from surgepic.genome.susie import FineMap
from surgepic.ledger import TESTED
from surgepic.limits import WINDOW_VARIANTS, refuse_beyond
from surgepic.progress import progress
from surgepic.pvalues import SIGNIFICANCE, log10_p_of_t
from surgepic.threads import in_order

BLOCK_VALUES = 2**22  # genes and variants are read in blocks of about this many numbers
# Of the variants that neighbouring genes share, and of the largest window that is held whole.
SHARED_VALUES, HELD_VALUES = 4_000_000, 2**24
BATCH_GENES, BATCH_PAIRS = 48, 2**20
LEAST_VARIANCE_LEFT = 1e-9
NO_VARIANT = "no variant in the cis window"
NO_TESTABLE_VARIANT = "no variant with enough carriers"
TOO_FEW_SAMPLES = "too few samples for the covariates"
NO_VARIANCE = "the covariates explain all its variance"


@dataclass(frozen=True)
class _Gene:
    gene_id: str
    tss: int
    row: int
    window: range


@dataclass(frozen=True)
class Analysis:
    """One model, and the part of the study that it is fitted to. None means all, or unchanged."""

    scan: StandardScan | InteractionScan
    contexts: Sequence[str] = ()
    genes: np.ndarray | None = None  # rows of the expression matrix
    samples: np.ndarray | None = None  # its columns
    donors: np.ndarray | None = None  # columns of the dosages
    permuted_donors: np.ndarray | None = None  # those for the interaction terms
    # Without these, a gene's p-value is Bonferroni's, and there are no null draws.
    lead_null: LeadNull | None = None  # for standard eQTLs
    weighted: bool = False  # for interactions
    shuffles: np.ndarray | None = None  # donors x null draws
    label: str = ""  # the cell type of a standard scan
    fine_mapping: bool = False
    full_fits: bool = True  # of the leads of counts; a scan whose effects are not shown needs none


@dataclass(frozen=True)
class GeneTests:
    """One gene's tests in one context, or in the `label` of a standard scan."""

    gene_id: str
    context: str
    status: str
    n_in_window: int
    tss: int
    variant_rows: np.ndarray  # of the tested variants, ascending
    columns: dict[str, np.ndarray]  # their statistics; empty if there is none
    gene: GeneLevel | None = None
    # Of standard scans only.
    response: np.ndarray | None = None  # of its `DonorRegression`
    fine_map: FineMap | None = None

    def of_variant(self, row: int) -> dict[str, float]:
        """Its statistics, or nothing if it was not tested."""
        at = np.searchsorted(self.variant_rows, row)
        if at == len(self.variant_rows) or self.variant_rows[at] != row:
            return {}
        return {name: values[at] for name, values in self.columns.items()}


@dataclass(frozen=True)
class Chromosome:
    genes: pd.DataFrame  # `gene_id tss row`
    positions: np.ndarray  # of the variants, ascending
    expression: Callable[[np.ndarray], np.ndarray]  # rows -> genes x samples
    dosages: Callable[[Rows], np.ndarray]  # rows -> variants x donors
    signals: Mapping[str, pd.Series] = field(default_factory=dict)  # see `signal_posteriors`


def scan_chromosome(
    chromosome: Chromosome, analyses: Sequence[Analysis], *, cis_window: int, threads: int = 1
) -> Iterator[GeneTests]:
    """Every gene's tests, in order of position."""
    table = chromosome.genes.sort_values(["tss", "gene_id"])
    firsts = np.searchsorted(chromosome.positions, table["tss"].to_numpy() - cis_window)
    stops = np.searchsorted(chromosome.positions, table["tss"].to_numpy() + cis_window + 1)
    columns = (table[name].tolist() for name in ("gene_id", "tss", "row"))
    genes = list(map(_Gene, *columns, map(range, firsts, stops)))
    for gene in genes:
        refuse_beyond(WINDOW_VARIANTS, len(gene.window), f"The cis window of gene {gene.gene_id}")
    wanted = [set((table["row"] if a.genes is None else a.genes).tolist()) for a in analyses]
    genes = [gene for gene in genes if any(gene.row in rows for rows in wanted)]

    def test(batch: list[_Gene]) -> list[list[GeneTests]]:
        found: dict[str, list[GeneTests]] = {gene.gene_id: [] for gene in batch}
        for analysis, rows in zip(analyses, wanted, strict=True):
            if own := [gene for gene in batch if gene.row in rows]:
                for tests in _test_batch(chromosome, analysis, own):
                    found[tests.gene_id].append(tests)
        return list(found.values())

    batches = in_order(test, _batches(genes, analyses), threads)
    for of_gene in progress(chain.from_iterable(batches), "genes", len(genes)):
        yield from of_gene


def _batches(genes: list[_Gene], analyses: Sequence[Analysis]) -> Iterator[list[_Gene]]:
    """Genes that are fitted together, and whose results are held together."""
    most = min([BATCH_GENES, *(analysis.scan.design.block for analysis in analyses)])
    columns = sum(len(analysis.contexts) or 1 for analysis in analyses)

    def fits(batch: list[_Gene]) -> bool:
        return len(batch) <= most and columns * sum(len(g.window) for g in batch) <= BATCH_PAIRS

    return _runs(genes, fits)


def _runs(genes: list[_Gene], fits: Callable[[list[_Gene]], bool]) -> Iterator[list[_Gene]]:
    run: list[_Gene] = []
    for gene in genes:
        if run and not fits([*run, gene]):
            yield run
            run = []
        run.append(gene)
    if run:
        yield run


def _span(genes: list[_Gene]) -> range:
    return range(genes[0].window.start, genes[-1].window.stop)


def _test_batch(
    chromosome: Chromosome, analysis: Analysis, genes: list[_Gene]
) -> Iterator[GeneTests]:
    design = analysis.scan.design
    values = chromosome.expression(np.array([gene.row for gene in genes]))
    sums, most = design.each_gene(values, analysis.samples), SHARED_VALUES // design.n_donors
    block = BLOCK_VALUES // max(design.n_donors, design.n_terms * design.basis.shape[1])

    def overlap(run: list[_Gene]) -> bool:
        return run[-1].window.start < run[-2].window.stop and len(_span(run)) <= most

    for run in _runs(genes, overlap):
        variants = Window(partial(_prepared, chromosome, analysis), _span(run), max(block, 1))
        if 0 < len(variants.rows) * design.n_donors <= HELD_VALUES:
            variants = variants.held()
        outcomes = _outcomes(analysis, run, islice(sums, len(run)), variants)
        waiting, scanned = [], []  # genes to be fitted in full, which is quicker together
        for gene, outcome in zip(run, outcomes, strict=True):
            untested = partial(_untested, gene)
            if isinstance(outcome, str):
                yield from (untested(c, outcome) for c in analysis.contexts or [analysis.label])
                continue
            (own, effects), window = outcome, replace(variants, rows=gene.window)
            tests = _by_context(gene, window, chromosome, analysis, own, effects)
            by_term = dict(enumerate(tests, start=1 if analysis.contexts else 0))
            leads = _leads(by_term, window) if analysis.full_fits else {}
            if leads and own.counts is not None:
                waiting.append(by_term)
                scanned.append(Scanned(own.counts, window, effects, leads))
            else:
                yield from by_term.values()
        for by_term, one, effects in zip(
            waiting, scanned, at_full_size(analysis.scan, scanned), strict=True
        ):
            for term, found in by_term.items():
                tested = found.variant_rows - one.window.rows.start
                sizes = _sizes(effects, tested, term) if found.columns else {}
                yield replace(found, columns=found.columns | sizes)


def _leads(by_term: dict[int, GeneTests], window: Window) -> dict[int, int]:
    """The places of the leads that can be discoveries."""
    return {
        term: tests.variant_rows[np.argmin(tests.columns["log10_p"] - level.log10_weights)]
        - window.rows.start
        for term, tests in by_term.items()
        if (level := tests.gene) and 10**level.log10_p <= SIGNIFICANCE
    }


def _sizes(effects: Effects, tested: np.ndarray, term: int) -> dict[str, np.ndarray]:
    sizes = {
        "beta_main": effects.beta[tested, 0],
        "se_main": effects.se[tested, 0],
        "beta": effects.beta[tested, term],
        "se": effects.se[tested, term],
    }
    if effects.correlations is not None:
        sizes["r_main"] = effects.correlations[tested, 0, term]
    return sizes


def _prepared(chromosome: Chromosome, analysis: Analysis, rows: Rows) -> Genotypes:
    dosages = chromosome.dosages(rows)
    own = _of_donors(dosages, analysis.donors)
    if isinstance(analysis.scan, StandardScan):
        return analysis.scan.prepare(own)
    order = analysis.permuted_donors
    permuted = None if order is None else dosages.take(order, axis=1)
    return analysis.scan.prepare(own, permuted, analysis.shuffles)


def _of_donors(dosages: np.ndarray, donors: np.ndarray | None) -> np.ndarray:
    if donors is None or np.array_equal(donors, np.arange(dosages.shape[1])):
        return dosages
    return dosages.take(donors, axis=1)


def _outcomes(
    analysis: Analysis, genes: list[_Gene], sums: Iterator[GeneSums], variants: Window
) -> Iterator[tuple[GeneSums, Effects] | str]:
    """Each gene's tests, or why it has none."""
    scan = analysis.scan
    if isinstance(scan, StandardScan) and scan.shares_work:
        yield from _test_together(scan, genes, list(sums), variants)
        return
    for gene, own in zip(genes, sums, strict=True):
        if isinstance(scan, StandardScan):
            test = partial(scan.test_prepared, own)
        else:
            test = partial(scan.test_prepared, own, shuffles=analysis.shuffles)
        window = replace(variants, rows=gene.window)
        yield _obstacle(scan.design, own, gene) or (own, _test_in_blocks(test, window))


def _test_together(
    scan: StandardScan, genes: list[_Gene], sums: list[GeneSums], variants: Window
) -> Iterator[tuple[GeneSums, Effects] | str]:
    """Without weights, a variant is adjusted for the covariates once for all its genes."""
    obstacles = list(map(partial(_obstacle, scan.design), sums, genes))
    usable = [own for own, obstacle in zip(sums, obstacles, strict=True) if not obstacle]
    if not usable:
        yield from obstacles
        return
    effects, columns = _test_in_blocks(partial(scan.test_genes, usable), variants), count()
    for gene, own, obstacle in zip(genes, sums, obstacles, strict=True):
        first = gene.window.start - variants.rows.start
        places = slice(first, first + len(gene.window))
        yield obstacle or (own, effects.column(next(columns), places))


def _obstacle(design: Design, sums: GeneSums, gene: _Gene) -> str:
    if not gene.window:
        return NO_VARIANT
    if design.residual_df <= design.n_terms:
        return TOO_FEW_SAMPLES
    return NO_VARIANCE if sums.squares < LEAST_VARIANCE_LEFT * design.n_samples else ""


def _test_in_blocks(test: Callable[[Genotypes], Effects], window: Window) -> Effects:
    return Effects.joined(test(block) for _, block in window.blocks())


def _untested(gene: _Gene, context: str, status: str) -> GeneTests:
    nothing = np.empty(0, int)
    return GeneTests(gene.gene_id, context, status, len(gene.window), gene.tss, nothing, {})


def _by_context(
    gene: _Gene,
    window: Window,
    chromosome: Chromosome,
    analysis: Analysis,
    sums: GeneSums,
    effects: Effects,
) -> Iterator[GeneTests]:
    contexts, of_interactions = analysis.contexts, None
    if contexts:
        known = chromosome.signals.get(gene.gene_id)
        signals = None if known is None else known.reindex(gene.window, fill_value=0).to_numpy()
        of_interactions = InteractionGene(effects, weighted=analysis.weighted, signals=signals)
    for term, context in list(enumerate(contexts, start=1)) or [(0, analysis.label)]:
        tests = _untested(gene, context, NO_TESTABLE_VARIANT)
        if not len(tested := np.flatnonzero(np.isfinite(effects.statistic[:, term]))):
            yield tests
            continue
        df = effects.df[tested, term]
        log10_p = log10_p_of_t(effects.statistic[tested, term], df)
        columns = _sizes(effects, tested, term) | {"df": df, "p": 10.0**log10_p, "log10_p": log10_p}
        rows = gene.window.start + tested
        tests = replace(tests, status=TESTED, variant_rows=rows, columns=columns)
        if of_interactions:
            yield replace(tests, gene=of_interactions.level(term, tested, log10_p))
        else:
            yield _with_gene_level(tests, window, analysis, sums, effects)


def _with_gene_level(
    tests: GeneTests, window: Window, analysis: Analysis, sums: GeneSums, effects: Effects
) -> GeneTests:
    """A gene whose own p is over the FDR cannot be an eGene, and is not fine-mapped."""
    assert isinstance(analysis.scan, StandardScan)
    regression = analysis.scan.donor_regression(sums)
    tested, log10_p, fit = tests.variant_rows - window.rows.start, tests.columns["log10_p"], None

    def information(model: DonorRegression) -> np.ndarray:
        if model is regression and effects.information is not None:
            return effects.information[:, 0]
        return model.information(window)

    level = bonferroni(log10_p)
    if analysis.lead_null:
        model = regression.permutable()
        level = analysis.lead_null.log10_p(log10_p.min(), model, window, tested, information(model))
    if analysis.fine_mapping and 10**level <= SIGNIFICANCE:
        fit = regression.fine_map(window, tested, information(regression))
    return replace(tests, gene=GeneLevel(level), response=regression.response, fine_map=fit)
