"""Writing chain files, and lifting through one by the format's definition, without the library."""

import gzip
from typing import NamedTuple

import numpy as np
import pandas as pd

LENGTHS = {
    "GRCh37": {"1": 249250621, "2": 243199373, "10": 135534747, "21": 48129895, "22": 51304566},
    "GRCh38": {"1": 248956422, "2": 242193529, "10": 133797422, "21": 46709983, "22": 50818468},
}


class Block(NamedTuple):
    """The bases from `first` to `last` go to those from `to` on: upwards, or with "-" downwards."""

    chrom: str
    first: int
    last: int
    to_chrom: str
    to: int
    strand: str = "+"


def write_chain(path, blocks, source="GRCh37", target="GRCh38"):
    text = ""
    for number, (chrom, first, last, to_chrom, to, strand) in enumerate(blocks, 1):
        size, length = last - first + 1, LENGTHS[target][to_chrom]
        start = to - 1 if strand == "+" else length - to
        text += f"chain 1000 chr{chrom} {LENGTHS[source][chrom]} + {first - 1} {last} "
        text += f"chr{to_chrom} {length} {strand} {start} {start + size} {number}\n{size}\n\n"
    path.write_text(text)
    return path


def lift_by_definition(path, chrom, positions):
    """`chrom pos strand` of those positions, a Series, that have exactly one place."""
    found, own, old = [], False, positions.to_numpy()
    with gzip.open(path, "rt") as file:
        for fields in filter(None, map(str.split, file)):
            if fields[0] == "chain":
                own, at, to = fields[2] == f"chr{chrom}", int(fields[5]), int(fields[10])
                name, length, strand = fields[7].removeprefix("chr"), int(fields[8]), fields[9]
            elif own:
                size, gap, to_gap = map(int, [*fields, 0, 0][:3])
                inside = np.flatnonzero((old > at) & (old <= at + size))
                if len(inside):
                    new = positions.iloc[inside] - at + to
                    new = new if strand == "+" else length + 1 - new
                    found.append(pd.DataFrame({"chrom": name, "pos": new, "strand": strand}))
                at, to = at + size + gap, to + size + to_gap
    places = pd.concat(found)
    return places[~places.index.duplicated(keep=False)].sort_index()
