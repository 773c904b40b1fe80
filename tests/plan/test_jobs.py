import ast
import tomllib
from pathlib import Path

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
        code._source.cache_clear()
        code._module_file.cache_clear()
        return code.code_hash.__wrapped__("step")

    first = hash_with(indirect="a = 1", unused="a = 1")
    assert hash_with(unused="a = 2") == first
    assert hash_with(indirect="a = 2") != first


def test_the_code_hash_sees_every_import_that_python_does():
    for path in (ROOT / "scripts").rglob("*.py"):
        names = []
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import):
                names += [alias.name for alias in node.names]
            elif isinstance(node, ast.ImportFrom):
                assert not node.level, path
                names += [node.module, *(f"{node.module}.{alias.name}" for alias in node.names)]
        own = [name for name in names if name.startswith("surgepic.")]
        files = {ROOT / "scripts" / f"{name.replace('.', '/')}.py" for name in own}
        assert code._imports(path) >= set(filter(Path.is_file, files)), path


def test_the_conda_environment_has_the_dependencies_of_pyproject():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    environment = yaml.safe_load((ROOT / "envs" / "surgepic.yaml").read_text())
    assert environment["dependencies"][-1]["pip"] == project["dependencies"]
