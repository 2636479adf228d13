"""Several generators at once, seen as one."""

from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain
from queue import Empty, Queue
from threading import Event, Thread
from typing import TypeVar

T = TypeVar("T")
LEAD = 16  # items by which the workers may be ahead of the reader


def interleave(tasks: Iterable[Iterable[T]], workers: int) -> Iterator[T]:
    """The tasks' items as they come. The workers pause with the reader, and stop when it does."""
    if workers == 1:
        yield from chain.from_iterable(tasks)
        return
    waiting, stop = deque(tasks), Event()
    made: Queue[tuple[T] | BaseException | None] = Queue(LEAD)

    def work() -> None:
        ending = None
        try:
            while (task := _take(waiting)) is not None:
                for item in task:
                    made.put((item,))
                    if stop.is_set():
                        return
        except BaseException as error:
            ending = error
        finally:
            made.put(ending)

    threads = [Thread(target=work, daemon=True) for _ in range(workers)]
    for thread in threads:
        thread.start()
    try:
        while workers:
            message = made.get()
            if isinstance(message, tuple):
                yield message[0]
                continue
            workers -= 1
            if message:
                raise message
    finally:
        stop.set()
        while workers and any(thread.is_alive() for thread in threads):
            with suppress(Empty):
                workers -= not isinstance(made.get(timeout=0.1), tuple)
        for thread in threads:
            thread.join()


def _take(waiting: deque[T]) -> T | None:
    with suppress(IndexError):
        return waiting.popleft()
    return None
