"""A small study that does not list its chromosomes runs few jobs, with the same results."""

import re

import pandas as pd

from tests.support.compare import read_table, result_tables
from tests.support.study import table_cohort, whole_study
from tests.support.workflow import planned_jobs, run_workflow


def test_one_job_for_all_chromosomes_gives_the_tables_of_a_job_for_each(tmp_path):
    listed, unlisted = tmp_path / "listed", tmp_path / "unlisted"
    jobs = {}
    for folder in (listed, unlisted):
        config = whole_study(folder)
        cohort = table_cohort(folder, cell_type="cell_type", traits=["demo_trait"])
        config["cohorts"]["demo"] = cohort | {"coloc_min_snps": 5}
        config["atlases"]["demo_atlas"]["cell_scores"] = False
        if folder == unlisted:
            del config["cohorts"]["demo"]["chromosomes"]
            del config["panels"]["demo_panel"]["chromosomes"]
        jobs[folder] = planned_jobs(run_workflow(folder, config, cores=1))

    assert sum(jobs[unlisted].values()) < sum(jobs[listed].values())
    assert sum(rule.endswith("_together") for rule in jobs[unlisted]) == 10
    names = result_tables(listed)
    assert set(names) < set(result_tables(unlisted))
    for name in result_tables(unlisted):
        table = read_table(unlisted / "results" / name)
        if name in names:
            expected = read_table(listed / "results" / name)
            pd.testing.assert_frame_equal(table, expected, rtol=1e-4, atol=1e-7, obj=str(name))
        else:
            assert table.empty, name

    options = ["--forcerun", "eqtl_scan", "--until", "eqtl_scan", "--dry-run"]
    printed = run_workflow(unlisted, config, *options, "--set-resources", "eqtl_scan:mem_mb=64000")
    assert planned_jobs(printed) == {"eqtl_scan_together": 1}
    assert re.search(r"rule eqtl_scan_together:\n(    .*\n)+    resources: .*mem_mb=64000", printed)
