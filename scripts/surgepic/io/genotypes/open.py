"""The one reader of genotypes: VCF, BCF, PLINK 1, PLINK 2 and BGEN."""

import logging
import re
from collections.abc import Sequence
from pathlib import Path

from surgepic.errors import FilePath, InputError, examples, require_unique
from surgepic.file_names import companions, genotypes_of
from surgepic.io.genotypes.bgen import BgenSource
from surgepic.io.genotypes.plink import PlinkSource
from surgepic.io.genotypes.source import GenotypeSource
from surgepic.io.genotypes.vcf import VcfSource
from surgepic.io.tables.text import require_file

# By the end of a file's name: what it is, and what makes it readable.
UNREAD = {
    "ped|map": ("PLINK's text format", "Convert it with `plink --file PREFIX --make-bed`"),
    "tped|tfam": ("PLINK's text format", "Convert it with `plink --tfile PREFIX --make-bed`"),
    "gen|impute2": (
        "Oxford's text format",
        "Convert it with `plink2 --gen FILE ref-unknown --sample SAMPLES --make-pgen`",
    ),
    "gds": (
        "a GDS file",
        "Convert it in R, with SeqArray's seqGDS2VCF or SNPRelate's snpgdsGDS2BED",
    ),
    r"(?<!vcf\.)zip|tar|tgz": ("an archive", "Unpack it, and name the genotype file in it"),
}

log = logging.getLogger(__name__)


def open_genotypes(path: FilePath) -> GenotypeSource:
    """The file's reader, chosen by the end of its name. Only its header and people are read."""
    _refuse_other_formats(path)
    others = companions(str(path))
    for file in [path, *others]:
        require_file(file)
    readers = {".bed": PlinkSource, ".pgen": PlinkSource, ".bgen": BgenSource}
    source: GenotypeSource = readers.get(Path(path).suffix, VcfSource)(path, *others)
    require_unique(source.people, "IDs of people", path)
    return source


def read_people(path: FilePath) -> list[str]:
    return open_genotypes(path).people


def shared_people(paths: Sequence[FilePath]) -> list[str]:
    """The people who are in every genotype file, sorted. Companion files are passed over."""
    files = [path for path in paths if not genotypes_of(str(path))]
    people = set(read_people(files[0]))
    for path in files[1:]:
        others = read_people(path)
        if people.isdisjoint(others):
            raise InputError(
                f"{path} has {examples(others)}, but the files before it have "
                f"{examples(sorted(people))}. Every chromosome must have the same people."
            )
        if differing := sorted(people.symmetric_difference(others)):
            log.warning("%s: left out, as not in every file: %s", path, examples(differing))
        people.intersection_update(others)
    return sorted(people)


def _refuse_other_formats(path: FilePath) -> None:
    if suffix := genotypes_of(str(path)):
        raise InputError(f"{path} holds no genotypes. Name the {suffix} file instead.")
    for endings, (kind, fix) in UNREAD.items():
        if re.search(rf"\.({endings})(\.gz|\.zst)?$", str(path), flags=re.I):
            raise InputError(f"{path} is {kind}, from which genotypes are not read. {fix}.")
