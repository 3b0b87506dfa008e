"""One plain message for a full disk, whose own error seldom says which disk it is."""

import errno
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

NO_ROOM = (errno.ENOSPC, errno.EDQUOT)  # The disk is full, or the user's share of it.


class FullDiskError(OSError):
    """There is no room to write. The message names the folder, and says what to do."""

    def __str__(self) -> str:
        return str(self.strerror)  # Without "[Errno 28]".


@contextmanager
def explain_full_disk(place: str, advice: str = "Make room there and run again.") -> Iterator[None]:
    """Around code that writes to `place`, which is worded as "the folder results"."""
    try:
        yield
    except OSError as error:
        # An error that is explained already knows its own place better.
        if error.errno not in NO_ROOM or isinstance(error, FullDiskError):
            raise
        message = f"Cannot write to {place}: the disk is full ({error.strerror}). {advice}"
        raise FullDiskError(error.errno, message) from error


def require_closed(file: Path) -> None:
    """Refuse now a file that could not be replaced later, as on Windows while Excel has it open."""
    if not file.is_file():
        return
    try:
        os.replace(file, file)  # It changes nothing, and needs what replacing the file will need.
    except PermissionError as error:
        raise OSError(
            f"Cannot replace {file}: {error.strerror}. If a program has it open, close it and run "
            "again."
        ) from error
