"""The time and memory of a command."""

import os
import subprocess
import sys
import time
from typing import NamedTuple

import psutil

ONE_THREAD = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}


class Cost(NamedTuple):
    """What a command took."""

    seconds: float
    cpu_seconds: float
    megabytes: float  # the peak, of all its processes together


def _resident_bytes(process):
    try:
        family = [process, *process.children(recursive=True)]
        return sum(member.memory_info().rss for member in family)
    except psutil.Error:  # One of them has just ended.
        return 0


def _children_cpu_seconds():
    times = os.times()
    return times.children_user + times.children_system


def run(command, **environment):
    """Run a command with one thread a process, sampling its memory ten times a second."""
    start = time.perf_counter()
    cpu_before = _children_cpu_seconds()
    process = subprocess.Popen(command, env=os.environ | ONE_THREAD | environment)
    watched = psutil.Process(process.pid)
    peak = 0
    while process.poll() is None:
        peak = max(peak, _resident_bytes(watched))
        time.sleep(0.1)
    if process.returncode:
        sys.exit(f"{command[0]} failed.")
    return Cost(time.perf_counter() - start, _children_cpu_seconds() - cpu_before, peak / 2**20)
