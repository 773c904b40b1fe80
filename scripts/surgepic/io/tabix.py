"""Writing a table that tabix can search."""

from collections.abc import Iterable, Sequence

from surgepic.errors import FilePath
from surgepic.io.results import atomic


def write_indexed(
    header: Sequence[str], blocks: Iterable[bytes], path: FilePath, index: FilePath
) -> None:
    """The blocks are whole lines, in order of the columns `chromosome` and `position`."""
    import pysam

    chrom, position = header.index("chromosome"), header.index("position")
    with atomic(index) as partial_index, atomic(path) as partial:
        # The lightest compression takes a third of the time of the default.
        with pysam.BGZFile(str(partial), "wb1", None) as file:  # type: ignore[arg-type]
            file.write(("\t".join(header) + "\n").encode())
            for block in blocks:
                file.write(block)
        pysam.tabix_index(
            str(partial),
            force=True,
            seq_col=chrom,
            start_col=position,
            end_col=position,
            line_skip=1,
            index=str(partial_index),
        )
