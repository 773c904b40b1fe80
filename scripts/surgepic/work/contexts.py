"""The contexts that one run of the interaction scan tests against."""

from dataclasses import dataclass

import numpy as np

from surgepic.errors import FilePath
from surgepic.io.results import write_arrays
from surgepic.seeds import generator


@dataclass(frozen=True)
class Contexts:
    """K contexts, where K may be 0. Each has mean 0 and unit variance over the samples."""

    names: list[str]
    contexts: np.ndarray  # samples x K
    context_sets: np.ndarray  # sets x samples x K: the held-out versions, or `contexts` alone
    gene_set: np.ndarray  # for each row of the expression matrix, the set it is tested against
    donor_order: np.ndarray  # in the interaction term, donor d has donor_order[d]'s genotype


def draw_donor_order(seed: int, run: str, donors: int) -> np.ndarray:
    """The identity for the run `real`, and one seeded permutation for any other."""
    if run == "real":
        return np.arange(donors)
    return generator(seed, "donor order", run).permutation(donors)


def write_contexts(contexts: Contexts, path: FilePath) -> None:
    write_arrays(path, **(vars(contexts) | {"names": np.array(contexts.names, dtype=str)}))


def read_contexts(path: FilePath) -> Contexts:
    with np.load(path) as saved:
        return Contexts(**(dict(saved) | {"names": saved["names"].tolist()}))
