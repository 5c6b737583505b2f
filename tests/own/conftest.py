import pytest

from mllab.runs.own.guard import Guard


@pytest.fixture(autouse=True)
def no_process_is_left():
    yield
    Guard.dismiss()
