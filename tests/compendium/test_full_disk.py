"""Wherever the disk fills up, one plain message names the folder."""

import errno
import os
import re
import tempfile
from pathlib import Path

import nbformat
import pytest
from helpers import clinic_table, contents

import clincompare as cc
from clincompare.cli import main
from clincompare.compendium import runner
from clincompare.compendium.publishing import require_writable

# For a notebook's cell, after which no file can be written.
FILL_THE_DISK = """
import errno, os, pathlib
from clincompare.engine.cache import Cache, write_atomically
from clincompare.engine.fitting import Fit

def no_room(*_):
    raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

pathlib.Path.write_bytes = no_room
out = pathlib.Path(output_dir)
"""


def no_room(*_, **__):
    raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))


@pytest.fixture
def run_cell(tmp_path, monkeypatch):
    """Run a notebook of one cell into the folder `out`."""

    def run(source):
        defaults = nbformat.v4.new_code_cell('output_dir = ""', metadata={"tags": ["parameters"]})
        cells = [defaults, nbformat.v4.new_code_cell(source)]
        kernel = {"name": "python3", "display_name": "Python", "language": "python"}
        notebook = nbformat.v4.new_notebook(cells=cells, metadata={"kernelspec": kernel})
        monkeypatch.setattr(runner, "read_notebook", lambda name: notebook)
        runner.run_notebook("study", tmp_path / "out", {})

    return run


@pytest.mark.slow
@pytest.mark.parametrize(
    "line", ["(out / 'a.csv').write_bytes(b'1')", "write_atomically(out / 'a.csv', b'1')"]
)
def test_the_temporary_folder(line, run_cell, tmp_path):
    (tmp_path / "out").mkdir()
    (tmp_path / "out/a.csv").write_text("earlier")
    message = f"^Cannot write to the temporary folder {tempfile.gettempdir()}: the disk is full"
    with pytest.raises(OSError, match=f"{message}.*TMPDIR"):
        run_cell(FILL_THE_DISK + line)
    assert contents(tmp_path / "out") == {Path("a.csv"): b"earlier"}


@pytest.mark.slow
def test_the_cache_of_a_notebook(run_cell, tmp_path):
    message = f"^Cannot write to the cache in {tmp_path}: the disk is full.*are kept"
    with pytest.raises(RuntimeError, match=message):
        run_cell(FILL_THE_DISK + f"Cache({str(tmp_path)!r}).put('key', Fit())")


@pytest.mark.parametrize("number", [errno.ENOSPC, errno.EDQUOT])
def test_the_output_folder_before_any_work(number, tmp_path, monkeypatch):
    def refuse(*_, **__):
        raise OSError(number, os.strerror(number))

    monkeypatch.setattr(tempfile, "TemporaryFile", refuse)
    said = re.escape(f"Cannot write to the folder {tmp_path}: the disk is full")
    with pytest.raises(OSError, match=f"^{said}"):
        require_writable(tmp_path)


def test_the_file_of_risks(tmp_path, monkeypatch, capsys):
    clinic_table().drop(columns="patient").to_csv(tmp_path / "t.csv", index=False)
    cc.fit_final("lda", cc.read_study(tmp_path / "t.csv", "dx", "ill")).save(tmp_path / "model")
    line = ["predict", str(tmp_path), str(tmp_path / "t.csv"), "--out", str(tmp_path / "r.csv")]
    assert main(line) == 0
    before = contents(tmp_path)
    monkeypatch.setattr(Path, "write_bytes", no_room)
    assert main(line) == 1
    said = capsys.readouterr().err
    assert said.startswith(f"clincompare: Cannot write to the folder {tmp_path}: the disk is full")
    assert contents(tmp_path) == before
