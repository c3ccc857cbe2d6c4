import errno
from pathlib import Path

import numpy as np
import pytest

from pancan.core.arrays import save_array

GRID = np.arange(24, dtype=np.float32).reshape(4, 6)


@pytest.mark.parametrize(
    "array", [GRID, GRID.T, GRID[::2, 1:], GRID.T[1:], GRID > 5, GRID[:0], GRID[0], GRID.reshape(2, 3, 4)[1]]
)
def test_numpy_reads_what_was_saved(tmp_path, array):
    save_array(tmp_path / "a.npy", array)
    np.testing.assert_array_equal(np.load(tmp_path / "a.npy"), array, strict=True)


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
def test_a_full_disk_is_named():
    with pytest.raises(OSError, match="No space") as caught:
        save_array(Path("/dev/full"), np.zeros(100_000))
    assert caught.value.errno == errno.ENOSPC
