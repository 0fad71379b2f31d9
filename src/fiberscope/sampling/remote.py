"""Running chains on a user's executor, whose workers may be other processes or machines.

A worker prepares the job once and keeps it. After that only the chains travel.
"""

import io
import pickle
import threading
import uuid
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_EXCEPTION, Future, ThreadPoolExecutor, wait
from contextlib import contextmanager
from typing import Any

import cloudpickle

from fiberscope.errors import FiberscopeError, InputError, Remedy
from fiberscope.kernels.chain import Gate

JOBS_KEPT = 4
_jobs: dict[str, Any] = {}  # on a worker, by key; the most recently used comes last
_jobs_lock = threading.Lock()


class RemoteWorkers:
    """Sends tasks to a user's executor, which it never shuts down. It serves one job."""

    is_local = False

    def __init__(self, executor: Any, gate: Gate, stop_if_closed: Gate) -> None:
        self._client = executor if hasattr(executor, "get_executor") else None
        self._executor = executor.get_executor(pure=False) if self._client else executor
        self._gate, self._stop_if_closed, self._key = gate, stop_if_closed, uuid.uuid4().hex
        self._packed_job: Any = None

    def run(self, task: Callable[..., Any], shared: Any, calls: Sequence[tuple]) -> list[Any]:
        if isinstance(self._executor, ThreadPoolExecutor):
            # A pause must not block these threads: they have other users, and Python joins them.
            gate = self._stop_if_closed
            return self._map(task, [(shared, *arguments, gate) for arguments in calls])
        is_first = self._packed_job is None
        if is_first:
            self._packed_job = self._pack_job(shared)
        packed = [_pack((task, arguments), shared) for arguments in calls]
        offered = self._packed_job if is_first or self._client else None
        replies = self._map(_work, [(self._key, offered, call) for call in packed])
        unserved = [k for k, reply in enumerate(replies) if reply is None]
        resent = self._map(_work, [(self._key, self._packed_job, packed[k]) for k in unserved])
        for k, reply in zip(unserved, resent, strict=True):
            replies[k] = reply
        return [_unpack(reply, shared) for reply in replies]

    def close(self) -> None:
        self._packed_job = None

    def _pack_job(self, job: Any) -> Any:
        packed = packed_for_workers(job)
        with self._explaining_failure():
            # As a task's result, unlike scattered data, it outlives the workers that hold it.
            return self._client.submit(bytes, packed, pure=False) if self._client else packed

    def _map(self, function: Callable[..., Any], calls: Sequence[tuple]) -> list[Any]:
        futures: list[Future] = []
        self._gate()
        with self._explaining_failure():
            try:
                for arguments in calls:
                    futures.append(self._executor.submit(function, *arguments))
                while pending := [future for future in futures if not future.done()]:
                    finished = wait(pending, 0.05, FIRST_EXCEPTION).done
                    self._check_connection()
                    for future in finished:
                        future.result()
                    self._gate()
                return [future.result() for future in futures]
            finally:
                for future in futures:
                    future.cancel()

    def _check_connection(self) -> None:
        """Dask never ends a task that was on its way when the scheduler went."""
        if self._client and (self._client.status != "running" or self._packed_job.cancelled()):
            raise ConnectionError("the scheduler was lost")

    @contextmanager
    def _explaining_failure(self) -> Iterator[None]:
        try:
            yield
        except FiberscopeError, MemoryError:
            raise
        except Exception as error:
            self._stop_if_closed()
            cause = f"{type(error).__name__}: {error}".removesuffix(": ")
            raise FiberscopeError(
                f"The executor failed ({cause}). Check that it is running "
                "and that its workers have this release of fiberscope. With ",
                Remedy(checkpoint=...),
                ", repeating the call goes on from where it stopped.",
            ) from error


def _work(key: str, packed_job: bytes | None, packed_call: bytes) -> bytes | None:
    """Run one task on a worker. None asks for it again, with the job."""
    with _jobs_lock:
        job = _jobs.pop(key, None)
        if job is None:
            if packed_job is None:
                return None
            job = pickle.loads(packed_job)
        _jobs[key] = job
        if len(_jobs) > JOBS_KEPT:
            del _jobs[next(iter(_jobs))]
    task, arguments = _unpack(packed_call, job)
    return _pack(task(job, *arguments), job)


def _pack(value: Any, job: Any) -> bytes:
    """Pickle without the job's problem, which both sides have.

    Arrays inside a pickle come back as writable as they were. An executor's own transport may
    make them read-only, and Numba would compile everything again for those.
    """

    class Packer(pickle.Pickler):
        def persistent_id(self, item: object) -> str | None:
            return "problem" if item is job.problem else None

    packed = io.BytesIO()
    Packer(packed, protocol=5).dump(value)
    return packed.getvalue()


def _unpack(packed: bytes, job: Any) -> Any:
    class Unpacker(pickle.Unpickler):
        def persistent_load(self, name: str) -> Any:
            return job.problem

    return Unpacker(io.BytesIO(packed)).load()


def packed_for_workers(work: object) -> bytes:
    """Return work as bytes, or say why it cannot leave this process."""
    try:
        return cloudpickle.dumps(work, protocol=5)
    except Exception as error:
        raise InputError(
            f"A statistic or a label cannot be sent to the workers ({error}). Keep open files, "
            "locks and the like out of it, or leave out ",
            Remedy(executor=...),
            ".",
        ) from error
