"""The `app` command: the form, as a page that Voilà serves to this machine alone."""

import argparse
import os
from importlib.util import find_spec
from typing import Any

from .._paths import NOTEBOOKS
from ..report.screening.limits import MAX_MEGABYTES
from . import flags

IDLE_SECONDS = 60  # after which the kernel of a closed page ends, and its files are removed
# Voilà's page would fetch its icons from the internet. It has its own copy too.
NO_OTHER_HOST = (
    "default-src 'self' 'unsafe-inline' 'unsafe-eval' data: blob:; frame-ancestors 'self'"
)


def add_app(commands: Any) -> None:
    """Add `app`."""
    parser = flags.add_command(commands, "app", app)
    parser.add_argument("--port", type=int, default=8866, metavar="N", help="default: 8866")
    parser.add_argument("--no-browser", action="store_true", help="only print the page's address")


def app(arguments: argparse.Namespace) -> int:
    """Open a form in your browser, which writes the report of compare without any flags."""
    if not find_spec("voila") or not find_spec("ipywidgets"):
        raise ValueError("The form needs Voilà: install clincompare's 'app' extra.")

    from traitlets.config import Config
    from voila.app import Voila

    config = Config()
    config.Voila.ip = "127.0.0.1"
    config.Voila.port = arguments.port
    config.Voila.open_browser = not arguments.no_browser
    config.Voila.auto_token = True
    config.Voila.tornado_settings = {
        "websocket_max_message_size": 2 * MAX_MEGABYTES * 10**6,
        "headers": {"Content-Security-Policy": NO_OTHER_HOST},
    }
    config.VoilaConfiguration.file_allowlist = []
    config.MappingKernelManager.cull_idle_timeout = IDLE_SECONDS
    config.MappingKernelManager.cull_interval = IDLE_SECONDS // 4
    os.environ["JUPYTER_PREFER_ENV_PATH"] = "1"  # This Python's kernel, whatever others there are.
    print("The form runs until you press Ctrl-C here.", flush=True)
    Voila.launch_instance([str(NOTEBOOKS / "app.ipynb")], config=config)
    return 0
