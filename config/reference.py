"""Prints docs/configuration.md."""

import json

from graphscribe.config import schema
from graphscribe.config.field import Field

INTRODUCTION = """\
# Configuration

<!-- `make docs` writes this page from config/schema.py. -->

A config is a YAML file; every key is optional. `-c` takes a path or the name of a shipped recipe
(`gran_grid`, `paper/gran_DD`). Trailing arguments override it:

    python run_exp.py -c config/gran_grid.yaml train.lr=1e-3 'train.lr_decay_epoch=[100,200]'

An unknown or repeated key, a wrong type and a value out of range are errors. The log names any key
that has no effect. Paths are relative to the working directory. A config may be up to 1 MiB.
"""


def _shown(value: object) -> str:
    return value if isinstance(value, str) else json.dumps(value)


def _row(key: str, field: Field) -> str:
    choices = f". Values: {', '.join(f'`{c}`' for c in field.choices)}" if field.choices else ""
    return f"| `{key}` | `{_shown(field.default)}` | {field.help}{choices} |"


def reference() -> str:
    models = {"model": {"name": schema.MODEL_NAME}}
    models |= {f"model ({name})": table for name, table in schema.MODELS.items()}
    sections = {
        "Top level": schema.TOP,
        "dataset": schema.DATASET,
        **models,
        "train": schema.TRAIN,
        "test": schema.TEST,
    }
    lines = [INTRODUCTION]
    for title, fields in sections.items():
        lines += [f"## {title}", "", "| Key | Default | Meaning |", "|---|---|---|"]
        lines += [_row(key, field) for key, field in fields.items() if not field.unused]
        if unused := [f"`{key}`" for key, field in fields.items() if field.unused]:
            lines += [
                "",
                f"Accepted for the original's configs, with no effect: {', '.join(unused)}.",
            ]
        lines.append("")
    lines += ["## Defaults of each model", "", "| Model | Key | Default | Unless this is set |"]
    lines.append("|---|---|---|---|")
    for model, defaults in schema.MODEL_DEFAULTS.items():
        for key, default in defaults.items():
            others = ", ".join(f"`{other}`" for other in schema.GIVES_WAY.get(key, ()))
            lines.append(f"| {model} | `{key}` | `{_shown(default)}` | {others} |")
    return "\n".join([*lines, ""])


if __name__ == "__main__":
    print(reference(), end="")
