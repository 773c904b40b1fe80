import pytest

from surgepic.errors import InputError
from surgepic.plan.files import genotype_files, input_files, missing_files
from surgepic.plan.settings import resolve

COHORT = {"expression": "e.tsv", "genotypes": "g.vcf.gz"}
PANEL = {"genotypes": "p.{chrom}.bed", "genes": "genes.tsv", "chromosomes": [22]}


def refusal(config):
    with pytest.raises(InputError) as caught:
        resolve(config)
    return str(caught.value)


def test_the_demo_appears_only_when_no_data_set_is_declared():
    assert list(resolve({"seed": 7})["cohorts"]) == ["demo"]
    assert resolve({"seed": 7})["seed"] == 7
    own = resolve({"cohorts": {"mine": COHORT}})
    assert list(own["cohorts"]) == ["mine"]
    assert not (own["traits"] or own["panels"] or own["atlases"] or own["gene_sets"])


def test_a_misspelt_section_is_an_error_and_does_not_run_the_demo():
    assert "Did you mean 'cohorts'" in refusal({"cohort": {"mine": COHORT}})
    assert "No data set is declared" in refusal({"cohorts": None})


def test_all_misspelt_keys_are_reported_with_the_nearest_key():
    message = refusal({"cohorts": {"a": COHORT | {"cis_windw": 5, "seeds": 0}}, "metod": "x"})
    assert "Did you mean 'cis_window'" in message
    assert "Did you mean 'method'" in message
    assert "cohorts.a.seeds" in message


def test_a_data_set_overrides_the_method_and_a_setting_overrides_its_switch():
    cohorts = resolve(
        {
            "cohorts": {
                "a": COHORT,
                "b": COHORT | {"method": "published"},
                "c": COHORT | {"method": "published", "min_cells_per_donor": 7},
            }
        }
    )["cohorts"]
    assert [cohort["held_out"] for cohort in cohorts.values()] == [True, False, False]
    assert [cohort["min_cells_per_donor"] for cohort in cohorts.values()] == [100, 2500, 7]


def test_values_as_people_type_them_equal_clean_ones():
    typed = {"chromosomes": ["chr10", 2], "cis_window": "2e5", "covariate_columns": "age"}
    typed |= {"keep": {"visit": 1}, "batch": None}
    clean = {"chromosomes": ["2", "10"], "covariate_columns": ["age"], "keep": {"visit": ["1"]}}
    assert resolve({"cohorts": {"a": COHORT | typed}}) == resolve(
        {"cohorts": {"a": COHORT | clean}}
    )


@pytest.mark.parametrize("name", ["../up", "a b", "a;rm", "{chrom}", "-x", "a\n", "x" * 65])
def test_a_data_set_name_cannot_be_a_path_or_a_shell_word(name):
    assert "cannot name a data set" in refusal({"cohorts": {name: COHORT}})


@pytest.mark.parametrize(
    ("config", "cause"),
    [
        ({"cohorts": {"a": COHORT | {"traits": ["ldl"]}}}, "'ldl' is not declared"),
        ({"cohorts": {"a": COHORT | {"expression": "c.h5ad"}}}, "need the key `donor`"),
        ({"cohorts": {"a": COHORT | {"keep": {"treated": [True]}}}}, "Put it in quotes"),
        ({"cohorts": {"a": COHORT | {"min_maf": "nan"}}}, "min_maf"),
        ({"traits": {"t": {"sumstats": "s", "gene_scores": "g"}}}, "exactly one"),
        ({"traits": {"t": {"sumstats": "s"}}}, "need `panel`"),
        ({"atlases": {"a": {"expression": "c.tsv", "cell_scores": True}}}, "needs counts"),
        ({"cohorts": {"a": COHORT}, "checksums": {"https://x.test/f": "md5:0"}}, "no input comes"),
        ({"cohorts": {"a": COHORT}, "chains": {"hg19ToHg38": "c"}}, "'hg19ToHg38' is not"),
    ],
)
def test_contradictions_are_named(config, cause):
    assert cause in refusal(config)


def test_files_follow_from_names_and_all_missing_ones_are_listed(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    settings = resolve({"panels": {"p": PANEL}})
    assert genotype_files(settings["panels"]["p"], "22") == ["p.22.bed", "p.22.bim", "p.22.fam"]
    for path in input_files(settings)[2:]:
        (tmp_path / path).touch()
    missing = missing_files(settings)
    assert [line.split()[:2] for line in missing] == [
        ["panels.p.genes:", "genes.tsv"],
        ["panels.p.genotypes:", "p.22.bed"],
    ]


def test_a_missing_chain_is_listed():
    settings = resolve({"panels": {"p": PANEL}, "chains": {"GRCh38_to_GRCh37": "c.chain"}})
    assert missing_files(settings)[0].startswith("chains.GRCh38_to_GRCh37: c.chain does not exist")
