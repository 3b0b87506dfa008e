import shutil
import subprocess

import pandas as pd
import pytest

from clincompare.reporting.tables import Formatted

NAMES = ["Aβ42", "≥65", "µg/m²", "CO₂", 'Crohn\'s "sévère"', "[a]\\b", "Łódź ą", "возраст", "患者"]


def source():
    table = pd.DataFrame({"≤ name": NAMES, "n": range(len(NAMES))})
    return Formatted.of(table, "τ, and Ж", [], 2).latex()


def test_signs_become_commands_and_other_scripts_get_a_stand_in():
    parts = [r"A\ensuremath{\beta}42", r"\ensuremath{\geq}65", r"CO\textsubscript{2}", "[U+60A3]"]
    assert [part for part in parts if part not in source()] == []


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_pdflatex_sets_it(tmp_path):
    start = r"\documentclass{article}\usepackage{array,booktabs,longtable}\begin{document}"
    (tmp_path / "t.tex").write_text(f"{start}\n{source()}\n\\end{{document}}", "utf-8")
    line = ["pdflatex", "-halt-on-error", "t.tex"]
    done = subprocess.run(line, cwd=tmp_path, capture_output=True, stdin=subprocess.DEVNULL)
    assert done.returncode == 0, done.stdout[-600:]
