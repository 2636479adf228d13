import threading
from itertools import count

import pytest

from crossglass.inference.interleave import LEAD, interleave


@pytest.mark.parametrize("workers", [1, 2, 5])
def test_every_item_comes_once_and_in_its_tasks_order(workers):
    tasks = [[(task, n) for n in range(size)] for task, size in enumerate([40, 0, 3, 100])]
    items = list(interleave(tasks, workers))
    assert [[item for item in items if item[0] == n] for n in range(4)] == tasks


def test_a_failure_reaches_the_reader_and_stops_the_rest():
    threads = threading.active_count()
    with pytest.raises(ZeroDivisionError):
        list(interleave([count(), (1 // n for n in (2, 1, 0))], 2))
    assert threading.active_count() == threads


def test_workers_do_not_run_far_past_a_reader_who_leaves():
    tasks = [count(), count()]
    items = interleave(tasks, 2)
    next(items)
    items.close()
    assert sum(map(next, tasks)) <= LEAD + 4
