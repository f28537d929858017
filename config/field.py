"""One config key: its type, range, default and meaning."""

import math
from collections.abc import Callable, Collection
from dataclasses import dataclass
from typing import Any

from graphscribe.config.errors import did_you_mean

_KINDS = {int: "a whole number", float: "a number", bool: "true or false", str: "text"}


@dataclass(frozen=True)
class Field:
    kind: type[Any]
    default: Any  # A key whose default is None may be set to null.
    help: str
    least: float | None = None
    above: float | None = None
    most: float | None = None
    choices: Collection[str] = ()
    many: bool = False  # A list of such values
    unused: bool = False  # Accepted for the original's configs, and never read
    nullable: bool = False  # May be null although its default is not
    form: Callable[[Any], object] | None = None  # Raises ValueError for a malformed value

    def check(self, value: Any) -> Any:
        """The value as its proper type, or a ValueError that says what was expected."""
        if value is None and (self.default is None or self.nullable):
            return None
        if not self.many:
            return self._check_one(value)
        if self.kind is str and isinstance(value, str):
            value = [value]
        if not isinstance(value, list):
            raise ValueError(f"must be a list such as [1, 2], not {_show(value)}")
        return [self._check_one(item) for item in value]

    def _check_one(self, given: Any) -> Any:
        value = _as_number(given, self.kind) if self.kind in (int, float) else given
        if type(value) is not self.kind:
            raise ValueError(f"must be {_KINDS[self.kind]}, not {_show(given)}")
        if self.kind is str and "\0" in value:
            raise ValueError("must not hold a null character")
        if self.choices and value not in self.choices:
            hint = did_you_mean(value, self.choices)
            raise ValueError(f"must be one of {', '.join(self.choices)}, not {value!r}{hint}")
        if self.least is not None and value < self.least:
            raise ValueError(f"must be at least {self.least}, not {value}")
        if self.above is not None and value <= self.above:
            raise ValueError(f"must be above {self.above}, not {value}")
        if self.most is not None and value > self.most:
            raise ValueError(f"must be at most {self.most}, not {value}")
        if self.form:
            self.form(value)
        return value


def _as_number(value: Any, kind: type) -> Any:
    if type(value) is int and kind is int:
        return value
    if type(value) not in (int, float, str):  # Text too, because PyYAML reads 1e-4 as text.
        return None
    try:
        number = float(value)
    except (ValueError, OverflowError):
        return None
    if not math.isfinite(number) or (kind is int and not number.is_integer()):
        return None
    return kind(number)


def _show(value: Any) -> str:
    if isinstance(value, list | dict):
        return "a list" if isinstance(value, list) else "a section"
    return "empty" if value is None else repr(value)[:60]
