from pathlib import Path

import pytest


@pytest.fixture
def capture():
    """What templates/kernels/compile.py wrote for one kernel, before any repair."""
    return Path(__file__).with_name("unrepaired-fill-float32-2d.spv")
