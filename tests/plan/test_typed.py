import json

import pytest
import yaml

from surgepic.errors import InputError
from surgepic.plan.settings import resolve
from surgepic.plan.typed import as_typed
from tests.support.needs import shared

COHORT = "expression: e.tsv, genotypes: g.vcf"


def settings_of(folder, text, **overrides):
    (folder / "config.yaml").write_text(text)
    return resolve(as_typed(yaml.safe_load(text) | overrides, [folder / "config.yaml"]))


@pytest.mark.parametrize("label", ["010", "1.10", "1_2", "1:30", "0x1F", "2020-01-05", "no", "1e3"])
def test_labels_and_names_stay_as_typed(tmp_path, label):
    cohort = (
        f"{{{COHORT}, keep: {{{label}: [{label}, x]}}, batch: {label}, known_contexts: {label}}}"
    )
    cohort = settings_of(tmp_path, f"cohorts: {{007: {cohort}}}")["cohorts"]["007"]
    assert cohort["keep"] == {label: [label, "x"]}
    assert (cohort["batch"], cohort["known_contexts"]) == (label, [label])


def test_numbers_are_decimal_and_switches_stay_switches(tmp_path):
    cohort = f"{{{COHORT}, cis_window: 050000, normalise: no, outlier_z: .inf, seeds: 1_0}}"
    cohort = settings_of(tmp_path, f"cohorts: {{a: {cohort}}}")["cohorts"]["a"]
    chosen = [cohort[key] for key in ("cis_window", "normalise", "outlier_z", "seeds")]
    assert chosen == [50000, False, float("inf"), 10]


def test_the_command_line_and_merged_keys_still_override(tmp_path):
    text = f"seed: 010\ncohorts:\n  a: &a {{{COHORT}, batch: 010}}\n  b: {{<<: *a, batch: 1.10}}"
    settings = settings_of(tmp_path, f"{text}\n  c: {{<<: *a}}", seed=3)
    assert settings["seed"] == 3
    assert [cohort["batch"] for cohort in settings["cohorts"].values()] == ["010", "1.10", "010"]


def test_a_config_under_another_workflows_key_or_in_tabbed_json(tmp_path):
    path = tmp_path / "config.yaml"
    path.write_text("other: 1\nsurgepic:\n  atlases: {010: {expression: a.tsv}}")
    assert list(as_typed(yaml.safe_load(path.read_text())["surgepic"], [path])["atlases"]) == [
        "010"
    ]
    config = {"seed": 2, "atlases": {"a": {"expression": "a.tsv", "pseudocount": 1e-05}}}
    path.write_text(json.dumps(config, indent="\t"))
    assert as_typed(config, [path]) == config


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("cohorts:\n  a: {}\nseed: 1\ncohorts:\n  b: {}", "lines 1 and 4: the key 'cohorts'"),
        ("traits:\n  t:\n    n: 1\n    n: 2", "lines 3 and 4: the key 'n'"),
        ("traits:\n  7: {}\n  007: {}", "the key '007' .* put both in quotes"),
    ],
)
def test_a_key_given_twice_is_refused(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        settings_of(tmp_path, text)


def test_the_reported_configs(tmp_path):
    with pytest.raises(InputError, match="the key 'cohorts' is given twice"):
        settings_of(tmp_path, shared("cases/small/duplicate_keys.yaml").read_text())
    settings = settings_of(tmp_path, shared("cases/small/labels_like_numbers.yaml").read_text())
    assert settings["cohorts"]["a"]["keep"] == {"tissue": ["010", "007", "1.10", "1_2", "1:30"]}
