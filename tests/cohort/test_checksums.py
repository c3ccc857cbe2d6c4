import os
import shutil
import time
from types import SimpleNamespace

import pytest

from pancan.cohort import checksums
from pancan.cohort.checksums import Checksums
from pancan.core.files import file_digest
from pancan.core.workers import start_workers


@pytest.fixture
def disk(tmp_path, monkeypatch):
    """A file on a drive that keeps change times, and `run`, which says whether it had to read the file."""
    path, memory, reads = tmp_path / "patient one.bin", tmp_path / "run/checksums.json", []
    path.write_bytes(b"first")
    drives = [SimpleNamespace(mountpoint="/", fstype="ext4")]
    monkeypatch.setattr("psutil.disk_partitions", lambda all: drives)
    monkeypatch.setattr(checksums, "file_digest", lambda file: reads.append(file) or file_digest(file))
    monkeypatch.setattr(checksums, "SETTLED_SECONDS", 0.03)

    def run(file=path):
        time.sleep(0.05)
        reads.clear()
        taken = Checksums(memory)
        with start_workers(1) as workers:
            taken.take({"a": [file]}, workers)
        taken.save()
        assert taken.taken(file) == file_digest(file)
        return bool(reads)

    return SimpleNamespace(path=path, memory=memory, drives=drives, run=run)


def test_an_unchanged_file_is_read_once_and_its_place_is_not_recorded(disk):
    assert [disk.run(), disk.run(), disk.run()] == [True, False, False]
    assert "patient" not in disk.memory.read_text()


@pytest.mark.parametrize("change", [shutil.copy2, os.replace])
def test_a_change_that_keeps_size_and_time_is_seen(disk, change):
    other, before = disk.path.with_name("other"), disk.path.stat()
    other.write_bytes(b"other")
    os.utime(other, ns=(before.st_atime_ns, before.st_mtime_ns))
    disk.run()
    change(other, disk.path)
    assert (disk.path.stat().st_size, disk.path.stat().st_mtime_ns) == (before.st_size, before.st_mtime_ns)
    assert disk.run()


def test_a_link_that_points_elsewhere_is_seen(disk):
    link, other = disk.path.with_name("link"), disk.path.with_name("other")
    other.write_bytes(b"other")
    link.symlink_to(disk.path)
    disk.run(link)
    link.unlink()
    link.symlink_to(other)
    assert disk.run(link)


def test_a_file_that_could_change_again_within_the_clocks_tick_is_not_remembered(disk, monkeypatch):
    monkeypatch.setattr(checksums, "SETTLED_SECONDS", 60)
    assert [disk.run(), disk.run()] == [True, True]


@pytest.mark.parametrize("file_system", ["exfat", "fuse.sshfs", "NTFS"])
def test_nothing_is_remembered_of_a_drive_whose_times_can_be_set_back(disk, file_system):
    disk.drives.append(SimpleNamespace(mountpoint=str(disk.path.resolve().parent), fstype=file_system))
    assert [disk.run(), disk.run()] == [True, True]


@pytest.mark.parametrize("content", ["", '{"cut', "[1]", "null"])
def test_a_damaged_memory_is_made_anew(disk, content):
    disk.run()
    disk.memory.write_text(content)
    assert [disk.run(), disk.run()] == [True, False]
