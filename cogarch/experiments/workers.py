"""Playing runs in this process, in joblib's, or on a Dask cluster. They finish in any order."""

from __future__ import annotations

import logging
import os
import secrets
import signal
import tempfile
import threading
import time
from collections.abc import Generator, Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import TypeAlias

from cogarch.errors import CogarchError
from cogarch.experiments.runs import Label, Run, RunRecord
from cogarch.extras import require

Finished: TypeAlias = Generator[tuple[Label, RunRecord], None, None]
LOOPBACK = "127.0.0.1"


def play(runs: Mapping[Label, Run], jobs: int, dask: bool) -> Finished:
    """Yield the label and the record of each run as it finishes."""
    jobs = min(jobs, len(runs))
    if dask and runs:
        yield from _on_dask(runs, jobs)
    elif jobs > 1:
        yield from _on_joblib(runs, jobs)
    else:
        yield from (_labelled(label, run) for label, run in runs.items())


def _labelled(label: Label, run: Run) -> tuple[Label, RunRecord]:
    return label, run.record()


def _on_joblib(runs: Mapping[Label, Run], jobs: int) -> Finished:
    from joblib import Parallel, delayed, parallel_config
    from joblib.externals.loky.process_executor import TerminatedWorkerError

    # joblib reuses workers that were started alike, and those may hold a module since edited.
    start = {"initializer": _serve, "initargs": (os.getpid(), secrets.token_hex())}
    with parallel_config("loky", max_nbytes=None, **start):
        parallel = Parallel(jobs, return_as="generator_unordered", batch_size=1)
        with _noticing(TerminatedWorkerError):
            yield from parallel(delayed(_labelled)(label, run) for label, run in runs.items())


@contextmanager
def _noticing(death: type[Exception]) -> Iterator[None]:
    try:
        yield
    except death as error:
        cause = "a worker process died, perhaps for lack of memory: try again, or with fewer jobs"
        raise CogarchError(cause) from error


def _serve(parent: int, _experiment: str) -> None:
    """Leave Ctrl-C to the parent, and do not outlive it if it is killed."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.5)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()


def _on_dask(runs: Mapping[Label, Run], jobs: int) -> Finished:
    distributed, dask = require("distributed", "dask"), require("dask", "dask")
    require("cryptography", "dask")
    # Dask always starts its HTTP servers, so they are left with nothing to serve.
    routes = "distributed.scheduler.http.routes", "distributed.worker.http.routes"
    with (
        dask.config.set(dict.fromkeys(routes, ())),
        tempfile.TemporaryDirectory() as scratch,
        distributed.LocalCluster(
            n_workers=jobs,
            threads_per_worker=1,
            host=LOOPBACK,
            security=True,  # or any other user of the machine could run code on it
            dashboard_address=f"{LOOPBACK}:0",
            scheduler_kwargs={"dashboard": False},
            memory_limit=0,  # the agent has a bound of its own
            local_directory=scratch,
            silence_logs=logging.CRITICAL,
        ) as cluster,
        distributed.Client(cluster, set_as_default=False) as client,
        _noticing(distributed.KilledWorker),
    ):
        futures = [client.submit(_labelled, label, run, pure=False) for label, run in runs.items()]
        try:
            for future in distributed.as_completed(futures, loop=client.loop):
                yield future.result()
        except BaseException:
            for nanny in list(cluster.workers.values()):  # or Dask waits seconds for each run
                with suppress(TimeoutError):
                    cluster.sync(nanny.close, timeout=0.2)
            raise
