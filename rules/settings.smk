import sys
import time
from collections import defaultdict

# The package beside the Snakefile, installed or not.
sys.path.insert(0, str(workflow.current_basedir.join("../scripts")))

from surgepic.errors import InputError
from surgepic.plan.code import code_hash
from surgepic.plan.files import genotype_files, input_files, missing_files
from surgepic.plan.lookup import Section, one_of
from surgepic.plan.resources import request
from surgepic.plan.settings import resolve
from surgepic.plan.stamps import stamps
from surgepic.plan.typed import as_typed

try:
    CONFIG = as_typed(config, workflow.configfiles)
    SETTINGS = resolve(CONFIG)
    if missing := missing_files(SETTINGS):
        raise InputError("Files are missing:\n- " + "\n- ".join(missing))
except InputError as error:
    sys.exit(f"surgepic stopped: {error}")

STARTED = time.time()
SEED = SETTINGS["seed"]
COHORTS = SETTINGS["cohorts"]
PANELS = SETTINGS["panels"]
TRAITS = SETTINGS["traits"]
ATLASES = SETTINGS["atlases"]
TABLE_COHORTS = [name for name, settings in COHORTS.items() if not settings["from_counts"]]

cohort = Section(COHORTS, "cohort")
panel = Section(PANELS, "panel")
trait = Section(TRAITS, "trait")
atlas = Section(ATLASES, "atlas")

# Each stage adds its results to a target, and its jobs' parts of the ledgers.
TARGETS = defaultdict(list)
LEDGERS = []


wildcard_constraints:
    cohort=one_of(COHORTS),
    panel=one_of(PANELS),
    trait=one_of(TRAITS),
    atlas=one_of(ATLASES),
    chrom=r"[A-Za-z0-9_.]+",
    run=r"real|permutation_\d+",
