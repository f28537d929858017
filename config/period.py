"""How often something happens in a training: `3 epochs`, `500 steps` or `2.5 minutes`."""

import re
from typing import NamedTuple


class Period(NamedTuple):
    length: float
    unit: str  # epoch, step or minute

    @classmethod
    def parse(cls, text: str) -> "Period":
        match = re.fullmatch(r"(\d{1,12}(\.\d+)?) *(epoch|step|minute)s?", text.strip().lower())
        if not match or not float(match[1]) or (match[2] and match[3] != "minute"):
            raise ValueError(f"must be like '3 epochs', '500 steps' or '2.5 minutes', not {text!r}")
        return cls(float(match[1]), match[3])
