import numpy as np

from tests.calibration import real_traits


def test_blood_traits_name_no_cell_type_once_rotated():
    """With the average as the only covariate of expression, these gave 0.5 to 0.7 in PBMCs."""
    rng = np.random.default_rng(1)
    rows = real_traits.null_rows("pbmc_68k", ["lymphocytes", "red_cell_volume"], 200, rng)
    assert [row.met for row in rows] == [True, True]


def test_lymphocyte_count_ranks_a_lymphoid_type_first():
    assert (
        real_traits.p_values("lymphocytes", "pbmc_68k")
        .index[0]
        .startswith(("CD4+", "CD8+", "CD19+", "CD56+"))
    )


def test_real_traits_have_their_expected_tissues():
    assert [row for row in real_traits.expected_rows() if not row.met] == []
