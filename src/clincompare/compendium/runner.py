"""Run a notebook through papermill, for Make and the command line alike."""

import logging
import os
import re
import sys
import time
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import nbformat
import papermill
from jupyter_client import AsyncKernelManager
from jupyter_client.kernelspec import KernelSpecManager
from nbclient.exceptions import DeadKernelError
from nbformat import NotebookNode

from .._paths import NOTEBOOKS, PACKAGE
from ..engine.disk import NO_ROOM, FullDiskError
from . import manifest, parameters
from .publishing import in_the_way, publish, require_writable
from .scratch import Scratch, explain_full_scratch

THREADS = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS")
LONGEST_SOCKET = 100  # in bytes; Linux and macOS take a few more
NOTEBOOK_LINK = re.compile(
    r"\[([^\]]+)\]\((?:[\w./]*/)?(?:(\w+)\.ipynb|([\w-]+\.(?:md|html)))(#[^)\s]*)?\)"
)


def read_notebook(name: str) -> NotebookNode:
    """A source notebook, by its path under `notebooks/` without the ending."""
    return nbformat.read(NOTEBOOKS / f"{name}.ipynb", as_version=4)


def tagged(notebook: NotebookNode, tag: str) -> list[NotebookNode]:
    """The cells with a tag."""
    return [cell for cell in notebook.cells if tag in cell.metadata.get("tags", [])]


def parameters_cell(notebook: NotebookNode) -> str:
    """The source of the cell that sets the defaults."""
    return tagged(notebook, "parameters")[0].source


def cells_for(notebook: NotebookNode, given: Mapping[str, Any]) -> list[NotebookNode]:
    """The cells that apply: `only_if`, in a cell's metadata, lists parameters' values."""
    values = {**parameters.values_in(parameters_cell(notebook)), **given}
    return [
        cell
        for cell in notebook.cells
        if all(values[name] in these for name, these in cell.metadata.get("only_if", {}).items())
    ]


def relinked(markdown: str, address: Callable[[str], str | None]) -> str:
    """Text whose links lead to their new `address`; without one, only a link's words stay.

    `address` is asked for a notebook by its stem, and for a page of the manual by its file name.
    """

    def moved(link: re.Match[str]) -> str:
        words, name, anchor = link[1], link[2] or link[3], link[4] or ""
        return f"[{words}]({address(name)}{anchor})" if address(name) else words

    return NOTEBOOK_LINK.sub(moved, markdown)


def relink(notebook: NotebookNode, address: Callable[[str], str | None]) -> None:
    """Point a notebook's links at their new `address`, as `relinked` does."""
    for cell in notebook.cells:
        if cell.cell_type == "markdown":
            cell.source = relinked(cell.source, address)


def run_notebook(
    name: str, out: Path, given: Mapping[str, Any], links: Mapping[str, str] | None = None
) -> None:
    """Run a notebook aside and, only if it succeeds, move it and its files into `out`."""
    notebook, start = read_notebook(name), time.monotonic()
    parameters.check(parameters_cell(notebook), given)
    defaults = parameters.values_in(parameters_cell(notebook))
    notebook.cells = cells_for(notebook, given)
    require_writable(out)
    with explain_full_scratch(), Scratch() as scratch:
        aside = scratch.path / "report"
        aside.mkdir()
        where = {"output_dir": str(aside)} if "output_dir" in defaults else {}
        executed = _execute(notebook, {**given, **where}, scratch, name)
        file = Path(given["file"]).expanduser() if given.get("file") else None
        recorded = parameters.for_the_record(given)
        _remove_noise(executed, recorded)
        relink(executed, (links or {}).get)
        nbformat.write(executed, aside / f"{Path(name).name}.ipynb")
        settings = parameters.for_the_record(defaults | recorded)
        manifest.write(aside, name, settings, time.monotonic() - start, file)
        for path in publish(aside, out):
            print(in_the_way(path), file=sys.stderr)


