import io
import logging
import time

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from statsmodels.stats.multitest import multipletests

from surgepic import progress, runtime
from surgepic.errors import InputError
from surgepic.ledger import Ledger, combine
from surgepic.pvalues import benjamini_hochberg, log10_p_of_z, upper_z_of_log10_p
from surgepic.seeds import generator


def test_log_p_values_agree_with_scipy_and_survive_underflow():
    assert 10 ** log10_p_of_z(-2.5) == pytest.approx(2 * stats.norm.sf(2.5))
    assert log10_p_of_z(100) < -2000
    assert upper_z_of_log10_p(log10_p_of_z(100) - np.log10(2)) == pytest.approx(100)


def test_false_discovery_rates_skip_missing_values():
    p = np.random.default_rng(0).uniform(size=50) ** 3
    fdr = benjamini_hochberg(np.append(p, np.nan))
    np.testing.assert_allclose(fdr[:-1], multipletests(p, method="fdr_bh")[1])
    assert np.isnan(fdr[-1])


def test_random_streams_depend_on_the_seed_and_the_job():
    draws = [generator(*key).random() for key in [(1, "a", 1), (1, "a", 2), (2, "a", 1)]]
    assert len(set(draws)) == 3
    assert generator(1, "a", 1).random() == draws[0]


def test_the_shards_of_a_filter_add_up():
    shards = [Ledger(), Ledger(), Ledger()]
    shards[0].record("variants", "MAF", 10, 0, "rare")
    shards[1].record("variants", "MAF", 20, 7, "rare", [f"rs{n}" for n in range(7)])
    (row,) = combine([shard.table() for shard in shards]).to_dict("records")
    assert (row["before"], row["removed"], row["after"]) == (30, 7, 23)
    assert row["examples"] == "rs0, rs1, rs2, rs3, rs4"


def test_an_id_that_fails_two_filters_is_counted_under_the_first():
    ledger, ids = Ledger(), pd.Series(list("abcd"), index=[7, 5, 3, 1])
    filters = {"short": np.array([False, True, False, True]), "rare": ids > "b"}
    assert ledger.sift("genes", "quality", ids, filters).tolist() == [False, False, False, True]
    rows = ledger.table()[["reason", "before", "after", "examples"]].to_numpy().tolist()
    assert rows == [["short", 4, 2, "a, c"], ["rare", 2, 1, "b"]]


def test_a_failure_reaches_the_console_and_the_log_without_a_traceback(
    tmp_path, capsys, monkeypatch
):
    monkeypatch.setattr(runtime, "log", logging.getLogger("a test's own"))
    started = time.time() - 1
    with pytest.raises(SystemExit), runtime.job(tmp_path / "job.log", 1):
        raise InputError("a.tsv: line 3 is short.\nMend it.")
    logging.captureWarnings(False)
    message = "surgepic stopped: a.tsv: line 3 is short.\nMend it."
    assert capsys.readouterr().err == message + "\n"
    assert runtime.failure_causes(tmp_path, started) == [message]
    assert runtime.failure_causes(tmp_path, started + 100) == []


@pytest.mark.parametrize("terminal", [True, False])
def test_progress_is_a_bar_on_a_terminal_and_lines_in_the_log(monkeypatch, caplog, terminal):
    console = io.StringIO()
    console.isatty = lambda: terminal
    monkeypatch.setattr("sys.stderr", console)
    monkeypatch.setattr(progress, "SECONDS_BETWEEN_LINES", 0)
    monkeypatch.setattr(progress, "SECONDS_BEFORE_BAR", 0)
    with caplog.at_level(logging.INFO):
        assert list(progress.progress("abc", "genes")) == list("abc")
    assert "genes: 3 of 3" in caplog.text
    assert ("0/3" in console.getvalue()) == terminal
