import pandas as pd
import pytest

from surgepic.work import pairs as module

IDS = pd.Series(["v2", "v0", "v1"])
PAIRS = pd.DataFrame(
    {
        "gene_id": list("zzzzzzzyxxw"),
        "variant_id": [f"v{i % 3}" for i in range(11)],
        "beta": range(11),
    }
)


@pytest.mark.parametrize("rows", [1, 3, 8, 100])
def test_batches_hold_whole_genes_and_every_pair(tmp_path, monkeypatch, rows):
    monkeypatch.setattr(module, "ROWS_AT_ONCE", rows)
    PAIRS.to_parquet(tmp_path / "pairs.parquet", row_group_size=4)
    batches = list(module.pair_batches(tmp_path / "pairs.parquet", IDS, ["beta"]))
    assert [gene for batch in batches for gene in batch["gene_id"].unique()] == list("zyxw")
    pairs = pd.concat(batches)
    assert pairs["beta"].tolist() == PAIRS["beta"].tolist()
    assert IDS[pairs["variant_row"]].tolist() == PAIRS["variant_id"].tolist()
    assert set(pairs["context"]) == {"standard"}


def test_a_file_without_pairs_gives_one_empty_batch(tmp_path):
    PAIRS.astype({"gene_id": "string", "variant_id": "string"})[:0].to_parquet(
        tmp_path / "none.parquet"
    )
    (batch,) = module.pair_batches(tmp_path / "none.parquet", IDS[:0], ["beta"])
    assert batch.empty
    assert set(batch) == {"gene_id", "context", "variant_row", "beta"}
