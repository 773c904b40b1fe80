"""Sharing a sweep's donors or pairs among threads."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass

from threadpoolctl import threadpool_limits


@dataclass(frozen=True)
class Workers:
    count: int
    map: Callable

    def split(self, length: int, smallest: int, largest: int | None = None) -> list[slice]:
        """A range cut into tasks. They shrink, so that threads of unequal speed end together."""
        tasks, start = [], 0
        while start < length:
            left = length - start
            share = left // (2 * self.count - 1)
            size = max(min(share, largest or share), smallest, 1)
            # A remainder that is too small for a task joins the last one.
            size = left if left - size < smallest else size
            tasks.append(slice(start, start + size))
            start += size
        return tasks


@contextmanager
def start_workers(threads: int) -> Iterator[Workers]:
    """Threads that each run a serial BLAS, since BLAS shares thin products poorly."""
    if threads == 1:
        yield Workers(1, map)
        return
    with threadpool_limits(1), ThreadPoolExecutor(threads) as pool:
        yield Workers(threads, pool.map)
