"""What a filter removes from a GWAS, added up over its parts."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from surgepic.errors import MOST_EXAMPLES
from surgepic.genome.variants import labels
from surgepic.ledger import Ledger


@dataclass
class Tally:
    step: str
    reason: str
    removed: int = 0
    examples: list[str] = field(default_factory=list)

    def add(self, variants: pd.DataFrame, rows: np.ndarray) -> None:
        self.removed += len(rows)
        if len(rows) and len(self.examples) < MOST_EXAMPLES:
            self.examples += labels(variants, rows)

    def record(self, ledger: Ledger, before: int) -> int:
        """Returns how many are left."""
        ledger.record("variants", self.step, before, self.removed, self.reason, self.examples)
        return before - self.removed
