"""Fine-mapping against susieR, on the same loci, without reading or start-up."""

import tempfile
from functools import partial
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

from tests.support.epic_panels import real_loci
from tests.support.susier import our_fit, peer_loci, susier_fits
from tests.support.timing import Figure, seconds


def planted(count, variants, people):
    rng = np.random.default_rng(1)
    for dosages in real_loci(count, variants, people, rng).astype(float):
        causal = dosages[rng.choice(variants, rng.integers(1, 4))]
        yield dosages.T, rng.normal(0, 0.7, len(causal)) @ causal + rng.normal(size=people)


def run(quick=False):
    rows, count = [], 3 if quick else 20
    with tempfile.TemporaryDirectory() as scratch, threadpool_limits(1):
        groups = {
            "N3finemapping and CTLA4": list(peer_loci(Path(scratch)).values()),
            f"{count} planted loci, 100 variants x 100 people": list(planted(count, 100, 100)),
            f"{count} planted loci, 3,000 variants x 489 people": list(planted(count, 3000, 489)),
        }
        for name, loci in groups.items():
            ours = sum(seconds(partial(our_fit, *locus)) for locus in loci)
            plain, refined = (
                sum(fit[0] for fit in susier_fits(Path(scratch), loci, refine=refine))
                for refine in (False, True)
            )
            measured = (
                f"{ours:.2f} s against {plain:.1f} s for susieR's defaults: {plain / ours:.0f}x; "
                f"{refined / ours:.0f}x with the same settings"
            )
            rows.append(Figure(name, measured, "at least 5x", plain >= 5 * ours))
    return rows
