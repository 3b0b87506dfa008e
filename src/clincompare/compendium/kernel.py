"""Executing a notebook through papermill, in a Jupyter kernel of its own."""

import logging
import os
import sys
from pathlib import Path
from typing import Any

import nbformat
import papermill
from jupyter_client import AsyncKernelManager
from jupyter_client.kernelspec import KernelSpecManager
from nbclient.exceptions import DeadKernelError
from nbformat import NotebookNode

from .._paths import PACKAGE
from ..engine.disk import NO_ROOM, FullDiskError
from .notebook_files import tagged
from .scratch import Scratch

# One thread: on tables this small more only contend, and change the order of sums.
ONE_THREAD_NO_WINDOWS = {
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "MKL_NUM_THREADS": "1",
    "MPLBACKEND": "agg",
}
LONGEST_SOCKET = 100  # in bytes; Linux and macOS take a few more
KERNEL_LOG = "kernel.log"
SECONDS_TO_END = 1.0  # A kernel would wait for its workers' helpers, which end only after it.


def execute(
    notebook: NotebookNode, given: dict[str, Any], scratch: Scratch, name: str
) -> NotebookNode:
    """Run a notebook, and give a copy with its outputs. A failure is one plain message.

    Parameters
    ----------
    notebook : NotebookNode
    given : dict
        The parameters to inject.
    scratch : Scratch
        The kernel's working folder, which also takes its sockets and temporary files.
    name : str
        What a message calls the notebook.
    """
    logging.getLogger("papermill").setLevel(logging.ERROR)
    # A stop abandons the running cell's task, whose traceback would be logged at exit.
    logging.getLogger("asyncio").setLevel(logging.CRITICAL)
    source = scratch.path / "source.ipynb"
    nbformat.write(notebook, source)
    try:
        return papermill.execute_notebook(
            source,
            None,
            given,
            kernel_name="python3",
            kernel_manager_class=_kernel_manager_in(scratch),
            cwd=scratch.path,
            progress_bar=False,
            log_output=True,
            stderr_file=sys.stderr,
            request_save_on_cell_execute=False,
        )
    except papermill.PapermillExecutionError as error:
        if error.ename == "KeyboardInterrupt":
            raise KeyboardInterrupt from None
        if _is_refusal(error, notebook):
            raise ValueError(error.evalue) from error
        raise _failure_of(name, error.ename, error.evalue, scratch.path) from error
    except DeadKernelError as error:
        raise RuntimeError(
            f"{name} stopped: its process died, perhaps for lack of memory."
        ) from error
    except RuntimeError as error:  # The kernel did not start, and only its log says why.
        last_words = (scratch.path / KERNEL_LOG).read_text(errors="replace").splitlines()[-1:]
        raise RuntimeError(" ".join([f"{name} did not start: {error}.", *last_words])) from error


def _kernel_manager_in(scratch: Scratch) -> type[AsyncKernelManager]:
    """A class, since papermill makes the manager itself, and can pass it no folder."""
    folder = scratch.path

    class OwnKernel(AsyncKernelManager):
        """This interpreter, whatever kernels the user has, on sockets no other run can take."""

        def __init__(self, **options: Any) -> None:
            socket = folder / "kernel"
            if os.name == "posix" and len(os.fsencode(socket)) <= LONGEST_SOCKET:
                options["transport"] = "ipc"
                options["ip"] = str(socket)
            options["connection_file"] = str(folder / "kernel.json")
            options["shutdown_wait_time"] = SECONDS_TO_END
            super().__init__(kernel_spec_manager=KernelSpecManager(kernel_dirs=[]), **options)

        async def start_kernel(self, **options: Any) -> None:  # type: ignore[override]
            own_folders = {"IPYTHONDIR": str(folder), "TMPDIR": str(folder)}
            options["env"] = os.environ | ONE_THREAD_NO_WINDOWS | own_folders
            # This very library too, which in the students' folder is not installed.
            find_library = f"import sys; sys.path.append({str(PACKAGE.parent)!r})"
            start = "from clincompare._startup import start_quickly; start_quickly()"
            options["extra_arguments"] += ["--IPKernelApp.exec_lines", f"{find_library}; {start}"]
            # What the cells print arrives as messages. The rest is tracebacks of being stopped.
            with (folder / KERNEL_LOG).open("w") as log:
                options["stderr"] = log
                await super().start_kernel(**options)
            scratch.is_used_by(self.provisioner.pid)  # type: ignore[union-attr]

    return OwnKernel


def _is_refusal(error: papermill.PapermillExecutionError, notebook: NotebookNode) -> bool:
    """Whether a cell that checks the input has refused it, in words that need no introduction."""
    checking = [cell.source for cell in tagged(notebook, "checks-input")]
    return error.source in checking and error.ename in ("ValueError", "FileNotFoundError")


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
