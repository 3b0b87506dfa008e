import errno
import os
import re
import shutil
from pathlib import Path

import pytest
from helpers import contents

from clincompare.compendium import manifest, publishing


@pytest.fixture
def publish(tmp_path_factory, tmp_path):
    def publish(**files):
        folder = tmp_path_factory.mktemp("finished")
        for name, text in files.items():
            (folder / name).write_text(text)
        manifest.write(folder, "notebook", {}, 0, None)
        publishing.publish(folder, tmp_path)
        return {p.name: p.read_text() for p in tmp_path.iterdir() if p.name != "manifest.json"}

    return publish


def test_a_rerun_replaces_only_its_own_unchanged_files(publish, tmp_path):
    publish(same="1", edited="1", outdated="1", annotated="1")
    for name in ("edited", "annotated", "notes"):
        (tmp_path / name).write_text("mine")
    assert publish(same="2", edited="2") == {
        "same": "2",
        "edited": "2",
        "edited.kept-1": "mine",
        "annotated": "mine",
        "notes": "mine",
    }


def test_a_manifest_of_the_users_is_kept(publish, tmp_path):
    (tmp_path / "manifest.json").write_text("[1]")
    assert publish(a="1") == {"a": "1", "manifest.kept-1.json": "[1]"}


def test_a_full_disk_leaves_the_earlier_report_whole(publish, tmp_path, monkeypatch):
    publish(a="1")
    before = contents(tmp_path)
    copystat = shutil.copystat

    def room_for_one(source, target, **options):
        if Path(target).name == "b":
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        copystat(source, target, **options)

    monkeypatch.setattr(shutil, "copystat", room_for_one)
    said = re.escape(f"Cannot write to the folder {tmp_path}: the disk is full")
    with pytest.raises(OSError, match=f"^{said}"):
        publish(a="2", b="2")
    assert contents(tmp_path) == before


@pytest.mark.parametrize("locked", ["a", "b", "manifest.json"])
def test_a_file_that_another_program_holds_leaves_it_whole(locked, publish, tmp_path, monkeypatch):
    publish(a="1", b="1")
    (tmp_path / "c").write_text("mine")
    before = contents(tmp_path)
    replace = Path.replace

    def as_on_windows(source, target):
        if tmp_path / locked in (source, target):
            raise PermissionError(13, "Access is denied", source, None, target)
        return replace(source, target)

    monkeypatch.setattr(Path, "replace", as_on_windows)
    with pytest.raises(OSError, match=f"Cannot replace .*{locked}: Access is denied.*close it"):
        publish(a="2", b="2", c="2")
    assert contents(tmp_path) == before


def test_a_draft_can_be_published_again(tmp_path):
    draft = publishing.Draft(tmp_path)
    for text in ("first", "first", "second"):
        (draft.folder / "report.html").write_text(text)
        assert draft.publish({"file": ""}) == []
        assert sorted(os.listdir(tmp_path)) == ["manifest.json", "report.html"]
        assert (tmp_path / "report.html").read_text() == text
