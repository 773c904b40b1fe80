"""Two data sets' stored genotypes, joined whole, so that their builds can be judged."""

from collections.abc import Sequence

import pandas as pd

from surgepic.errors import FilePath
from surgepic.genome.join_checks import Names, require_joined
from surgepic.genome.joining import Builds, join_variants, record_not_carried
from surgepic.genome.matching import Match
from surgepic.genome.variants import chromosomes_of, codes_in, labels
from surgepic.ledger import Ledger
from surgepic.work.variants import read_panel_variants

Paths = Sequence[FilePath]


def join_stores(
    ours: Paths, theirs: Paths, builds: Builds, names: Names
) -> tuple[Match, pd.DataFrame, pd.DataFrame]:
    """The match, without regard to strand, and the two tables of variants."""
    query, reference = read_panel_variants(ours), read_panel_variants(theirs)
    match = join_variants(query, reference, builds, need_sign=False)
    # Data sets of different chromosomes are no fault: their tables say that nothing was tested.
    if (codes_in(query["chrom"], chromosomes_of(reference)) >= 0).any():
        require_joined(match, query, reference, builds, names)
    return match, query, reference


def rows_on_panel(
    cohort: Paths, panel: Paths, builds: Builds, names: Names, ledger: Ledger
) -> pd.DataFrame:
    """`chrom variant_row panel_row` of each shared variant. Rows count within a chromosome."""
    match, ours, theirs = join_stores(cohort, panel, builds, names)
    chrom, their_chrom = (table["chrom"].to_numpy(object) for table in (ours, theirs))
    match = match.select(chrom[match.query_rows] == their_chrom[match.reference_rows])
    step = f"heritability with {names[1]}"
    record_not_carried(ledger, step, theirs, match.reference_outcome, of=names[1])
    absent = record_not_carried(ledger, step, ours, match.outcome)
    before, absent[match.query_rows] = absent.sum(), False
    shown = labels(ours, absent.nonzero()[0])
    ledger.record("variants", step, before, absent.sum(), "not in the panel's autosomes", shown)
    return pd.DataFrame(
        {
            "chrom": ours["chrom"].array[match.query_rows],
            "variant_row": ours["panel_row"].to_numpy()[match.query_rows],
            "panel_row": theirs["panel_row"].to_numpy()[match.reference_rows],
        }
    )
