"""Preparing the next piece of work while the present one is in use."""

from collections.abc import Callable, Generator, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")


def one_ahead(
    work: Callable[[Item], Result], items: Iterable[Item]
) -> Generator[Result, None, None]:
    """Like `map`, on another thread. It keeps no result that it has handed out."""
    with ThreadPoolExecutor(1) as worker:
        waiting = []
        for item in items:
            waiting.append(worker.submit(work, item))
            if len(waiting) > 1:
                yield waiting.pop(0).result()
        if waiting:
            yield waiting.pop().result()
