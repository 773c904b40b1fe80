import pandas as pd

from surgepic.report.cell_types import cell_type_sentences
from surgepic.report.run import Run


def test_the_findings_tell_stronger_weaker_and_reversed_effects_apart():
    betas = {"up": (1, -0.05), "down": (0.05, 1), "flip": (-1, 0.5)}
    effects = pd.DataFrame(
        [
            (g, name, b, name == "A")
            for g, own in betas.items()
            for name, b in zip("AB", own, strict=True)
        ],
        columns=["gene_id", "cell_type", "beta", "differs"],
    ).assign(symbol="", se=0.1, log10_p_heterogeneity=-9)
    effects["p"] = (effects["beta"].abs() < 0.1) * 0.6
    tables = {
        "c/cell_types/effects.tsv": effects,
        "c/cell_types/types.tsv": pd.DataFrame(
            {"cell_type": ["A", "B"], "status": "tested", "n_egenes": 2}
        ),
        "c/model.tsv": pd.DataFrame({"beta_unit": ["log_fold_change"]}),
    }
    assert list(cell_type_sentences(Run({}, tables=tables), "c"))[-1] == (
        "In A it is stronger for 1 gene (up), and weaker for 1 gene (down), and reversed for "
        "1 gene (flip)."
    )
