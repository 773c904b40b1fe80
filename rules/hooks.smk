from snakemake.io import strip_wildcard_constraints

from surgepic.plan.outdated import data_sets, move_aside, results_of
from surgepic.plan.replan import current_files, run_check
from surgepic.runtime import failure_causes, print_findings


def check_first():
    """A file as the target does not depend on the check, which must run all the same."""
    planned = [str(path) for job in workflow.dag.jobs for path in [*job.input, *job.output]]
    if GATE in planned and CHECK[0] not in planned and not workflow.touch:
        deployment = workflow.deployment_settings
        methods = [method.item_to_choice() for method in deployment.deployment_method]
        options = ["--sdm", *methods] if methods else []
        options += [f"--conda-prefix={deployment.conda_prefix}"] if deployment.conda_prefix else []
        if not run_check(CONFIG, options):
            sys.exit("No job was started, as the check did not pass.")


def tidy_results():
    """In the data sets whose jobs ran, move aside every result that is not current."""
    dag = workflow.dag
    logs = [(job, log) for job in dag.jobs for log in job.log if os.path.exists(log)]
    ran = [job for job, log in logs if os.path.getmtime(log) >= STARTED]
    if rerun := set().union(*(data_sets(job.wildcards_dict) for job in ran)):
        outputs = {strip_wildcard_constraints(str(f)) for r in workflow.rules for f in r.output}
        done = [job for job in dag.jobs if dag.finished(job) or not dag.needrun(job)]
        doubtful = results_of(rerun, outputs) - {str(f) for job in done for f in job.output}
        if doubtful := doubtful - {CHECK[0]}:
            targets = ["all", *(["figures"] if os.path.exists("results/figures") else [])]
            triggers = {t.item_to_choice() for t in workflow.rerun_triggers} - {"software-env"}
            if outdated := doubtful - current_files(CONFIG, targets, triggers or ["mtime"]):
                print(move_aside(outdated), file=sys.stderr)


onstart:
    check_first()


onsuccess:
    tidy_results()
    print_findings(STARTED)


onerror:
    tidy_results()
    print(*failure_causes("results/logs", STARTED), sep="\n", file=sys.stderr)
