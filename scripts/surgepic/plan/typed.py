"""The config as the user typed it.

Snakemake has loaded it already, by YAML's rules: of two equal keys the first is lost, `010` is 8
and `1.10` is 1.1. So its files are read again, as a tree of the text that they hold.
"""

from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

import yaml
from yaml import MappingNode, Node, ScalarNode, SequenceNode
from yaml.constructor import SafeConstructor

from surgepic.errors import InputError
from surgepic.plan.schema import Schema, load_schema, rule_of

MERGE = "tag:yaml.org,2002:merge"


def as_typed(config: Mapping[str, Any], files: Iterable[str | Path]) -> dict[str, Any]:
    """The config with names, labels and numbers as its files spell them. Later files win."""
    schema = load_schema()
    for path in reversed(list(files)):
        # JSON may be indented with tabs, and YAML may not.
        tree = yaml.compose(Path(path).read_text("utf-8").expandtabs(), yaml.SafeLoader)
        mappings = list(dict.fromkeys(_mappings(tree)))
        for mapping in mappings:
            _refuse_repeated_keys(mapping, path)
        # Another workflow may keep our config under a key of its own.
        for mapping in mappings:
            if all(key.value in schema["properties"] for key, _ in mapping.value):
                config = _restored(config, mapping, schema)
    return dict(config)


def _mappings(node: Node | None) -> Iterator[MappingNode]:
    if isinstance(node, MappingNode):
        yield node
        for _, child in node.value:
            yield from _mappings(child)
    elif isinstance(node, SequenceNode):
        for child in node.value:
            yield from _mappings(child)


def _refuse_repeated_keys(mapping: MappingNode, path: str | Path) -> None:
    seen: dict[Any, Node] = {}
    for key, _ in mapping.value:
        if key.tag != MERGE and (first := seen.setdefault(_loaded(key), key)) is not key:
            lines = f"lines {first.start_mark.line + 1} and {key.start_mark.line + 1}"
            fix = (
                "Join the two, or rename one."
                if first.value == key.value
                else f"YAML reads it as '{first.value}'; put both in quotes."
            )
            raise InputError(
                f"{path}, {lines}: the key '{key.value}' is given twice, so the first would be "
                f"lost. {fix}"
            )


def _restored(value: Any, node: Node, rule: Schema) -> Any:
    if isinstance(node, MappingNode) and isinstance(value, Mapping):
        SafeConstructor().flatten_mapping(node)
        typed = {_loaded(key): (key.value, child) for key, child in node.value}
        restored = {}
        for key, item in value.items():
            name, child = typed.get(key, (key, None))
            restored[name] = _restored(item, child, rule_of(rule, name)) if child else item
        return restored
    rule = rule.get("items", rule)
    if isinstance(node, SequenceNode) and isinstance(value, list) and len(value) == len(node.value):
        return [_restored(*pair, rule) for pair in zip(value, node.value, strict=True)]
    # A value that differs from the file's was set by `--config`, or by a later file.
    if not isinstance(node, ScalarNode) or value is None or _loaded(node) != value:
        return value
    if rule.get("type") == "string":
        return node.value
    return int(node.value) if type(value) is int and node.value.isdigit() else value


def _loaded(node: Node) -> Any:
    return SafeConstructor().construct_object(node)
