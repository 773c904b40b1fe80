from hypothesis import given
from hypothesis import strategies as st

from surgepic.surge.workers import Workers


@given(st.integers(1, 16), st.integers(0, 500), st.integers(0, 40), st.none() | st.integers(1, 90))
def test_tasks_cover_the_range_once_and_keep_to_their_sizes(threads, length, smallest, largest):
    tasks = [range(length)[task] for task in Workers(threads, map).split(length, smallest, largest)]
    assert [index for task in tasks for index in task] == list(range(length))
    for task in tasks:
        assert len(task) >= min(length, max(smallest, 1))
        assert len(task) <= max(largest or length, smallest) + smallest
