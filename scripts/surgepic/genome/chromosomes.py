"""One spelling for each chromosome."""

import re
from collections.abc import Iterable

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from surgepic.file_names import PSEUDOAUTOSOMAL

# The listed chromosomes that a file may hold under another name.
ALIASED = ("X", "Y", "MT", "23", "24", *PSEUDOAUTOSOMAL)

_LETTERED = {name.lower(): name for name in ("X", "Y", "MT", *PSEUDOAUTOSOMAL)} | {"m": "MT"}
_CODES = {"23": "X", "24": "Y", "25": "X", "26": "MT"}


def chromosome_name(written: str) -> str:
    """`chr01`, `1.0` and `1` are all `1`; `chrx` is `X`; `chrM` is `MT`."""
    name = re.sub("^chr", "", written.strip(), flags=re.I)
    if number := re.fullmatch(r"0*(\d+)(\.0+)?", name):
        return number[1]
    return _LETTERED.get(name.lower(), name)


def chromosome_names(written: ArrayLike) -> np.ndarray:
    """`chromosome_name` of each value. A missing value becomes the empty name."""
    codes, distinct = pd.factorize(pd.Series(written))
    return np.array([*(chromosome_name(str(name)) for name in distinct), ""], dtype=object)[codes]


def as_listed(present: Iterable[str], listed: Iterable[str]) -> dict[str, str]:
    """For each of a file's chromosomes that `listed` covers, the name that it is listed under.

    Pseudoautosomal regions are part of X. PLINK's 23 to 26 stand for letters, unless the file or
    the list shows a species that has such autosomes.
    """
    names, spelt = set(present), {chromosome_name(name): name for name in listed}
    last_found, last_listed = (
        max((int(name) for name in side if name.isdecimal()), default=0) for side in (names, spelt)
    )
    other_species = max(last_found, last_listed) > 26 or {"23", "X"} <= spelt.keys()
    aliases: dict[str, str] = {}
    if not other_species and names.isdisjoint({"X", "Y"}):
        aliases |= {code: letter for code, letter in _CODES.items() if letter in spelt}
        # A list of 1 to 23 is a whole human genome. A lone 23 could be a zebrafish's.
        if last_listed < 25 and all(str(number) in spelt for number in range(1, 24)):
            aliases["25"] = "23"
    if last_found < 23 and last_listed < 25:
        aliases |= {_CODES[code]: code for code in ("23", "24") if code in spelt}
    found = {name: name if name in spelt else aliases.get(name) for name in names}
    if whole := next((name for name in ("X", "23") if name in spelt), None):
        found |= dict.fromkeys(names.intersection(PSEUDOAUTOSOMAL), whole)
    return {name: spelt[own] for name, own in found.items() if own}
