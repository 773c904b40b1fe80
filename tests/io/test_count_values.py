from functools import cache

import numpy as np
import pytest
from anndata import AnnData, read_h5ad
from scipy import sparse

from surgepic.errors import InputError
from surgepic.io.counts.open import open_counts
from tests.support.cells import saved, small_cells, whole_matrix, without_soup
from tests.support.needs import shared

REAL = {"kang": "cells/kang2018_8donors.h5ad", "onek1k": "onek1k/cells_40donors.h5ad"}


def to_depth(counts, depth=1e4):
    return depth * counts / counts.sum(axis=1, keepdims=True)


def uniform(low, high, shape):
    return np.random.default_rng(0).uniform(low, high, shape)


def shared_reads(counts):
    """As alevin and kallisto: some molecules are divided evenly between two genes."""
    halves = np.random.default_rng(0).binomial(counts.astype(int), 0.1) / 2
    return counts - halves + np.roll(halves, 1, axis=1)


def unit_variance(values):
    return values / (values.std(axis=0) + 1e-9)


def per_kilobase(values):
    return values / np.random.default_rng(0).lognormal(0.9, 0.7, values.shape[1])


def last_tenth_logged(counts):
    first = len(counts) * 9 // 10
    return np.vstack([counts[:first], np.log1p(to_depth(counts[first:]))])


COUNTS = {
    "SoupX": without_soup,
    "much soup": lambda x: without_soup(x, 0.3),
    "DecontX": lambda x: x * uniform(0.6, 1, x.shape),
    "shared reads": shared_reads,
    "recovered": lambda x: np.expm1(np.log1p(x, dtype=np.float32)),
}
NOT_COUNTS = {
    "log1p": np.log1p,
    "log2": lambda x: np.log2(x + 1),
    "sqrt": np.sqrt,
    "CP10k": to_depth,
    "CPM of some genes": lambda x: to_depth(x, 1e6)[:, ::2],
    "median depth": lambda x: to_depth(x, np.median(x.sum(axis=1))),
    "log CP10k": lambda x: np.log1p(to_depth(x)),
    "scran": lambda x: x / uniform(0.3, 2, (len(x), 1)),
    "TPM": lambda x: to_depth(x / uniform(0.5, 5, x.shape[1]), 1e6),
    "scaled": lambda x: (x - x.mean(axis=0)) / (x.std(axis=0) + 1e-9),
    "SoupX, CP10k": lambda x: to_depth(without_soup(x)),
    "SoupX, log of some genes": lambda x: np.log1p(to_depth(without_soup(x)))[:, ::2],
    "scaled, not centred": lambda x: unit_variance(np.log1p(to_depth(x))),
    "counts over their SD": unit_variance,
    "FPKM": lambda x: per_kilobase(to_depth(x, 1e6)),
    "FPKM to one decimal": lambda x: per_kilobase(to_depth(x, 1e6)).round(1),
    "per kilobase": per_kilobase,
    "TPM less the top genes": lambda x: to_depth(per_kilobase(x), 1e6)[:, x.sum(0).argsort()[:-80]],
    "SoupX, scran": lambda x: without_soup(x) / uniform(0.3, 2, (len(x), 1)),
    "partly logged": last_tenth_logged,
}


@cache
def cells_of(source):
    if source not in REAL:
        return small_cells(genes=300).X.toarray().astype(float)
    return read_h5ad(shared(f"data/{REAL[source]}")).X[:600].toarray().astype(float)


@pytest.fixture(params=[sparse.csr_matrix, sparse.csc_matrix], ids=["csr", "csc"])
def opened(request, tmp_path):
    return lambda values: open_counts([saved(AnnData(request.param(values)), tmp_path / "a.h5ad")])


@pytest.mark.parametrize("source", ["simulated", *REAL])
@pytest.mark.parametrize("change", COUNTS)
def test_fractional_counts_are_read_as_they_are(opened, source, change):
    values = COUNTS[change](cells_of(source))
    counts = opened(values)
    counts.peek()
    expected = values[:, counts.genes["gene_id"].astype(int)]
    np.testing.assert_allclose(whole_matrix(counts, 20_000), expected, rtol=1e-6)


@pytest.mark.parametrize("source", ["simulated", *REAL])
@pytest.mark.parametrize("change", NOT_COUNTS)
def test_transformed_values_are_refused(opened, source, change):
    counts = opened(NOT_COUNTS[change](cells_of(source)))
    with pytest.raises(InputError, match=r"not (a count|counts).*no other matrix") as refusal:
        whole_matrix(counts, 20_000)
    assert "`layer`" not in str(refusal.value)
    if change != "partly logged":  # which starts with whole counts
        with pytest.raises(InputError, match=r"not (a count|counts)"):
            counts.peek()


def test_chance_ties_in_many_real_cells_are_no_sign_of_normalisation(tmp_path):
    data = read_h5ad(shared(f"data/{REAL['kang']}"))
    data.X = sparse.csr_matrix(without_soup(data.X.toarray(), 0.3))
    read = sum(piece.sum() for _, piece in open_counts([saved(data, tmp_path / "a.h5ad")]).pieces())
    assert read == pytest.approx(data.X.sum(), rel=1e-5)


def test_the_job_refuses_what_the_check_did_not_reach(tmp_path, monkeypatch):
    monkeypatch.setattr("surgepic.io.counts.open.PEEK_VALUES", 2000)
    data = AnnData(last_tenth_logged(cells_of("simulated")))
    data.layers["logged"] = np.log1p(cells_of("simulated"))
    path = saved(data, tmp_path / "a.h5ad")
    open_counts([path]).peek()
    with pytest.raises(InputError, match=r"36 cells look normalised.*`layer`.*has: logged"):
        whole_matrix(open_counts([path]))
    with pytest.raises(InputError, match="look normalised"):
        open_counts([path], layer="logged").peek()


def test_the_message_names_the_whole_counts(tmp_path):
    counts = cells_of("simulated")
    data = AnnData(per_kilobase(counts), layers={"umi": counts, "logged": np.log1p(counts)})
    data.raw = AnnData(sparse.csr_matrix(counts))
    with pytest.raises(InputError, match=r"FPKM.* are in `layer: raw` and `layer: umi`\.$"):
        open_counts([saved(data, tmp_path / "a.h5ad")]).peek()


def test_the_check_does_not_judge_by_the_first_genes(opened, monkeypatch):
    for name in ("PEEK_VALUES", "PIECE_VALUES"):
        monkeypatch.setattr(f"surgepic.io.counts.open.{name}", 2000)
    counts = cells_of("simulated")
    opened(without_soup(counts[:, counts.max(axis=0).argsort()])).peek()
