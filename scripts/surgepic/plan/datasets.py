"""Which data sets, and which pairs of them, each stage applies to."""

from surgepic.errors import Settings
from surgepic.file_names import regression_chromosomes


class DataSets:
    """Names, in the config's order. A link is a cohort and one of its traits."""

    def __init__(self, settings: Settings) -> None:
        cohorts, traits, atlases = (settings[key] for key in ("cohorts", "traits", "atlases"))
        self.cell_cohorts = _with(cohorts, "from_counts")
        self.table_cohorts = [name for name in cohorts if name not in self.cell_cohorts]
        self.typed_cohorts, self.exported = (
            _with(cohorts, "cell_type_eqtls"),
            _with(cohorts, "export"),
        )
        self.cell_atlases = _with(atlases, "from_counts")
        self.autosomes = {name: regression_chromosomes(p) for name, p in settings["panels"].items()}

        self.with_sumstats, self.scored = _with(traits, "sumstats"), _with(traits, "gene_scores")
        self.pruned = [name for name in self.with_sumstats if traits[name]["panel"]]
        self.gene_tested = self.pruned + self.scored
        self.enriched_pairs = [(trait, atlas) for trait in self.gene_tested for atlas in atlases]
        self.seg_pairs, self.rolypoly_pairs = (
            [(trait, atlas) for trait in self.pruned for atlas in _with(atlases, key)]
            for key in ("ldsc_seg", "rolypoly")
        )

        self.links = [(name, trait) for name in cohorts for trait in cohorts[name]["traits"]]
        self.coloc_links, self.bridge_links, self.heritability_links = (
            [link for link in self.links if link[1] in wanted]
            for wanted in (self.with_sumstats, self.gene_tested, self.pruned)
        )
        self.scored_pairs = [(t, a) for t, a in self.enriched_pairs if atlases[a]["cell_scores"]]
        self.scored_links = [(c, t) for c, t in self.bridge_links if cohorts[c]["cell_scores"]]
        self.coloc_traits = {
            name: [t for c, t in self.coloc_links if c == name] for name in cohorts
        }


def context_kinds(cohort: Settings) -> list[str]:
    """The kinds of context that a cohort's interaction scans test."""
    optional = {"pc": cohort["pc_baseline"], "known": cohort["known_contexts"]}
    return ["surge", *(kind for kind, wanted in optional.items() if wanted)]


def scans_of(cohort: Settings) -> list[str]:
    """All of a cohort's scans: for standard eQTLs, then for interactions."""
    return ["standard", *["cell_types"] * cohort["cell_type_eqtls"], *context_kinds(cohort)]


def _with(datasets: Settings, key: str) -> list[str]:
    return [name for name, dataset in datasets.items() if dataset[key]]
