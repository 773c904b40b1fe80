"""Looking up a job's settings from its wildcards."""

import re
from collections.abc import Callable, Iterable
from typing import Any

from surgepic.plan.settings import Settings

Lookup = Callable[[Any], Any]


class Section:
    """One section of the config, for use in rules: `cohort.setting("cis_window")`."""

    def __init__(self, datasets: dict[str, Settings], wildcard: str) -> None:
        self._datasets = datasets
        self._wildcard = wildcard

    def of(self, wildcards: Any) -> Settings:
        """All settings of the job's data set."""
        return self._datasets[wildcards[self._wildcard]]

    def setting(self, key: str) -> Lookup:
        """A param: one setting."""
        return lambda wildcards: self.of(wildcards)[key]

    def settings(self, *keys: str) -> Lookup:
        """A param: a dict of the named settings, and no others, so that little reruns."""
        return lambda wildcards: {key: self.of(wildcards)[key] for key in keys}

    def file(self, key: str) -> Lookup:
        """An input: the file that a key names, or an empty list."""
        return lambda wildcards: self.of(wildcards)[key] or []

    def files(self, *keys: str) -> list[Lookup]:
        return [self.file(key) for key in keys]

    def by_chromosome(self, pattern: str) -> Lookup:
        """An input: the pattern for each chromosome, other wildcards being the job's."""
        return lambda wildcards: [
            pattern.format(**{**dict(wildcards.items()), "chrom": chrom})
            for chrom in self.of(wildcards)["chromosomes"]
        ]


def one_of(names: Iterable[str]) -> str:
    """A wildcard constraint that matches just these names."""
    return "|".join(map(re.escape, names)) or "(?!)"
