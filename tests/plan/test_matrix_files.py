from pathlib import Path

from surgepic.file_names import matrix_files


def test_the_parts_of_a_matrix_are_found_by_folder_or_by_prefix(tmp_path):
    parts = ["a_barcodes.tsv.gz", "a_genes.tsv", "a_matrix.mtx.gz"]
    for name in [*parts, "b_barcodes.tsv", "notes.txt", "cells.h5ad"]:
        (tmp_path / name).touch()

    def names(path):
        return [Path(file).name for file in matrix_files([str(path)])]

    assert names(tmp_path / "a_matrix.mtx.gz") == parts
    assert names(tmp_path) == [*parts, "b_barcodes.tsv"]
    assert names(tmp_path / "cells.h5ad") == []
