"""Where fits run: in this process, in local workers, or on a Dask cluster."""

import warnings
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import BrokenExecutor
from contextlib import ExitStack
from numbers import Integral
from typing import Any

from joblib import Parallel, delayed, parallel_config

CONNECT_SECONDS = 15


def _tagged(tag: Any, function: Callable[..., Any], *arguments: Any) -> tuple[Any, Any]:
    return tag, function(*arguments)


def run_tasks(
    function: Callable[..., Any],
    tasks: Iterable[tuple[Any, tuple[Any, ...]]],
    n_jobs: int,
    scheduler: str | None,
) -> Generator[tuple[Any, Any], None, None]:
    """For each (tag, arguments), yield (tag, result) as soon as it is finished."""
    if isinstance(n_jobs, bool) or not isinstance(n_jobs, Integral) or n_jobs == 0:
        raise ValueError(f"n_jobs must be a number of workers, or -1 for all, not {n_jobs!r}.")
    with ExitStack() as stack:
        if scheduler:
            stack.enter_context(_dask_client(scheduler))
            stack.enter_context(parallel_config(backend="dask"))
            n_jobs = -1
        # Results travel back one at a time, so that an interruption loses none that is finished.
        parallel = Parallel(
            n_jobs,
            return_as="generator_unordered",
            batch_size=1,
            pre_dispatch="4*n_jobs",
            max_nbytes=None,
        )
        results = parallel(delayed(_tagged)(tag, function, *arguments) for tag, arguments in tasks)
        try:
            for result in results:  # noqa: UP028 (`yield from` would close it, with a warning)
                yield result
        except Exception as error:
            if isinstance(error, BrokenExecutor) or type(error).__name__ == "KilledWorker":
                raise RuntimeError(
                    "A worker process died, perhaps for lack of memory. Finished fits are kept "
                    "in the cache, if one was given: run again, with fewer workers if need be."
                ) from error
            raise
        finally:
            with warnings.catch_warnings(action="ignore"):  # joblib's, about cancelled tasks.
                results.close()


def _dask_client(address: str) -> Any:
    try:
        from distributed import Client
    except ImportError as error:
        raise ValueError("A scheduler needs Dask: install clincompare's 'dask' extra.") from error
    try:
        return Client(address, timeout=CONNECT_SECONDS)
    except OSError as error:
        raise ConnectionError(f"No Dask scheduler answers at {address}.") from error
