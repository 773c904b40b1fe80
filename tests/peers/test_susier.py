"""Fine-mapping against susieR."""

import numpy as np
import pytest

from surgepic.genome import susie
from tests.support.susier import our_fit, peer_loci, susier_fits


@pytest.mark.parametrize("refine", [False, True])
def test_pips_and_credible_sets_equal_susier(tmp_path, monkeypatch, refine):
    """With our own settings, and with susieR's defaults."""
    if not refine:
        monkeypatch.setattr(susie, "MOST_RESTARTS", 0)
        monkeypatch.setattr(susie, "LEAST_EVIDENCE", 0)
    loci = peer_loci(tmp_path)
    counts = []
    for name, (_, pip, sets) in zip(
        loci, susier_fits(tmp_path, loci.values(), refine=refine), strict=True
    ):
        ours = our_fit(*loci[name])
        print(name, f"{np.abs(ours.pip - pip).max():.1e}", sorted(map(len, sets)))
        np.testing.assert_allclose(ours.pip, pip, atol=0.01)
        assert {frozenset(signal.members) for signal in ours.signals} == sets
        counts.append(len(sets))
    assert min(counts) >= 1
    assert max(counts) >= 3
