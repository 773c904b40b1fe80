"""Snakemake, pointed at the bundled workflow."""

import os
import sys
import tempfile
from argparse import Namespace
from contextlib import nullcontext
from pathlib import Path

from surgepic.cli.stages import stages_of_rules
from surgepic.locations import WORKFLOW
from surgepic.runtime import FAILURE_MARK

INTERRUPTED = 130  # as shells report Ctrl-C
SHOWN_IN_FULL = ("dryrun", "verbose", "debug", "debug_dag", "logger", "show_failed_logs")
RULE_LISTS = ("forcerun", "until", "omit_from", "prioritize", "allowed_rules")
RULE_SETTINGS = ("set_resources", "set_threads")


def snakemake_arguments(arguments: list[str]) -> list[str]:
    """The user's arguments, where `config/...` is the bundled file unless they have one."""

    def bundled(argument: str) -> str:
        ours = WORKFLOW / argument
        if argument.startswith("config/") and not Path(argument).exists() and ours.exists():
            return str(ours)
        return argument

    # That scheduler starts large chromosomes first, so no core waits for one at the end.
    defaults = ["--scheduler", "greedy", "--snakefile", str(WORKFLOW / "Snakefile")]
    return [*defaults, *map(bundled, arguments)]


def run(arguments: list[str], *, full_output: bool) -> int:
    """Returns the exit status."""
    with tempfile.TemporaryDirectory() as scratch:
        # Snakemake, numba and matplotlib all keep caches there, and a container may have no home.
        if not _is_writable(Path(os.environ.get("XDG_CACHE_HOME") or "~/.cache")):
            os.environ["XDG_CACHE_HOME"] = scratch
        try:
            return _run(snakemake_arguments(arguments), full_output)
        except KeyboardInterrupt:
            return INTERRUPTED


def _run(arguments: list[str], full_output: bool) -> int:
    from snakemake.cli import args_to_api, parse_args
    from snakemake.exceptions import print_exception

    from surgepic.cli.forking import forked_jobs
    from surgepic.cli.watch import Watch

    try:
        parser, options = parse_args(arguments)
        for file in options.configfile or ():
            if not Path(file).is_file():  # Snakemake would show a traceback
                sys.exit(f"{FAILURE_MARK}there is no config {file}. `surgepic init` writes one.")
        for target in options.targets or ():
            if target.endswith((".yaml", ".yml")):
                sys.exit(f"{FAILURE_MARK}give the config as `--configfile {target}`.")
        # An interrupted job may have written some of its files.
        options.rerun_incomplete = not options.ignore_incomplete
        _extend_to_jobs_together(options)
        with nullcontext() if options.dryrun else forked_jobs():
            if full_output or _asks_for_snakemakes_output(options):
                return 0 if args_to_api(options, parser) else 1
            with Watch() as watch:
                watch.succeeded = args_to_api(options, parser)
    except Exception as error:
        print_exception(error)
        return 1
    return 0 if watch.succeeded else INTERRUPTED if watch.interrupted else 1


def _extend_to_jobs_together(options: Namespace) -> None:
    """An option that names a rule also means its twin for all chromosomes together."""
    for twin in (rule for rule in stages_of_rules() if rule.endswith("_together")):
        rule = twin.removesuffix("_together")
        for name in RULE_LISTS:
            if rule in (named := getattr(options, name) or ()):
                setattr(options, name, {*named, twin})
        for settings in (getattr(options, name) for name in RULE_SETTINGS):
            if rule in settings:
                settings.setdefault(twin, settings[rule])


def _asks_for_snakemakes_output(options: Namespace) -> bool:
    """Options that run no workflow, such as --dag, need no mention: nothing is hidden then."""
    return options.quiet is not None or any(getattr(options, name) for name in SHOWN_IN_FULL)


def _is_writable(folder: Path) -> bool:
    try:
        folder.expanduser().mkdir(parents=True, exist_ok=True)
    except (OSError, RuntimeError):
        return False
    return os.access(folder.expanduser(), os.W_OK)
