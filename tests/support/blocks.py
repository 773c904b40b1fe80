"""Running some work again in tiny blocks, which must change nothing that a user sees."""

import logging
from contextlib import contextmanager
from logging.handlers import BufferingHandler

import numpy as np
import pandas as pd
import pytest

from surgepic.errors import InputError


@contextmanager
def tiny_blocks(*, text=1, rows=3):
    """Bytes of `text`, and `rows` of a matrix or of a stretch of variants."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("surgepic.io.tables.read.BLOCK_BYTES", max(text, 1))
        patch.setattr("surgepic.io.tables.read.BLOCK_BYTES_PER_COLUMN", 0)
        patch.setattr("surgepic.blocks.SMALL", (1, rows))
        patch.setattr("surgepic.blocks.LARGE", (1, rows + 2))
        patch.setattr("surgepic.gwas.sorting.ROWS_PER_STRETCH", rows)
        yield


def in_any_blocks(work, *, tolerance=0, **sizes):
    """What `work` returns or raises. In tiny blocks it must do and log the same.

    It returns tables, arrays or None, in a tuple.
    """
    found, error, said = _outcome(work)
    with tiny_blocks(**sizes), pytest.MonkeyPatch.context() as patch:
        patch.setattr(logging.getLogger("surgepic"), "propagate", False)
        again, second_error, said_again = _outcome(work)
    assert (str(second_error), said_again) == (str(error), said)
    if error:
        raise error
    for ours, theirs in zip(again, found, strict=True):
        if isinstance(theirs, pd.DataFrame):
            pd.testing.assert_frame_equal(ours, theirs, rtol=tolerance, atol=tolerance)
        elif ours is not None or theirs is not None:
            np.testing.assert_allclose(ours, theirs, rtol=tolerance, atol=tolerance, strict=True)
    return found


def _outcome(work):
    log, heard = logging.getLogger("surgepic"), BufferingHandler(10**6)
    log.addHandler(heard)
    try:
        found, error = work(), None
    except InputError as refusal:
        found, error = None, refusal
    finally:
        log.removeHandler(heard)
    return found, error, [record.getMessage() for record in heard.buffer]
