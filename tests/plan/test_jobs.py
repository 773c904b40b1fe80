import tomllib

import pytest
import yaml

from surgepic.plan import code
from surgepic.plan.resources import amount
from tests.support.needs import ROOT


def test_requests_grow_with_the_input_and_the_attempt(tmp_path):
    (tmp_path / "input").write_bytes(bytes(2 * 2**20))
    assert amount(100, 10, [tmp_path / "not yet made"], 1) == 100
    assert [amount(100, 10, [tmp_path / "input"], turn) for turn in (1, 2, 3)] == [120, 240, 480]


@pytest.mark.parametrize(
    "line", ["from surgepic import (\n  indirect,\n)", "import surgepic.indirect"]
)
def test_the_code_hash_follows_imports_and_nothing_else(tmp_path, monkeypatch, line):
    package = tmp_path / "scripts" / "surgepic"
    package.mkdir(parents=True)
    monkeypatch.setattr(code, "WORKFLOW", tmp_path)
    monkeypatch.setattr(code, "PACKAGE", package)
    (tmp_path / "scripts" / "step.py").write_text("from surgepic.direct import work\n")
    (package / "direct.py").write_text(f"def work():\n    {line}\n")

    def hash_with(**sources):
        for name, source in sources.items():
            (package / f"{name}.py").write_text(source)
        return code.code_hash.__wrapped__("step")

    first = hash_with(indirect="a = 1", unused="a = 1")
    assert hash_with(unused="a = 2") == first
    assert hash_with(indirect="a = 2") != first


def test_the_conda_environment_has_the_dependencies_of_pyproject():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    environment = yaml.safe_load((ROOT / "envs" / "surgepic.yaml").read_text())
    assert environment["dependencies"][-1]["pip"] == project["dependencies"]
