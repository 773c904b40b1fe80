import numpy as np
import pytest
from numpy.testing import assert_allclose

from surgepic.epic.poet import poet
from surgepic.epic.sliding import sliding_tests_of_each
from tests.support.epic_simulated import simulate_block


def window_by_window(dosages, members, size):
    """Each gene's precision matrix and weights, and the pairs, with nothing shared."""
    filled = [gene for gene, own in enumerate(members) if len(own)]
    tests, pairs = {}, []
    for place, gene in enumerate(filled):
        window = filled[max(min(place, len(filled) - size), 0) :][:size]
        variants = np.unique(np.concatenate([members[other] for other in window]))
        shrunken = poet(dosages[variants])[0]
        own = np.isin(variants, members[gene])
        precision = np.linalg.inv(shrunken[own][:, own])
        weights = np.linalg.eigvals(precision @ np.atleast_2d(np.corrcoef(dosages[members[gene]])))
        tests[gene] = precision, np.sort(weights.real)
        for later in window[window.index(gene) + 1 :]:
            other = np.isin(variants, members[later])
            cross = shrunken[own][:, other]
            squares = precision @ cross @ np.linalg.solve(shrunken[other][:, other], cross.T)
            pairs.append((gene, later, np.trace(squares) / np.sqrt(own.sum() * other.sum())))
    return tests, pairs


@pytest.mark.parametrize("size", [2, 4, 50])
def test_windows_that_share_their_work_give_what_each_would_alone(size):
    rng = np.random.default_rng(1)
    dosages = np.vstack([simulate_block(rng, 150)[::4] for _ in range(8)]) + rng.random((200, 150))
    first = [np.arange(start, start + rng.choice([0, 1, 5, 14])) for start in range(0, 180, 6)]
    # Some windows are the same in both, and some genes have variants in only one.
    second = [np.append(own, 199) if gene % 7 == 0 else own for gene, own in enumerate(first)]
    second[np.argmin([len(own) for own in first])] = np.array([198])
    found = sliding_tests_of_each(dosages.__getitem__, [first, second], window_genes=size)
    for members, (tests, pairs) in zip([first, second], found, strict=True):
        expected, expected_pairs = window_by_window(dosages, members, size)
        assert list(tests) == list(expected)
        assert_allclose(pairs, expected_pairs, atol=1e-9)
        for gene, (precision, weights) in expected.items():
            assert_allclose(tests[gene].whitening.T @ tests[gene].whitening, precision, atol=1e-8)
            assert_allclose(tests[gene].weights, weights, atol=1e-8)


@pytest.mark.parametrize(("noise", "df"), [(0, 1), (1e-3, 1), (1e-2, 2)])
def test_a_direction_with_next_to_no_variance_is_left_out_of_q(noise, df):
    rng = np.random.default_rng(2)
    dosages = rng.normal(size=300) + noise * rng.normal(size=(2, 300))
    [(tests, _)] = sliding_tests_of_each(dosages.__getitem__, [[np.arange(2)]], window_genes=10)
    assert tests[0].df == df
