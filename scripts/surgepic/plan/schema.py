"""Checking a config against config/schema.yaml, and filling in its defaults."""

from collections.abc import Callable, Iterator, Mapping
from functools import cache
from typing import Any

import yaml
from jsonschema import Draft202012Validator, ValidationError

from surgepic.errors import suggestion
from surgepic.locations import SCHEMA

Schema = dict[str, Any]


@cache
def load_schema() -> Schema:
    """The schema, with each `$ref` replaced by what it names."""
    schema = yaml.load(SCHEMA.read_text("utf-8"), yaml.CSafeLoader)
    definitions = schema.pop("$defs")

    def inline(node: Any) -> Any:
        if not isinstance(node, dict):
            return node
        base = inline(definitions[node["$ref"].rpartition("/")[2]]) if "$ref" in node else {}
        return base | {key: inline(value) for key, value in node.items() if key != "$ref"}

    return inline(schema)


def with_defaults(value: Any, schema: Schema, locate: Callable[[str], str]) -> Any:
    """Fill in defaults, pass file names through `locate`, and accept what people type.

    One value may stand for a list of one, a number for text, and `2e5` for a number.
    """
    kind = schema.get("type")
    if kind == "object" and isinstance(value, Mapping):
        known = schema.get("properties", {})
        given = {str(key): item for key, item in value.items()}
        # A key left blank counts as absent, unless it is unknown or names a data set.
        given = {key: item for key, item in given.items() if item is not None or key not in known}
        defaults = {key: rule["default"] for key, rule in known.items() if "default" in rule}
        return {
            key: with_defaults(item, rule_of(schema, key), locate)
            for key, item in (defaults | given).items()
        }
    if kind == "array" and not isinstance(value, Mapping):
        items = value if isinstance(value, list | tuple) else [value]
        return [with_defaults(item, schema["items"], locate) for item in items]
    if kind == "string" and type(value) in (str, int, float):
        return locate(str(value)) if schema.get("format") == "file" else str(value)
    kind = kind[0] if isinstance(kind, list) else kind  # a number, or auto
    if kind in ("number", "integer") and type(value) in (str, float):
        return _number(value, kind)
    return value


def rule_of(schema: Schema, key: str) -> Schema:
    """The schema of one key of an object. An unknown key has the empty one."""
    return schema.get("properties", {}).get(key) or schema.get("additionalProperties") or {}


def schema_problems(config: Mapping[str, Any]) -> list[str]:
    """Every way in which a config breaks the schema, in words."""
    errors = Draft202012Validator(load_schema()).iter_errors(config)
    return [problem for error in errors for problem in _explain(error)]


def _number(value: str | float, kind: str) -> Any:
    try:
        number = float(value)
    except ValueError:
        return value
    if number != number:  # NaN passes every bound
        return str(value)
    return int(number) if kind == "integer" and number.is_integer() else number


def _explain(error: ValidationError) -> Iterator[str]:
    place = ".".join(map(str, error.absolute_path)) or "top level"
    value: Any = error.instance
    rule: Any = error.schema
    if error.validator == "additionalProperties":
        known = list(rule["properties"])
        for key in sorted(set(value) - set(known)):
            yield f"{place}: unknown key '{key}'. {suggestion(key, known)}"
    elif error.validator == "enum":
        yield f"{place}: '{value}' is not allowed. {suggestion(str(value), rule['enum'])}"
    elif error.validator == "pattern" and "propertyNames" in error.schema_path:
        yield (
            f"{place}: {value!r} cannot name a data set. Use up to 64 letters, digits, '_' "
            "and '-', starting with a letter or digit."
        )
    elif error.validator == "pattern" and error.validator_value == "^auto$":
        yield f"{place}: '{value}' is neither a number nor auto."
    elif rule.get("type") == "string" and isinstance(value, bool):
        yield f"{place}: YAML reads this value as {value}. Put it in quotes to keep it as text."
    else:
        yield f"{place}: {error.message}. See docs/config.md."
