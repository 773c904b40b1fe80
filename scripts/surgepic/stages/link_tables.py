"""The tables that sum up a cohort's links to traits."""

from surgepic.errors import Files, Settings
from surgepic.io.results import read_parquet, read_tsv, write_tsv
from surgepic.links.coloc_counts import READ_COLUMNS, comparison_table, count_table
from surgepic.links.ranking import candidates, rank_genes, with_colocalisation, with_gene_tests


def count_colocalisations(files: Files, outputs: Files, settings: Settings) -> None:
    by_trait = {
        trait: read_parquet(path, columns=READ_COLUMNS)
        for trait, path in zip(settings["traits"], files["coloc"], strict=True)
    }
    write_tsv(count_table(by_trait, settings["kinds"]), outputs["counts"])
    write_tsv(comparison_table(by_trait, settings["kinds"]), outputs["tests"])


def rank_linked_genes(
    files: Files, outputs: Files, settings: Settings, *, atlases: list[str]
) -> None:
    table = candidates(read_parquet(files["genes"]), read_parquet(files["interactions"]))
    if files["coloc"]:
        table = with_colocalisation(table, read_parquet(files["coloc"]))
    if files["gene_tests"]:
        table = with_gene_tests(
            table,
            read_parquet(files["gene_tests"]).set_index("cohort_gene_id"),
            read_parquet(files["drivers"]),
            dict(zip(atlases, map(read_tsv, files["dfbetas"]), strict=True)),
        )
    ranked = rank_genes(table, efdr=settings["efdr"], pp_h4=settings["coloc_pp_h4"])
    write_tsv(ranked, outputs["table"])
