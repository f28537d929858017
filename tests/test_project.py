"""The layout, the packaging and the docs."""

import ast
import re
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

import graphscribe
from graphscribe.config import schema
from graphscribe.config.reference import reference
from graphscribe.model.registry import MODELS
from graphscribe.runner.registry import RUNNERS
from tests.surface import surface

ROOT = Path(__file__).resolve().parent.parent
MAY_IMPORT = {
    "config": set(),
    "utils": {"config"},
    "dataset": {"config", "utils"},
    "model": {"config", "utils"},
    "runner": {"config", "utils", "dataset", "model", "__version__"},
}


@pytest.mark.parametrize("folder", MAY_IMPORT)
def test_folders_import_only_from_below(folder):
    used = set()
    for path in (ROOT / folder).rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            if isinstance(node, ast.Import | ast.ImportFrom):
                prefix = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
                names = [(prefix + alias.name).split(".") for alias in node.names]
                used |= {parts[1] for parts in names if parts[0] == "graphscribe"}
    assert folder in used
    assert used - {folder} <= MAY_IMPORT[folder]


def test_every_package_is_listed():
    listed = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["setuptools"]["packages"]
    folders = {path.parent for top in MAY_IMPORT for path in (ROOT / top).rglob("*.py")}
    found = {".".join(["graphscribe", *path.relative_to(ROOT).parts]) for path in folders}
    assert set(listed) == found | {"graphscribe", "graphscribe.api"}


def test_the_schema_and_the_registries_agree():
    assert set(MODELS) == set(schema.MODELS)
    assert set(RUNNERS) == set(schema.TOP["runner"].choices)


def test_no_public_name_argument_flag_or_key_has_gone():
    promised, present = (ROOT / "tests/fixtures/surface.txt").read_text().splitlines(), surface()
    assert len(promised) > 500
    assert [line for line in promised if line not in present] == []


def test_help_needs_neither_symlinks_nor_any_dependency(tmp_path):
    for name in ("graphscribe", *MAY_IMPORT):
        links = list(MAY_IMPORT) if name == "graphscribe" else []
        ignore = shutil.ignore_patterns("__pycache__", *links)
        shutil.copytree(ROOT / name, tmp_path / name, ignore=ignore)
    words = [sys.executable, "-S", "-m", "graphscribe", "--help"]  # -S hides torch and the rest.
    result = subprocess.run(words, cwd=tmp_path, capture_output=True, text=True, check=True)
    assert "evaluate" in result.stdout


def test_the_config_reference_is_current():
    assert (ROOT / "docs/configuration.md").read_text("utf-8") == reference(), "run `make docs`"


def test_the_docs_name_only_real_files_and_keys():
    keys = {key for name in schema.MODELS for key in schema.fields(name)}
    for page in [ROOT / "README.md", *(ROOT / "docs").glob("*.md")]:
        text = page.read_text("utf-8")
        for link, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)", text):
            target = page.parent / link if link else page
            assert target.exists(), f"{page.name}: {link}"
            headings = re.findall(r"^#+ (.+)", target.read_text("utf-8"), re.M) if anchor else [""]
            anchors = [re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings]
            assert anchor in anchors, f"{page.name}: {link}#{anchor}"
        for key in re.findall(r"[ `']((?:dataset|model|train|test)\.[a-zA-Z_]+)[`=]", text):
            assert key in keys, f"{page.name}: {key}"


@pytest.mark.parametrize(
    ("program", "picture"),
    [("graphscribe", "new.png"), ("python run_exp.py", "exp/GRAN/*/test/comparison.png")],
    ids=["edgescan", "gran"],
)
def test_the_readmes_commands_work(command, tiny, tmp_path, program, picture):
    command("convert", str(tmp_path / "small.g6"), "mine.csv")
    lines = re.findall(f"^    {program} (.*)", (ROOT / "README.md").read_text("utf-8"), re.M)
    brief = ["train.max_steps=2", "train.num_samples=0", "test.num_test_gen=2", "test.num_vis=1"]
    for line in lines:
        has_config = not line.startswith(("evaluate", "inspect", "convert", "draw"))
        result = command(*line.split(), *brief * has_config)
        assert result.status == 0, f"{line}: {result.err}"
    assert list(Path().glob(picture))


def test_the_readmes_python_runs_edgescan(command, tiny, tmp_path):
    command("convert", str(tmp_path / "small.g6"), "mine.csv")
    [code] = re.findall(r"```python\n(.*?)```", (ROOT / "README.md").read_text("utf-8"), re.S)
    exec(code.replace("minutes=5", "steps=2, settings={'dataset.node_order': 'breadth'}"), {})
    assert len(graphscribe.read("new.graphml")) == 100
