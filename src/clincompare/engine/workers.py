"""Where fits run: in this process, in local workers, or on a Dask cluster."""

import logging
import os
import threading
import time
import warnings
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import BrokenExecutor, CancelledError
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from itertools import islice
from numbers import Integral
from typing import Any

from joblib import Parallel, cpu_count, delayed, effective_n_jobs
from joblib.externals.loky import ProcessPoolExecutor, get_reusable_executor
from sklearn import config_context, get_config

from .._startup import start_worker

SECONDS_ALONE = 0.5  # A run that is over by then starts no worker.
TASKS_AHEAD = 12  # for each worker, so that it stays busy while this process is in a long task
CONNECT_SECONDS = 15
SILENT_SECONDS = 60  # A scheduler that says nothing for this long is taken for lost.
Tasks = Iterable[tuple[Any, tuple[Any, ...]]]
Finished = Generator[tuple[Any, Any], None, None]
_RUN_AGAIN = "Finished fits are kept in the cache, if one was given: run again"


def run_tasks(
    function: Callable[..., Any], tasks: Tasks, n_jobs: int, scheduler: str | None
) -> Finished:
    """For each (tag, arguments), yield (tag, result) as soon as it is finished."""
    if isinstance(n_jobs, bool) or not isinstance(n_jobs, Integral) or n_jobs == 0:
        raise ValueError(f"n_jobs must be a number of workers, or -1 for all, not {n_jobs!r}.")
    work = partial(_tagged, function, get_config())
    if scheduler:
        run = _on_cluster(work, tasks, scheduler)
    elif n_jobs == -1 and effective_n_jobs(-1) > 1:
        run = _here_and_on_other_cores(work, tasks)
    else:
        run = _locally(work, tasks, n_jobs)
    try:
        yield from run
    except Exception as error:
        if isinstance(error, BrokenExecutor) or type(error).__name__ == "KilledWorker":
            raise RuntimeError(
                f"A worker process died, perhaps for lack of memory. {_RUN_AGAIN}, with fewer "
                "workers if need be."
            ) from error
        raise


def release_workers() -> None:
    """End the local workers, which otherwise wait for the next run, and keep their memory."""
    get_reusable_executor(reuse=True).shutdown()


def _tagged(
    function: Callable[..., Any], config: dict[str, Any], tag: Any, arguments: tuple[Any, ...]
) -> tuple[Any, Any]:
    with config_context(**config):  # scikit-learn's settings do not reach another process.
        return tag, function(*arguments)


@contextmanager
def _quiet_stop() -> Iterator[None]:
    """On a stop, joblib's own thread can trip over a task that it has just dropped."""
    usual = threading.excepthook

    def hook(fault: threading.ExceptHookArgs) -> None:
        if (fault.exc_type, type(fault.thread).__name__) != (KeyError, "_ExecutorManagerThread"):
            usual(fault)

    threading.excepthook = hook
    try:
        yield
    finally:
        threading.excepthook = usual


def _here_and_on_other_cores(work: Callable[..., Any], tasks: Tasks) -> Finished:
    """This process works too: it need not wait for workers to start, and saves the memory of one.

    joblib's `Parallel` would leave it idle, so the workers are those of joblib's own executor.
    """
    waiting = iter(tasks)
    start = time.monotonic()
    for task in waiting:
        yield work(*task)
        if time.monotonic() - start > SECONDS_ALONE:
            break
    else:
        return

    n_workers = max(cpu_count() - 1, 1)
    pool = ProcessPoolExecutor(n_workers, initializer=start_worker, initargs=(os.getpid(),))
    sent: dict[Any, Any] = {}  # each future with its task
    with _quiet_stop():
        try:
            for task in waiting:
                if len(sent) < TASKS_AHEAD * n_workers:
                    sent[pool.submit(work, *task)] = task
                    continue
                yield work(*task)
                for future in [future for future in sent if future.done()]:
                    del sent[future]
                    yield future.result()
            # Rather than wait for a worker that may still be starting, meet it from the other end.
            for future, task in reversed(sent.items()):
                yield future.result() if future.done() else work(*task)
        finally:
            pool.shutdown(kill_workers=True)


