"""The package as pip installs it, away from the checkout."""

import os
import shutil
import subprocess
import sys
import zipfile

import pytest
from helpers import ROOT, clinic_table, command, source_files

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_installed_package_has_its_data_and_notebooks(source, tmp_path):
    if source == "git" and not (ROOT / ".git").exists():
        pytest.skip("This copy is not a git checkout.")
    pip = [sys.executable, "-m", "pip", "--quiet"]
    offline = ["--no-index", "--no-deps", "--no-build-isolation"]
    target = tmp_path / "installed"
    what = f"git+{ROOT.as_uri()}"
    if source == "wheel":
        subprocess.run([*pip, "wheel", *offline, "--wheel-dir", tmp_path, ROOT], check=True)
        (what,) = tmp_path.glob("*.whl")
    subprocess.run([*pip, "install", *offline, "--target", target, what], check=True)
    away = {"cwd": tmp_path, "env": os.environ | {"PYTHONPATH": str(target)}}
    where = "from clincompare._paths import DATA; print(DATA)"
    assert str(target) in subprocess.check_output([sys.executable, "-c", where], text=True, **away)

    if source == "wheel":
        assert source_files(target / "clincompare") == source_files(ROOT / "src/clincompare")
        clinic_table().to_csv(tmp_path / "t.csv")
        asked = (
            "compare t.csv --outcome dx --positive ill --methods lda --protocol cross-validation"
        )
        made = "report.html"
    else:
        assert command("course", "--out", "course", **away).returncode == 0
        assert list((target / "clincompare").rglob("lesson[0-9]*"))
        assert not list((tmp_path / "course/clincompare").rglob("lesson[0-9]*"))
        asked = "reproduce --only lessons/lesson4_beyond_accuracy"
        made = "lessons/lesson4_beyond_accuracy/manifest.json"
    done = command(*asked.split(), "--out", "out", "--workers", 1, **away)
    assert done.returncode == 0, done.stderr
    assert (tmp_path / "out" / made).exists()


def test_what_a_notebook_run_by_hand_leaves_is_not_packaged(tmp_path):
    for name in ("pyproject.toml", ".gitignore", "README.md", "LICENSE", "requirements.lock"):
        shutil.copy(ROOT / name, tmp_path)
    shutil.copytree(ROOT / "src", tmp_path / "src", ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("study.ipynb", ".cache/fits/patients", "scratch/own_data/report.html"):
        (tmp_path / "notebooks" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "notebooks" / name).touch()
    build = [sys.executable, "-m", "hatchling", "build", "--target", "wheel"]
    subprocess.run(build, cwd=tmp_path, check=True)
    with zipfile.ZipFile(next(tmp_path.glob("dist/*.whl"))) as wheel:
        packaged = [name for name in wheel.namelist() if "/notebooks/" in name]
    assert packaged == ["clincompare/bundled/notebooks/study.ipynb"]
