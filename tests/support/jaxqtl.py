"""jaxQTL's gene-level passes, through its own command. `.ci/install-peers --slow` installs it."""

import pandas as pd

from tests.support.needs import peer
from tests.support.peer_runs import Pass, at_once, in_processes

# Its README recommends the first. The second is what its command does by default.
GENE_TESTS = {"SPA and ACAT": ["--spa", "--acat"], "1,000 permutations": ["--nperm", 1000]}
COLUMNS = {"num_var": "n_variants", "snp": "variant_id", "pvalue_adj": "p_gene"}


def run_jaxqtl(folder, cohort, genes, gene_test, processes):
    """Negative binomial score tests on the files, window and MAF filter of a cohort's config."""
    folder.mkdir()
    command = [peer("jaxqtl/bin/jaxqtl"), "cis", "--bfile", cohort["genotypes"].with_suffix("")]
    command += ["--pheno", cohort["expression"], "--covar", cohort["covariates"]]
    command += ["--model", "nb", "--test", "score", "--set-offset-from-libsize"]
    command += ["--normalize-covar", "--maf", cohort["min_maf"]]
    command += ["--window", cohort["cis_window"], "--tss-centered", *GENE_TESTS[gene_test]]
    commands = []
    for part in range(processes):
        (folder / f"genes_{part}").write_text("\n".join(genes[part::processes]) + "\n")
        commands.append([*command, "--gene-list", f"genes_{part}", "--out", f"part_{part}"])
    seconds = at_once(folder, commands)
    table = pd.concat(map(pd.read_parquet, sorted(folder.glob("part_*.parquet.gz"))))
    name = f"jaxQTL with {gene_test} {in_processes(processes)}"
    return Pass(name, seconds, table.set_index("phenotype_id").rename(columns=COLUMNS))