def _execute(
    notebook: NotebookNode, given: dict[str, Any], scratch: Scratch, name: str
) -> NotebookNode:
    folder = scratch.path

    class OwnKernel(AsyncKernelManager):
        """This interpreter, whatever kernels the user has, on sockets no other run can take."""

        def __init__(self, **options: Any) -> None:
            if os.name == "posix" and len(os.fsencode(folder / "kernel")) <= LONGEST_SOCKET:
                options |= {"transport": "ipc", "ip": str(folder / "kernel")}
            options["connection_file"] = str(folder / "kernel.json")
            super().__init__(kernel_spec_manager=KernelSpecManager(kernel_dirs=[]), **options)

        async def start_kernel(self, **options: Any) -> None:  # type: ignore[override]
            # One thread: on tables this small more only contend, and change the order of sums.
            own = {"MPLBACKEND": "agg"} | dict.fromkeys(THREADS, "1")
            own |= dict.fromkeys(["IPYTHONDIR", "TMPDIR"], str(folder))
            # This very library too, which in the students' folder is not installed.
            find = f"import sys; sys.path.append({str(PACKAGE.parent)!r})"
            options["extra_arguments"] += ["--IPKernelApp.exec_lines", find]
            # What the cells print arrives as messages. The rest is tracebacks of being stopped.
            with (folder / "kernel.log").open("w") as log:
                await super().start_kernel(**options | {"env": os.environ | own, "stderr": log})
            scratch.is_used_by(self.provisioner.pid)  # type: ignore[union-attr]

    logging.getLogger("papermill").setLevel(logging.ERROR)
    # A stop abandons the running cell's task, whose traceback would be logged at exit.
    logging.getLogger("asyncio").setLevel(logging.CRITICAL)
    source = folder / "source.ipynb"
    nbformat.write(notebook, source)
    try:
        return papermill.execute_notebook(
            source,
            None,
            given,
            kernel_name="python3",
            kernel_manager_class=OwnKernel,
            cwd=folder,
            progress_bar=False,
            log_output=True,
            stderr_file=sys.stderr,
            request_save_on_cell_execute=False,
        )
    except papermill.PapermillExecutionError as error:
        if error.ename == "KeyboardInterrupt":
            raise KeyboardInterrupt from None
        raise _failure_of(name, error.ename, error.evalue, folder) from error
    except DeadKernelError as error:
        raise RuntimeError(
            f"{name} stopped: its process died, perhaps for lack of memory."
        ) from error
    except RuntimeError as error:  # The kernel did not start, and only its log says why.
        last_words = (folder / "kernel.log").read_text(errors="replace").splitlines()[-1:]
        raise RuntimeError(" ".join([f"{name} did not start: {error}.", *last_words])) from error


def _failure_of(name: str, kind: str, message: str, scratch: Path) -> Exception:
    """What to raise for a cell's error, of which only the class's name and the text arrive."""
    explained = kind in (FullDiskError.__name__, ConnectionError.__name__)
    if explained and str(scratch) not in message:
        return RuntimeError(message)
    for number in NO_ROOM:
        # Apart from the cache, which explains itself, a notebook writes only to its scratch.
        if os.strerror(number) in message:
            return OSError(number, os.strerror(number))
    return RuntimeError(f"{name} stopped: {kind}: {message}")


def _remove_noise(notebook: NotebookNode, recorded: dict[str, Any]) -> None:
    """Drop times, paths and progress bars, so that an unchanged result is an unchanged file."""
    notebook.metadata.pop("papermill", None)
    for cell in tagged(notebook, "injected-parameters"):
        lines = [f"{name} = {value!r}" for name, value in recorded.items()]
        cell.source, cell.id = "\n".join(["# Parameters", *lines]), "injected-parameters"
        if not recorded:
            notebook.cells.remove(cell)
    for cell in notebook.cells:
        for noise in ("papermill", "execution"):
            cell.metadata.pop(noise, None)
        if cell.cell_type == "code":
            cell.outputs = [output for output in cell.outputs if output.get("name") != "stderr"]
