import multiprocessing

import pytest


@pytest.fixture(autouse=True)
def no_process_is_left():
    """The one that ran the code waits for another run, until the program that started it ends."""
    before = multiprocessing.active_children()
    yield
    for child in set(multiprocessing.active_children()) - set(before):
        child.kill()
        child.join()
