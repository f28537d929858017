import pytest

from benchmarks.results_page import BEGIN, END, PLOT, write_page
from graphscribe.config.errors import InputError


def row(model, seed, degree, commit="abc"):
    figures = {"degree": degree, "clustering": 0, "orbit": 0.1, "spectral": 0.1}
    figures |= {"minutes": 2, "vun": 0.5}
    about = {"commit": commit, "hardware": "a CPU", "versions": {"torch": "2"}}
    return {"model": model, "data": "sbm", "seed": seed, "figures": figures, **about}


def test_only_the_table_is_rewritten_and_seeds_are_averaged(tmp_path):
    page = tmp_path / "results.md"
    rows = [row("scan", 2, 0.02, "def"), row("scan", 1, 0.04), row("real", None, 0.01)]
    page.write_text(f"before\n{BEGIN}\nstale")
    with pytest.raises(InputError, match="needs the lines"):
        write_page(page, rows)
    page.write_text(page.read_text() + f"\n{END}\nafter")
    write_page(page, rows)
    text = page.read_text("utf-8")
    assert text.startswith(f"before\n{BEGIN}") and text.endswith(f"{END}\nafter")
    assert "EdgeScan<sup>c</sup> | 1, 2 | 1, 2 | 2 | 3.0e-2 | 0 |" in text and "stale" not in text
    assert "2. Commit def on a CPU; torch 2" in text and "*DeFoG*" in text
    assert (tmp_path / PLOT).read_bytes().startswith(b"\x89PNG")