def _locally(work: Callable[..., Any], tasks: Tasks, n_jobs: int) -> Finished:
    # Results travel back one at a time, so that an interruption loses none that is finished.
    parallel = Parallel(
        n_jobs,
        return_as="generator_unordered",
        batch_size=1,
        pre_dispatch="4*n_jobs",
        max_nbytes=None,
        initializer=start_worker,
        initargs=(os.getpid(),),
    )
    results = parallel(delayed(work)(*task) for task in tasks)
    with _quiet_stop():
        try:
            for result in results:  # noqa: UP028 (`yield from` would close it, with a warning)
                yield result
        finally:
            with warnings.catch_warnings(action="ignore"):  # joblib's, about cancelled tasks.
                results.close()


def _on_cluster(work: Callable[..., Any], tasks: Tasks, address: str) -> Finished:
    """Each task carries its data, so that another worker can repeat it. joblib's backend leaves
    the data on one worker, and passes over a cluster of one thread."""
    waiting = iter(tasks)
    running: set[Any] = set()
    with _connected(address) as client:
        while True:
            with _explain_loss(client, address):
                threads = _count_threads(client)
            if not threads:
                message = f"The Dask scheduler at {address} has no worker. {_RUN_AGAIN}."
                raise ConnectionError(message)
            room = max(4 * threads - len(running), 0)
            # As a partial, or Dask would search the arguments for tasks of its own.
            jobs = [partial(work, *task) for task in islice(waiting, room)]
            if room and not jobs and not running:
                return
            with _explain_loss(client, address):
                with warnings.catch_warnings(action="ignore"):  # Its advice to scatter large data.
                    running |= {client.submit(job, pure=False) for job in jobs}
                results = _take_finished(client, running)
            yield from results
            for future in running:
                if future.status == "error":
                    raise future.exception()  # The task's own, even if it looks like a loss.


@contextmanager
def _connected(address: str) -> Iterator[Any]:
    """A Dask client, which is closed at the end."""
    try:
        from distributed import Client
    except ImportError as error:
        raise ValueError("A scheduler needs Dask: install clincompare's 'dask' extra.") from error
    try:
        client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except OSError as error:
        raise ConnectionError(f"No Dask scheduler answers at {address}.") from error
    with _quiet_client():
        try:
            yield client
        finally:
            with suppress(OSError):  # A lost scheduler does not answer the farewell.
                client.close(timeout=CONNECT_SECONDS)


@contextmanager
def _quiet_client() -> Iterator[None]:
    """Dask logs a traceback for each broken connection, where `_explain_loss` says it once."""
    with ExitStack() as undo:
        for name in ("distributed.client", "distributed.batched"):
            logger = logging.getLogger(name)
            undo.callback(logger.setLevel, logger.level)
            logger.setLevel(logging.CRITICAL)
        yield


@contextmanager
def _explain_loss(client: Any, address: str) -> Iterator[None]:
    """Dask tells of a lost scheduler in many ways, according to what it was doing just then."""
    try:
        yield
    except Exception as error:
        if client.status == "running" and not isinstance(error, OSError | CancelledError):
            raise
        message = f"The Dask scheduler at {address} was lost. {_RUN_AGAIN} once it is back."
        raise ConnectionError(message) from error


def _count_threads(client: Any) -> int:
    """The threads of all workers, after some wait if there are none.

    Dask's `wait_for_workers` would wait for ever for a scheduler that has fallen silent.
    """
    deadline = time.monotonic() + CONNECT_SECONDS
    while True:
        threads = sum(client.nthreads(callback_timeout=SILENT_SECONDS).values())
        if threads or time.monotonic() > deadline:
            return threads
        time.sleep(0.1)


def _take_finished(client: Any, running: set[Any]) -> list[Any]:
    """Wait a while for results, and take their futures out of `running`."""
    from distributed import wait

    results = []
    # What is late stays in `running`, and the next round finds out if the scheduler is there.
    with suppress(TimeoutError), client.as_current():
        wait(running, timeout=CONNECT_SECONDS, return_when="FIRST_COMPLETED")
        for future in list(running):
            if future.status == "finished":
                results.append(future.result(timeout=CONNECT_SECONDS))
                running.remove(future)
    return results
