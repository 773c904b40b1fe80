"""A store of genotypes from an array."""

import numpy as np

from surgepic.work.dosages import spool_dosages


def write_dosages(values, path):
    """Store variants x people, NaN where missing."""
    with spool_dosages(values.shape[1], path) as spool:
        spool.add(np.nan_to_num(values, nan=-1), np.nanmean(values, axis=1))
        spool.write(np.arange(len(values)), path)
