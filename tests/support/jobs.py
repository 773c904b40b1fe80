"""The time and memory of a finished run's jobs, from their logs."""

import re

import numpy as np
import pandas as pd

from tests.support.timing import Figure

JOB = re.compile(r"^(?:local)?rule (\w+):\n(?:    .*\n)+", re.MULTILINE)


def job_table(folder, printed):
    """A row for each script that Snakemake `printed`. Times leave out Python's start-up."""
    jobs = []
    for job in JOB.finditer(printed):
        log = re.search(r"log: (\S+)", job[0])
        if log and job[1] != "gate":  # targets and the gate run no script
            end = re.search(r"in (\S+) s, peak memory (\d+)", (folder / log[1]).read_text())
            requested = int(re.search(r"mem_mb=(\d+)", job[0])[1])
            jobs.append((job[1], float(end[1]), int(end[2]), requested))
    return pd.DataFrame(jobs, columns=["rule", "seconds", "peak", "requested"])


def nearest_request(what, jobs):
    """A row for the job that uses the largest share of its memory request."""
    job = jobs.iloc[(jobs["peak"] / jobs["requested"]).argmax()]
    measured = f"{job['peak']:,} of {job['requested']:,} MB, in `{job['rule']}`"
    return Figure(what, measured, "within it", job["peak"] <= job["requested"])


def rule_figures(jobs):
    """A missed goal for each rule whose memory requests do not suit its jobs' peaks."""
    fits = jobs["requested"].between(jobs["peak"], np.maximum(3 * jobs["peak"], 2000))
    return [
        Figure(
            f"`{rule}`, {len(rows)} job{'s' * (len(rows) > 1)}",
            f"{rows['seconds'].sum():.0f} s; peak {rows['peak'].max():,} MB of "
            f"{rows['requested'].max():,} MB requested",
            "peak to 3x peak or 2 GB",
            met=False,
        )
        for rule, rows in jobs.groupby("rule", sort=False)
        if not fits[rows.index].all()
    ]
