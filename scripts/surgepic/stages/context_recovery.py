"""The recovery of simulated contexts, for one block of the grid."""

from surgepic.errors import Files, Settings
from surgepic.io.results import write_parquet
from surgepic.simulate.context_grid import recover, recovery_grid


def simulate_context_recovery(outputs: Files, settings: Settings, *, block: int, seed: int) -> None:
    own = recovery_grid(**settings["grid"]).iloc[block :: settings["blocks"]]
    write_parquet(recover(own, seed=seed, tests=settings["tests"]), outputs["fits"])
