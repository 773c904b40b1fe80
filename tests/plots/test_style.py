import pandas as pd
import pytest
from matplotlib.figure import Figure

from surgepic.plots.groups import embedding_plot
from surgepic.plots.style import (
    group_colours,
    group_hatches,
    group_markers,
    labels,
    save_figure,
)


def test_45_groups_differ_in_colour_and_those_of_one_hue_in_shape_too():
    assert len(set(group_colours(45))) == 45
    assert len(set(group_markers(45)[::9])) == len(set(group_hatches(45)[::9])) == 5


def test_long_labels_are_shortened_but_stay_distinct():
    shown = labels(["Skin" * 10 + middle + "Leg" * 10 for middle in "AB"], 20)
    assert len(shown[0]) == 20
    assert len(set(shown)) == 2


def test_saving_again_at_another_time_gives_the_same_bytes(tmp_path, monkeypatch):
    cells = pd.DataFrame({"cell_type": ["a", "b"], "x": [0, 1], "y": [1, 0]})
    for name, clock in (("first", "0"), ("second", "86400")):
        monkeypatch.setenv("SOURCE_DATE_EPOCH", clock)
        files = {kind: tmp_path / f"{name}.{kind}" for kind in ("pdf", "png")}
        save_figure(embedding_plot({"atlas": cells}), **files)
    for kind, start in (("pdf", b"%PDF"), ("png", b"\x89PNG")):
        saved = (tmp_path / f"first.{kind}").read_bytes()
        assert saved.startswith(start)
        assert saved == (tmp_path / f"second.{kind}").read_bytes()


def test_a_drawing_that_fails_leaves_no_file(tmp_path):
    figure = Figure()
    figure.text(0, 0, r"$\nosuchcommand$", parse_math=True)
    with pytest.raises(ValueError, match="nosuchcommand"):
        save_figure(figure, pdf=tmp_path / "a.pdf", png=tmp_path / "a.png")
    assert list(tmp_path.iterdir()) == []
