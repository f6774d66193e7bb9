import pytest
from shapes import collection

import shapeprint as sp


@pytest.fixture
def write_folder(tmp_path):
    def write(each):
        for name, shape in collection(each).items():
            (tmp_path / "models" / name).parent.mkdir(parents=True, exist_ok=True)
            sp.write(tmp_path / "models" / name, shape)
        return tmp_path / "models"

    return write


@pytest.fixture
def folder(write_folder):
    return write_folder(4)
