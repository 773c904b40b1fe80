import sys
import time
from collections import defaultdict

# The package beside the Snakefile, installed or not.
sys.path.insert(0, str(workflow.current_basedir.join("../scripts")))

from surgepic.errors import InputError
from surgepic.plan.chromosomes import are_together
from surgepic.plan.code import code_hash
from surgepic.plan.datasets import DataSets, context_kinds, scans_of
from surgepic.plan.files import genotype_files, input_files, missing_files
from surgepic.plan.settings import resolve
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
NAMES = DataSets(SETTINGS)
TOGETHER = {
    section: [name for name, own in SETTINGS[section].items() if are_together(own, given[name])]
    for section in ("cohorts", "panels")
    for given in [CONFIG.get(section) or SETTINGS[section]]
}
TOGETHER["traits"] = [name for name in NAMES.pruned if TRAITS[name]["panel"] in TOGETHER["panels"]]

# Each stage adds its results to a target, and its jobs' parts of the ledgers.
TARGETS = defaultdict(list)
LEDGERS = []
