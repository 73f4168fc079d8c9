"""Preparing the next piece of work while the present one is in use."""

from collections.abc import Callable, Generator, Iterable
from concurrent.futures import ThreadPoolExecutor


def one_ahead[Item, Result](
    work: Callable[[Item], Result], items: Iterable[Item]
) -> Generator[Result]:
    """Like `map`, on another thread. It keeps no result that it has handed out."""
    with ThreadPoolExecutor(1) as worker:
        waiting = []
        for item in items:
            waiting.append(worker.submit(work, item))
            if len(waiting) > 1:
                yield waiting.pop(0).result()
        if waiting:
            yield waiting.pop().result()
