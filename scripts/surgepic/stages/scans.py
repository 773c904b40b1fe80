"""What the scan jobs read, and how they write their results."""

import logging
from collections.abc import Sequence
from contextlib import ExitStack
from typing import Any

import numpy as np
import pandas as pd

from surgepic.eqtl.analyses import Study, shape_like
from surgepic.eqtl.cis import Analysis, Chromosome, scan_chromosome
from surgepic.eqtl.leads import INTERACTION_STATISTICS, STATISTICS, lead_of, lead_table
from surgepic.eqtl.quantiles import PValueCounts
from surgepic.errors import require_columns
from surgepic.io.results import write_parquet
from surgepic.work.contexts import read_contexts
from surgepic.work.dosages import open_dosages
from surgepic.work.pairs import VARIANT_TYPES, write_pairs

log = logging.getLogger(__name__)


def read_analyses(files: Any, study: Study, kind: str, known: dict[str, Any]) -> list[Analysis]:
    """The models of one kind of context, from a rule's named inputs.

    `known` holds the `columns` that are known contexts, and the user's `file` that they are from.
    """
    if kind == "known":
        samples = pd.read_parquet(files.samples)
        require_columns(samples, known["columns"], f"`known_contexts`: {known['file']}")
        return study.known(samples[known["columns"]], known["file"])
    learned = read_contexts(files.contexts)
    if kind == "surge":
        sets = learned.context_sets
        if hasattr(files, "permuted"):
            permuted = read_contexts(files.permuted).context_sets
            sets = shape_like(permuted, sets) if study.donor_slopes else permuted
        return study.joint(learned.names, sets, learned.gene_set)
    pcs = pd.read_parquet(files.expression_pcs).iloc[:, : len(learned.names)]
    return study.joint(list(pcs.columns), pcs.to_numpy()[None], np.zeros_like(learned.gene_set))


def run_scan(
    files: Any,
    outputs: Any,
    analyses: Sequence[Analysis],
    *,
    chrom: str,
    cis_window: int,
    **tags: str,
) -> None:
    """Scan a chromosome, and write `leads`, and `pairs` and `p_counts` if `outputs` names them.

    `files` names `genes`, `expression`, `variants` and `dosages`. Interaction scans give `tags`,
    which become constant columns of `leads` and `p_counts`.
    """
    for name in dict.fromkeys(analysis.scan.name for analysis in analyses):
        log.info("Model: %s", name)
    variants = pd.read_parquet(files.variants, columns=list(VARIANT_TYPES))
    genes = pd.read_parquet(files.genes)
    # Mapping the files anew for each block keeps what has been read out of resident memory.
    chromosome = Chromosome(
        genes[(genes["chrom"] == chrom) & (genes["status"] == "")],
        variants["pos"].to_numpy(),
        lambda rows: np.load(files.expression, mmap_mode="r")[rows],
        lambda rows: open_dosages(files.dosages).rows(rows),
    )
    interactions = bool(tags)
    labels = ["gene_id", "context"] if interactions else ["gene_id"]
    statistics = INTERACTION_STATISTICS if interactions else STATISTICS
    leads, counts = [], PValueCounts()
    with ExitStack() as stack:
        collectors: list[Any] = [counts] if interactions else []
        if hasattr(outputs, "pairs"):
            pairs = write_pairs(outputs.pairs, variants, labels=labels, statistics=statistics)
            collectors.append(stack.enter_context(pairs))
        for tests in scan_chromosome(chromosome, analyses, cis_window=cis_window):
            leads.append(lead_of(tests, chromosome.positions))
            for collector in collectors:
                collector.add(tests)
    write_parquet(lead_table(leads, variants, statistics).assign(**tags), outputs.leads)
    if interactions:
        write_parquet(counts.table().assign(**tags), outputs.p_counts)
