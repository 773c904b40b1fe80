"""Whether a data set's chromosomes get a job each, or one job together.

Planning opens no file, so it cannot know which chromosomes a study has. If the config does not
say, and the study is small, most of 22 jobs would be empty or nearly so.
"""

from collections.abc import Iterator
from typing import Any

from surgepic.errors import Files, Settings
from surgepic.plan.files import is_made
from surgepic.plan.resources import amount

UNLISTED = [str(number) for number in range(1, 23)]  # the default of `chromosomes`
MOST_MB = {"genotypes": 50, "expression": 200}
# The inputs of which a job takes one for each of its chromosomes, as it does of all outputs.
SPLIT = ("variants", "dosages", "signals", "assignment")


def are_together(dataset: Settings, given: Settings) -> bool:
    """`given` is the data set's part of the config, without defaults."""
    files = [dataset["genotypes"], *dataset.get("expression", [])]
    if given.get("chromosomes") or "{chrom}" in files[0] or any(map(is_made, files)):
        return False
    return all(amount(0, 1, dataset.get(key), 1) <= most for key, most in MOST_MB.items())


def each_chromosome(
    files: Files, outputs: Files, chrom: str | None
) -> Iterator[tuple[str, dict[str, Any], dict[str, Any]]]:
    """A job's chromosomes, with their inputs and outputs. `chrom` is None for a job of all."""
    if chrom:
        yield chrom, dict(files), dict(outputs)
        return
    for place, name in enumerate(UNLISTED):
        own = {key: files[key][place] for key in SPLIT if key in files}
        yield name, {**files, **own}, {key: paths[place] for key, paths in outputs.items()}
