"""How the processes that are ours alone begin: a command, a notebook's kernel and a worker.

Nothing heavy is imported here, since these settings are for the imports that follow.
"""

import atexit
import gc
import os
import signal
import sys
import threading
import time

OBJECTS_BETWEEN_COLLECTIONS = 20_000  # Python's own number is 700.


def start_quickly() -> None:
    """Spare this process two costs that do nothing for a report, each of a second or more."""
    # The scientific libraries make a million objects that live to the end. Python would search
    # them for garbage again and again while it loads them, and once more when it exits.
    gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)
    atexit.register(gc.freeze)
    # Where JupyterLab is installed, importing nbformat builds this parser of web addresses. It is
    # optional, and no notebook is checked with it. None makes an import fail as if it were absent.
    sys.modules.setdefault("rfc3987_syntax", None)  # type: ignore[arg-type]


def start_worker(parent: int) -> None:
    """Leave Ctrl-C to the parent, and end with it, however it ends."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.2)
        os._exit(1)

    start_quickly()
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if os.name == "posix":  # Elsewhere an orphan keeps its parent's number.
        threading.Thread(target=watch, daemon=True).start()
