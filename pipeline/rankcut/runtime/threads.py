"""Work on every core, with results in a fixed order. The threads see the caller's context, such as its wording."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextvars import copy_context
from typing import TypeVar

import polars as pl

Item = TypeVar("Item")
Result = TypeVar("Result")


def in_order(work: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
    """Like `map`. It stays only a little ahead of its reader, so neither items nor results pile up."""
    workers = pl.thread_pool_size()
    pending: deque[Future[Result]] = deque()
    pool = ThreadPoolExecutor(workers)
    try:
        for item in items:
            pending.append(pool.submit(copy_context().run, work, item))
            if len(pending) > workers:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)


def one_ahead(items: Iterator[Item]) -> Iterator[Item]:
    """The items, none of which is None. Another thread makes each while the reader works on the one before."""
    context = copy_context()
    with ThreadPoolExecutor(1) as pool:
        coming = pool.submit(context.run, next, items, None)
        while (item := coming.result()) is not None:
            coming = pool.submit(context.run, next, items, None)
            yield item
