"""A build hook that puts the rules' scripts in the wheel, without the package beside them."""

from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class Scripts(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        for script in Path(self.root, "scripts").glob("*.py"):
            build_data["force_include"][str(script)] = f"surgepic/workflow/scripts/{script.name}"
