"""A kill at any step of publishing leaves one whole report, and every file of the user's."""

import os
import shutil
import signal
import subprocess
import sys
from itertools import count

import pytest
from helpers import posix_only

from clincompare.compendium import manifest
from clincompare.compendium.publishing import publish, require_writable

pytestmark = [posix_only, pytest.mark.filterwarnings("ignore:.*use of fork:DeprecationWarning")]
CHANGES = ("open", "os.mkdir", "os.rename", "os.remove", "os.rmdir")  # Python's audit events


def write(folder, names, text):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(f"{text} {name}")


def report(folder, names, text):
    write(folder, names, text)
    manifest.write(folder, "notebook", {}, 0, None)
    return folder


def everything_in(folder):
    """Folders too, whether empty or hidden."""
    return {p.relative_to(folder): p.is_file() and p.read_text() for p in folder.rglob("*")}


@pytest.fixture
def finished(tmp_path):
    return report(tmp_path / "finished", ["page", "tables/a", "figures/b", "model"], "new")


@pytest.fixture
def earlier(tmp_path):
    """With an edited file, a note, a file where the new report has a folder, and the reverse."""
    names = ["page", "tables/a", "tables/outdated", "model/c"]
    folder = report(tmp_path / "earlier", names, "earlier")
    write(folder, ["tables/a", "notes", "figures"], "my")
    return folder


def killed_at(step, action, *, power_cut=False):
    """Do it in a process that dies before that step, and wait for whatever it leaves running.

    Returns whether it died, which it does not if `action` has fewer steps.
    """
    ended, alive = os.pipe()
    child = os.fork()
    if child:
        os.close(alive)
        with open(ended) as pipe:
            pipe.read()
        status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        assert status in (0, -signal.SIGKILL)
        return status != 0

    steps = count()
    sweepers = []

    class Watched(subprocess.Popen):
        def __init__(self, *arguments, **options):
            super().__init__(*arguments, **options, pass_fds=[alive])
            sweepers.append(self)

    def die_in_time(event, arguments):
        only_reads = event == "open" and not arguments[2] & (os.O_WRONLY | os.O_RDWR)
        if event in CHANGES and not only_reads and next(steps) == step:
            for sweeper in sweepers if power_cut else []:
                sweeper.kill()
            os.kill(os.getpid(), signal.SIGKILL)

    try:
        subprocess.Popen = Watched
        sys.addaudithook(die_in_time)
        action()
        os._exit(0)
    finally:
        os._exit(1)


@pytest.mark.slow
@pytest.mark.parametrize("power_cut", [False, True], ids=["by the sweeper", "by the next run"])
def test_a_kill_at_any_step_is_put_right(power_cut, finished, earlier, tmp_path):
    later = shutil.copytree(earlier, tmp_path / "later")
    publish(finished, later)
    assert (later / "tables/a.kept-1").read_text() == "my tables/a"
    assert (later / "figures.kept-1").read_text() == "my figures"
    whole = [everything_in(earlier), everything_in(later)]
    seen = set()
    for step in count():
        out = shutil.copytree(earlier, tmp_path / str(step))
        if not killed_at(step, lambda out=out: publish(finished, out), power_cut=power_cut):
            break
        if power_cut:
            require_writable(out)
        assert everything_in(out) in whole, f"step {step}"
        seen.add(whole.index(everything_in(out)))
    assert seen == {0, 1}


@pytest.fixture
def half_published(finished, earlier, tmp_path):
    """After a power cut, with the new page in its place but not yet the new manifest."""
    for step in count():
        out = shutil.copytree(earlier, tmp_path / f"cut-{step}")
        assert killed_at(step, lambda out=out: publish(finished, out), power_cut=True)
        if (out / "page").exists() and (out / "page").read_text() == "new page":
            break
    return out


@pytest.mark.slow
def test_putting_right_can_be_killed_too(half_published, earlier, tmp_path):
    for step in count():
        out = shutil.copytree(half_published, tmp_path / str(step))
        died = killed_at(step, lambda out=out: require_writable(out))
        require_writable(out)
        assert everything_in(out) == everything_in(earlier), f"step {step}"
        if not died:
            break


def test_a_file_edited_after_a_power_cut_is_kept(half_published, finished):
    (half_published / "page").write_text("Edited")
    kept = publish(finished, half_published)
    texts = {path.read_text() for path in kept if path.is_file()}
    assert texts == {"Edited", "my figures", "my tables/a"}
    assert not list(half_published.glob(".*"))


def test_a_folder_deleted_after_a_power_cut_does_not_stop_the_next_run(half_published):
    shutil.rmtree(half_published / "tables")
    require_writable(half_published)
    assert (half_published / "tables/outdated").read_text() == "earlier tables/outdated"
    assert not list(half_published.glob(".*"))


def test_a_journal_moves_nothing_from_outside_its_folder(half_published, tmp_path):
    (tmp_path / "private").write_text("mine")
    (journal,) = half_published.glob(".*/journal.json")
    journal.write_text('{"leaving": {"a": "../private"}, "folders": [], "arriving": {}}')
    with pytest.raises(ValueError, match="is damaged. Delete it"):
        require_writable(half_published)
    assert (tmp_path / "private").read_text() == "mine"


def test_a_live_run_keeps_others_out(finished, earlier, monkeypatch):
    import fcntl

    replace = os.replace
    renames = []

    def as_another_run_tries(source, target):
        other = os.open(earlier, os.O_RDONLY)
        with pytest.raises(BlockingIOError):
            fcntl.flock(other, fcntl.LOCK_EX | fcntl.LOCK_NB)
        os.close(other)
        renames.append(replace(source, target))

    monkeypatch.setattr(os, "replace", as_another_run_tries)
    publish(finished, earlier)
    assert renames
