import errno
import os
import shutil
import stat
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest

from core.document.opening import sample_project
from core.errors import UserError
from core.files.atomic import refuse_to_overwrite, replacing, write_text
from core.files.project import load_project, save_project
from core.progress import Cancelled

posix = pytest.mark.skipif(os.name != "posix", reason="needs POSIX permissions and links")


@pytest.fixture
def old(tmp_path):
    path = tmp_path / "work.txt"
    path.write_text("old")
    return path


@pytest.mark.parametrize(
    ("fault", "raised"),
    [
        (OSError(errno.ENOSPC, "No space left"), UserError),
        (Cancelled(), Cancelled),
        (KeyboardInterrupt(), KeyboardInterrupt),
    ],
)
def test_a_failed_write_leaves_the_old_file_and_nothing_else(old, fault, raised):
    with pytest.raises(raised), replacing(old) as file:
        file.write(b"half")
        raise fault
    assert old.read_text() == "old"
    assert list(old.parent.iterdir()) == [old]


@posix
def test_a_disk_that_fills_up_gives_a_message(old):
    code = (
        "import resource, sys; from main import main;"
        "resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000));"
        "sys.exit(main(['fit', '--sample', 'boston', '--save', sys.argv[1]]))"
    )
    done = subprocess.run([sys.executable, "-B", "-c", code, old], capture_output=True, text=True)
    assert (done.returncode, done.stderr.count("\n")) == (2, 1)
    assert "could not be saved" in done.stderr
    assert old.read_text() == "old"
    assert list(old.parent.iterdir()) == [old]


def test_a_folder_that_refuses_new_files_gives_a_message(old, monkeypatch):
    def refuse(*_):
        raise PermissionError(errno.EACCES, "Permission denied")

    with monkeypatch.context() as patch, pytest.raises(UserError, match=r"permission denied.*another folder"):
        patch.setattr(type(old), "open", refuse)
        write_text("new", old)
    assert old.read_text() == "old"


def test_a_read_only_file_a_folder_and_a_missing_folder_are_refused(old):
    old.chmod(0o444)
    for path, reason in (
        (old, "read-only"),
        (old.parent, "folder"),
        (old.parent / "no" / "x", "folder exists"),
    ):
        with pytest.raises(UserError, match=reason):
            write_text("new", path)
    assert old.read_text() == "old"


@posix
def test_permissions_are_the_old_files_or_those_of_any_new_file(old):
    fresh = old.with_name("n" * 250)
    write_text("new", fresh)
    assert fresh.stat().st_mode == old.stat().st_mode
    old.chmod(0o640)
    write_text("new", old)
    assert (old.read_text(), stat.S_IMODE(old.stat().st_mode)) == ("new", 0o640)


@posix
def test_links(old):
    soft, hard = old.with_name("soft"), old.with_name("hard")
    soft.symlink_to(old)
    hard.hardlink_to(old)
    for alias in (soft, hard, old.parent / ".." / old.parent.name / old.name):
        with pytest.raises(UserError, match="overwrite"):
            refuse_to_overwrite(alias, None, old)
    write_text("new", soft)
    assert soft.is_symlink() and old.read_text() == "new"


def test_a_drive_without_file_ids_can_be_saved_on_twice(old, monkeypatch):
    def without_id(status):
        return os.stat_result((status.st_mode, 0, 0, *status[3:]))

    real_stat, real_fstat = type(old).stat, os.fstat
    (other := old.with_name("other.txt")).write_text("other")
    with monkeypatch.context() as patch:
        patch.setattr(type(old), "stat", lambda path, **options: without_id(real_stat(path, **options)))
        patch.setattr(os, "fstat", lambda stream: without_id(real_fstat(stream)))
        refuse_to_overwrite(old, other)
        write_text("new", old)
        with pytest.raises(UserError, match="would overwrite"):
            refuse_to_overwrite(old, old.parent / "." / old.name)
    assert old.read_text() == "new"


@pytest.mark.parametrize("name", ["con.csv", "NUL", "Com1.tar.gz", "aux .txt", "lpt9.dlab", "homes:2.csv"])
def test_a_name_that_windows_reserves_gets_a_message(tmp_path, monkeypatch, name):
    monkeypatch.setattr("core.files.atomic._IS_WINDOWS", True)
    with pytest.raises(UserError, match="Windows does not allow"):
        write_text("new", tmp_path / name)
    write_text("new", tmp_path / "console.csv")
    assert [path.name for path in tmp_path.iterdir()] == ["console.csv"]


def failing_with(code):
    def fail(*_, **__):
        raise OSError(code, os.strerror(code))

    return fail


@pytest.fixture(params=["real", "mock"])
def drop_box(request, old, monkeypatch):
    """The folder of `old`, in which files can now be created, but neither renamed nor deleted."""
    if request.param == "mock":
        with monkeypatch.context() as patch:
            for name in ("rename", "replace", "unlink", "rmdir"):
                patch.setattr(Path, name, failing_with(errno.EPERM))
            yield old.parent
        return
    if not shutil.which("chattr") or subprocess.run(["chattr", "+a", old.parent]).returncode:
        pytest.skip("an append-only folder cannot be made here")
    yield old.parent
    subprocess.run(["chattr", "-a", old.parent], check=True)


def test_a_drop_box_takes_new_files_and_new_versions_and_keeps_no_draft(drop_box, old):
    for text in ("a longer version", "short"):
        write_text(text, old)
        save_project(replace(sample_project(), notes=text), drop_box / "hand-in.dlab")
        assert old.read_text() == load_project(drop_box / "hand-in.dlab").notes == text
    assert sorted(path.name for path in drop_box.iterdir()) == ["hand-in.dlab", "work.txt"]


def test_a_cancelled_or_failed_save_in_a_drop_box_leaves_the_old_file(drop_box, old, monkeypatch):
    with pytest.raises(Cancelled), replacing(old) as file:
        file.write(b"half")
        raise Cancelled
    assert old.read_text() == "old"
    monkeypatch.setattr(os, "fsync", failing_with(errno.ENOSPC))
    with pytest.raises(UserError, match="Free some space"):
        write_text("a longer version", old)
    assert old.read_text() == "old" and list(drop_box.iterdir()) == [old]


def test_a_large_file_is_saved_in_a_drop_box_but_not_overwritten(drop_box):
    path, text = drop_box / "large.csv", "x" * 5_000_000
    write_text(text, path)
    with pytest.raises(UserError, match="cannot be replaced safely"):
        write_text("new", path)
    assert path.read_text() == text


@pytest.mark.parametrize("code", [errno.EACCES, errno.ENOTSUP])
def test_a_folder_that_allows_deleting_but_not_renaming_is_saved_in(old, monkeypatch, code):
    monkeypatch.setattr(Path, "replace", failing_with(code))
    for path in (old, old.with_name("new.txt")):
        write_text("new", path)
    assert [path.read_text() for path in old.parent.iterdir()] == ["new", "new"]


@pytest.mark.parametrize("code", [errno.EINVAL, errno.ENOTSUP, errno.ENOSYS])
def test_a_drive_without_fsync_is_saved_on(old, monkeypatch, code):
    monkeypatch.setattr(os, "fsync", failing_with(code))
    write_text("new", old)
    assert old.read_text() == "new"


def test_an_fsync_that_reports_a_real_fault_keeps_the_old_file(old, monkeypatch):
    monkeypatch.setattr(os, "fsync", failing_with(errno.EIO))
    with pytest.raises(UserError, match="could not be saved"):
        write_text("new", old)
    assert old.read_text() == "old" and list(old.parent.iterdir()) == [old]
