"""What VCF, BCF and .pvar have in common: contig lines and INFO."""

import re
from collections.abc import Iterable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from surgepic.genome.chromosomes import chromosome_name

# Not Minimac's ER2, which judges how a typed variant would have been imputed.
R2_KEYS = "R2|DR2|RSQ|MACH_R2|INFO|IMPINFO|INFO_SCORE|IMPUTE2?_INFO"
_NUMBER = r"^[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?$"


def contig_lengths(header: Iterable[str]) -> dict[str, int]:
    pattern = re.compile(r"##contig=(?=.*[<,]ID=([^,>]+))(?=.*[<,]length=(\d+))")
    contigs = filter(None, map(pattern.match, header))
    return {chromosome_name(contig[1]): int(contig[2]) for contig in contigs}


def stated_r2(info: pa.Array | pa.ChunkedArray) -> pa.Array | pa.ChunkedArray:
    """The text of the imputation quality in each value of INFO, or null."""
    found = pc.extract_regex(info, rf"(?i)(?:^|;)(?:{R2_KEYS})=(?P<value>[-+.,\w]*)")
    return pc.struct_field(found, "value").cast(pa.string())


def by_allele(stated: pa.Array, parents: np.ndarray, numbers: np.ndarray) -> np.ndarray:
    """`stated_r2` for ALT `numbers` of the records `parents`, or NaN. One value serves them all."""
    if stated.null_count == len(stated):
        return np.full(len(parents), np.nan)
    lists = pc.split_pattern(stated.fill_null(""), ",")
    offsets = lists.offsets.to_numpy()
    texts = lists.values.take(np.minimum(offsets[parents] + numbers, offsets[parents + 1]) - 1)
    texts = pc.if_else(pc.match_substring_regex(texts, _NUMBER), texts, None)
    return texts.cast(pa.float64()).to_numpy(zero_copy_only=False)
