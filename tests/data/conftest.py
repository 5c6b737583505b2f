import pytest

from mllab.data.reading.files import read_file
from mllab.data.reading.options import Options


@pytest.fixture
def read(tmp_path):
    def read(content, name="data.csv", **chosen):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_file(tmp_path / name, Options(**chosen))

    return read
