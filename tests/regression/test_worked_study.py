"""The worked study of docs/regression.md, as printed but on vectors that are quicker to train."""

import re
import shutil
from pathlib import Path

import wordvane as wv

PAGE = Path(__file__).parents[2] / "docs/regression.md"


def test_the_worked_study_gives_its_result(speeches_table, tmp_path, monkeypatch):
    section = PAGE.read_text(encoding="utf-8").split("\n## ")[1]
    code = re.search(r"```python\n(.*?)```", section, re.DOTALL)[1]
    assert len(code.splitlines()) <= 20
    assert "numpy" not in code
    monkeypatch.chdir(tmp_path)
    shutil.copy(speeches_table, ".")
    modern = wv.Corpus("speeches.csv", column="text", where="year>=1900")
    quick = wv.train(modern, wv.SVD(dim=50))
    wv.save(quick, "speeches.safetensors")
    monkeypatch.setattr(wv, "train", lambda *_: quick)
    exec(code, names := {})

    party, year, interaction = names["fit"].terms
    assert f"{party.units} presidents" in section
    assert max(party.high, year.high) < 0 < interaction.high
    assert len(names["varied"].rows()) == 6 * 3
    assert {path.stem for path in tmp_path.glob("*.png")} == {"effects", "gap", "robustness"}
