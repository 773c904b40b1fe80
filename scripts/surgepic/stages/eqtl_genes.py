"""A cohort's table of genes, from the lead eQTLs of its chromosomes."""

import logging

from surgepic.eqtl.leads import gene_table, record_untested
from surgepic.eqtl.signals import sets_of_egenes, signal_counts
from surgepic.errors import Files, Settings
from surgepic.io.results import read_parquet, write_parquet, write_tsv
from surgepic.ledger import Ledger
from surgepic.work.pairs import read_shards

log = logging.getLogger(__name__)


def gather_eqtl_genes(files: Files, outputs: Files, settings: Settings, *, cohort: str) -> None:
    leads = read_shards(files["leads"])
    table = gene_table(leads, read_parquet(files["genes"]))
    sets = sets_of_egenes(read_shards(files["sets"]).drop(columns="context"), table, ["gene_id"])
    table["n_signals"] = (
        signal_counts(sets, table, ["gene_id"]) if settings["fine_mapping"] else None
    )
    write_tsv(sets, outputs["sets"])
    ledger = Ledger()
    record_untested(leads, ledger)
    if table["p"].isna().all():
        log.warning(
            "No gene of %s could be tested for eQTLs; `status` in %s says why.",
            cohort,
            outputs["tsv"],
        )
    write_parquet(ledger.table(), outputs["ledger"])
    write_parquet(table, outputs["genes"])
    write_tsv(table.drop(columns="variant_row"), outputs["tsv"])
