"""tensorQTL's permutation pass, through its own command. `.ci/install-peers --slow` installs it."""

import subprocess

import pandas as pd

from tests.support.needs import peer, program
from tests.support.peer_runs import Pass, at_once, in_processes

COLUMNS = {"num_var": "n_variants", "pval_beta": "p_gene"}


def write_inputs(folder, cohort):
    """A cohort's files for QTLtools, as tensorQTL reads them. Returns the phenotypes."""
    command = [program("plink2"), "--vcf", cohort["genotypes"], "--output-chr", "chrM"]
    command += ["--make-pgen", "pvar-cols=", "--out", folder / "genotypes"]
    subprocess.run(command, check=True, capture_output=True)
    bed = pd.read_csv(cohort["expression"], sep="\t")
    bed = bed.drop(columns=bed.columns[4:6])
    covariates = pd.read_csv(cohort["covariates"], sep=r"\s+", index_col=0)
    covariates[bed.columns[4:]].to_csv(folder / "covariates.tsv", sep="\t")
    return bed


def run_tensorqtl(folder, cohort, processes):
    """1,000 permutations on the CPU. The conversion of the inputs is not timed."""
    folder.mkdir()
    bed, commands = write_inputs(folder, cohort), []
    for part in range(processes):
        bed.iloc[part::processes].to_csv(folder / f"{part}.bed", sep="\t", index=False)
        command = [peer("tensorqtl/bin/python"), "-m", "tensorqtl", "genotypes", f"{part}.bed"]
        command += [part, "--mode", "cis", "--covariates", "covariates.tsv", "--seed", 1]
        commands.append([*command, "--permutations", 1000, "--window", cohort["cis_window"]])
    seconds = at_once(folder, commands)
    parts = [pd.read_csv(path, sep="\t", index_col=0) for path in folder.glob("*.cis_qtl.txt.gz")]
    name = f"tensorQTL's 1,000 permutations {in_processes(processes)}"
    return Pass(name, seconds, pd.concat(parts).rename(columns=COLUMNS))
