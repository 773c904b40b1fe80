"""Whose genotypes a sample's expression fits, through strong eQTLs.

Take eQTLs with the effects b and the centred dosages x, and let r be a sample's expression less its
PCs, with the precision w. Against donor d the sample scores sum b w r x[d]. Over its SD among
strangers, that is a z which is N(0, 1) for a stranger, and has the mean m = sum b² w var(x) / SD
for the sample's own donor. Effects differ between cell types, so m is in doubt by a share t, and

    the evidence for d = N(z; m, 1 + t² m²) / N(z; 0, 1).

The label is wrong with a prior that is estimated. The sample is then as likely to be from someone
without genotypes, whose evidence is 1, as from one of the other donors. A donor's samples take no
part in choosing or estimating the eQTLs that judge them.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse, special

from surgepic.blocks import Matrix, spans
from surgepic.cohort.by_type import members
from surgepic.cohort.pcs import unlinked
from surgepic.count_model.exposure import Exposure
from surgepic.count_model.fit import sample_fits
from surgepic.matrices import centred
from surgepic.pvalues import benjamini_hochberg

MATCHES, MISMATCH, UNDECIDED = "matches", "mismatch", "undecided"
FOLDS, NEAREST_VARIANTS = 10, 400
EQTL_FDR, FEWEST_EQTLS, MOST_EQTLS = 0.1, 20, 1000
FEWEST_DONORS = 20
LARGEST_Z = 3.5  # of one gene's expression
LEAST_DOUBT = 0.2
PRIOR_MISMATCHES = 0.1  # expected in a study before it is seen
LEAST_EVIDENCE = np.log(20)  # for `matches`
MAD_TO_SD = 1.4826

Gene = tuple[int, int, np.ndarray, np.ndarray]  # row, chromosome, variants' rows and their dosages
Weighted = tuple[np.ndarray, np.ndarray]  # r and w, genes x samples


class Residuals:
    """Expression less its PCs, of samples and of donors, in which noisy samples count less."""

    def __init__(self, expression: Matrix, basis: np.ndarray, donors: np.ndarray) -> None:
        self._expression, self._basis = expression, basis.astype(np.float32)
        blocks = spans(expression, large=True)
        weights = 1 / (sum(np.square(self.of_samples(rows)).sum(axis=0) for rows in blocks) + 1e-9)
        means = members(donors, weights).T
        self.of_donors = np.vstack([self.of_samples(rows) @ means for rows in blocks])

    def of_samples(self, rows: np.ndarray | slice) -> np.ndarray:
        values = np.asarray(self._expression[rows], np.float32)
        return values - values @ self._basis @ self._basis.T


def evenly_weighted(residuals: np.ndarray) -> Weighted:
    precisions = 1 / (residuals.var(axis=1, keepdims=True) + 1e-12)
    return residuals, np.broadcast_to(precisions, residuals.shape)


def weighted_counts(counts: np.ndarray, exposure: Exposure, basis: np.ndarray) -> Weighted:
    """Log fold changes, in which a gene counts only in the samples that show it well."""
    residuals, weights = np.empty((2, *counts.shape), np.float32)
    for genes, working in sample_fits(counts, exposure, basis):
        residuals[genes], weights[genes] = working.response, working.weights
    return residuals, weights


@dataclass(frozen=True)
class Predictors:
    """The eQTLs that judge one fold of donors."""

    judged: np.ndarray  # by donor
    rows: np.ndarray  # of the expression
    dosages: np.ndarray  # eQTLs x donors, centred


def find_eqtls(of_donors: np.ndarray, genes: Iterator[Gene], ranks: np.ndarray) -> pd.DataFrame:
    """`fold row chrom variant_row p`: each gene's lead among the donors outside each fold."""
    training = (ranks[:, None] % FOLDS != np.arange(FOLDS)).astype(float)
    counts, folds, parts = training.sum(axis=0), np.arange(FOLDS), [np.empty((0, 6))]
    for row, chrom, variant_rows, dosages in genes:
        y = of_donors[row].astype(float)
        y = y.clip(-LARGEST_Z * y.std(), LARGEST_Z * y.std())
        y = (y[:, None] - y @ training / counts) * training
        spread = np.square(dosages) @ training - np.square(dosages @ training) / counts
        products, spread = dosages @ y, np.where(spread > 1, spread, np.inf)
        r2 = products**2 / spread / (np.square(y).sum(axis=0) + 1e-30)
        best = r2.round(9).argmax(axis=0)
        labels = np.broadcast_arrays(folds, row, chrom, variant_rows[best], len(dosages))
        parts.append(np.column_stack([*labels, r2[best, folds]]))
    whole = ["fold", "row", "chrom", "variant_row", "variants"]
    leads = pd.DataFrame(np.vstack(parts), columns=[*whole, "r2"])
    leads = leads.astype(dict.fromkeys(whole, int))
    p = special.betainc(counts[leads["fold"]] / 2 - 1, 0.5, 1 - leads["r2"].clip(upper=1))
    leads["p"] = np.minimum(p * leads["variants"], 1)
    strong = leads[leads.groupby("fold")["p"].transform(benjamini_hochberg) <= EQTL_FDR]
    return strong.sort_values("p", kind="stable").groupby("fold").head(MOST_EQTLS)


