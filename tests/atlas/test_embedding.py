import subprocess
import sys

import numpy as np
import pytest
from scipy.spatial.distance import cdist

from surgepic.atlas.embedding import plane_layout


def test_no_job_loads_scanpy_just_by_starting():
    modules = "surgepic.stages.atlases, surgepic.stages.cell_scores, surgepic.check.run"
    code = f"import sys, surgepic.report.write, {modules}; print('scanpy' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "False\n"


def test_the_layout_keeps_clusters_apart():
    rng = np.random.default_rng(2)
    cluster = np.arange(120) % 3
    layout = plane_layout(rng.normal(size=(120, 6)) + 8 * np.eye(6)[cluster])
    assert np.mean(cluster[cdist(layout, layout).argsort()[:, 1]] == cluster) > 0.95


@pytest.mark.parametrize("shape", [(1, 1), (4, 3), (5, 1), (30, 0), (30, 2)])
def test_any_points_get_a_finite_layout_even_identical_ones(shape):
    layout = plane_layout(np.ones(shape))
    assert layout.shape == (shape[0], 2)
    assert np.isfinite(layout).all()
