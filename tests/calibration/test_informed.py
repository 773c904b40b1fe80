"""One smaller study of each kind. The full suite has five seeds, and the goals' own bounds."""

from dataclasses import replace

from tests.calibration import informed


def test_expression_finds_states_that_eqtls_alone_do_not():
    with informed.study_of(replace(informed.BASE, variants=2), seed=1) as study:
        assert study.learn().min() >= 0.85
        assert study.learn(informed_contexts=False, max_contexts=6).min() < 0.3


def test_five_strong_genes_are_called_only_with_null_draws():
    with informed.study_of(replace(informed.FEW, each=8, variants=2), seed=1) as study:
        study.cohort.settings |= {"known_contexts": ["state_0"]}
        assert study.discoveries("known", learned=False)[0] == 5
        study.cohort.settings |= {"null_draws": 0}
        assert study.discoveries("known", learned=False)[0] == 0
