"""The one exception that users are meant to see, and what its messages share."""

import difflib
import errno
import os
from collections import Counter
from collections.abc import Iterable, Mapping
from itertools import islice
from typing import Any

MOST_EXAMPLES = 5
FilePath = str | os.PathLike[str]
Files = Mapping[str, Any]  # a path, or a list of paths, for each name
Settings = Mapping[str, Any]  # of a data set, by the keys of the config


class InputError(ValueError):
    """A fault in the user's files or settings. The message names the file, value and fix."""


def is_full_disk(error: Exception) -> bool:
    return isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT)


def require_unique(ids: Iterable[str], what: str, path: FilePath) -> None:
    """Refuse blank or repeated IDs. `what` is a plural, as in "sample IDs"."""
    counts = Counter(ids)
    if blank := counts[""]:
        raise InputError(f"{path}: {blank} of the {what} are blank. Fill them in or remove them.")
    if repeats := [name for name, count in counts.items() if count > 1]:
        raise InputError(
            f"{path}: duplicate {what}: {examples(repeats)}. Remove or rename the repeats."
        )


def require_columns(present: Iterable[str], needed: Iterable[str], path: FilePath) -> None:
    columns = list(present)
    known = set(columns)
    for name in needed:
        if name not in known:
            nearest = difflib.get_close_matches(name, columns, n=1)
            hint = f" Did you mean '{nearest[0]}'?" if nearest else ""
            raise InputError(
                f"{path} has no column '{name}'. Its columns are: {examples(columns, 20)}.{hint}"
            )


def examples(items: Iterable[object], most: int = MOST_EXAMPLES) -> str:
    """The first few items, for a message."""
    shown = [str(item)[:80] for item in islice(items, most + 1)]
    return ", ".join([*shown[:most], "..."] if len(shown) > most else shown) or "none"


def suggestion(word: str, choices: list[str]) -> str:
    """The fix for a name that is not among the choices."""
    nearest = difflib.get_close_matches(word, choices, n=1, cutoff=0.5)
    if nearest:
        return f"Did you mean '{nearest[0]}'?"
    return f"Use one of: {', '.join(choices)}." if choices else "None is declared; add it."