def predictors(
    eqtls: pd.DataFrame,
    ranks: np.ndarray,
    read: Callable[[int, np.ndarray], tuple[np.ndarray, np.ndarray]],
) -> Iterator[Predictors]:
    """For the folds that have enough. `read` gives positions and dosages of a chromosome's rows."""
    for fold, leads in eqtls.sort_values(["variant_row", "p"]).groupby("fold"):
        kept, dosages = [], []
        for chrom, own in leads.groupby("chrom"):
            positions, values = read(chrom, own["variant_row"].to_numpy())
            apart = unlinked(values.copy(), positions)
            kept.append(own[apart])
            dosages.append(centred(values[apart]))
        if len(chosen := pd.concat(kept)) >= FEWEST_EQTLS and len(ranks) >= FEWEST_DONORS:
            yield Predictors(ranks % FOLDS == fold, chosen["row"].to_numpy(), np.vstack(dosages))


def match(
    weighted: Callable[[np.ndarray], Weighted], donors: np.ndarray, folds: list[Predictors]
) -> pd.DataFrame:
    """`best status z z_other` of each sample. `weighted` gives them for rows of the expression.

    `best` is the likely donor, or -1.
    """
    z, expected = np.zeros((len(donors), donors.max() + 1), np.float32), np.zeros(len(donors))
    if folds:
        rows = np.unique(np.concatenate([fold.rows for fold in folds]))
        residuals, weights = weighted(rows)
        scores = (residuals * np.sqrt(weights)).clip(-LARGEST_Z, LARGEST_Z) * np.sqrt(weights)
        by_donor = sparse.csr_array((np.ones(len(donors)), (np.arange(len(donors)), donors)))
        sums, totals = scores @ by_donor, weights @ by_donor
    for fold in folds:
        genes, own = np.searchsorted(rows, fold.rows), fold.judged[donors]
        training = fold.dosages * ~fold.judged
        effects = np.vecdot(training, sums[genes]) / np.vecdot(training**2, totals[genes])
        signals, block = effects**2 * fold.dosages.var(axis=1), np.ix_(genes, own)
        errors = np.sqrt(signals @ scores[block] ** 2) + 1e-12
        z[own] = (scores[block].T * effects) @ fold.dosages / errors[:, None]
        expected[own] = signals @ weights[block] / errors
    table = pd.DataFrame(
        {"best": -1, "status": UNDECIDED, "z": np.nan, "z_other": np.nan}, range(len(donors))
    )
    if (judged := expected > 0).any():
        table.loc[judged] = _verdicts(z[judged], expected[judged], donors[judged]).to_numpy()
    return table.astype({"best": int, "z": float, "z_other": float})


def _verdicts(z: np.ndarray, expected: np.ndarray, donors: np.ndarray) -> pd.DataFrame:
    labelled = np.arange(len(z)), donors
    # LD at a distance and shared ancestry spread strangers' scores.
    z = z / max(MAD_TO_SD * np.median(np.abs(z)), 1)
    own = z[labelled]
    expected = expected * max(np.median(own / expected), 0)
    spread = MAD_TO_SD * np.median(np.abs(own - expected))
    doubt = max(np.sqrt(max(spread**2 - 1, 0)) / (np.median(expected) + 1e-9), LEAST_DOUBT)
    means = expected[:, None].astype(np.float32)
    variances = 1 + (min(doubt, 1) * means) ** 2
    positive = z.clip(0)  # with a wide t, a score far below 0 would else count in favour
    evidence = (positive**2 - (positive - means) ** 2 / variances - np.log(variances)) / 2
    for_label = evidence[labelled].astype(float)
    evidence[labelled] = z[labelled] = -np.inf
    for_others = special.logsumexp(evidence, axis=1) - np.log(z.shape[1] - 1)
    against = np.logaddexp(for_others, 0) - np.log(2)
    wrong = np.zeros(len(z))
    for _ in range(50):
        prior = min((PRIOR_MISMATCHES + wrong.sum()) / (len(z) + 1), 0.5)
        wrong = special.expit(special.logit(prior) + against - for_label)
    mismatch = wrong > 0.5
    matches = ~mismatch & (for_label - against > LEAST_EVIDENCE)
    named = evidence.max(axis=1) - np.log(2 * (z.shape[1] - 1)) - against > np.log(0.5)
    best = np.select([matches, mismatch & named], [donors, z.argmax(axis=1)], -1)
    # If a sample is another donor's, one of that donor's may well have taken its place.
    for sample in np.flatnonzero(mismatch & named):
        theirs = np.flatnonzero(donors == best[sample])
        odds = evidence[theirs, donors[sample]] - for_label[theirs] - np.log(len(theirs))
        partners = theirs[(odds > 0) & (best[theirs] < 0)]
        mismatch[partners], best[partners] = True, donors[sample]
    status = np.select([matches, mismatch], [MATCHES, MISMATCH], UNDECIDED)
    return pd.DataFrame({"best": best, "status": status, "z": own, "z_other": z.max(axis=1)})


def with_donors_verdicts(samples: pd.DataFrame, of_donors: pd.DataFrame) -> pd.DataFrame:
    """Samples too weak to judge alone follow their donor's mismatch. Both have a row per sample."""
    follows = (samples["status"] == UNDECIDED) & (of_donors["status"] == MISMATCH)
    columns = ["best", "status"]
    return samples.assign(**samples[columns].mask(follows, of_donors[columns], axis=0))
