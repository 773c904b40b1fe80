"""Print the tables of docs/calibration.md. Fails if the default method misses a goal."""

import logging
import sys

from tests.support.tables import print_suite


def cells(rate):
    return [rate.scenario, rate.measure, rate.calibrated, rate.published or ""]


if __name__ == "__main__":
    logging.disable(logging.WARNING)
    header = ["Scenario", "Measure", "`calibrated`", "`published`"]
    sys.exit(print_suite("tests.calibration", header, cells) > 0)
