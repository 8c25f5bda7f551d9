"""The worked study of docs/studies.md, as printed but for fewer dimensions and runs."""

import re
import shutil
from pathlib import Path

import pytest

PAGE = Path(__file__).parents[2] / "docs/studies.md"
SHORTER = {"dim=50": "dim=16, window=3", "runs=20": "runs=3"}


@pytest.mark.filterwarnings("ignore::wordvane.errors.WordvaneWarning")
def test_the_worked_study_runs(speeches_table, tmp_path, monkeypatch):
    section = PAGE.read_text(encoding="utf-8").split("\n## ")[1]
    code = re.search(r"```python\n(.*?)```", section, re.DOTALL)[1]
    for printed, shorter in SHORTER.items():
        assert printed in code
        code = code.replace(printed, shorter)
    monkeypatch.chdir(tmp_path)
    shutil.copy(speeches_table, ".")
    exec(code, names := {})

    assert f"{names['fit'].units} presidents" in section
    energy, economy, arms = (each.difference for each in names["change"].differences)
    assert min(energy, economy) > abs(arms)
    assert (tmp_path / "trend.png").exists()
