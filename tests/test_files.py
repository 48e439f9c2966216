"""A file is written whole or not at all."""

import errno
import os
import stat
from pathlib import Path

import pytest

from accviz import InputError
from accviz._files import write_atomically

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs links, modes and pipes")


@pytest.fixture
def earlier(tmp_path):
    path = tmp_path / "rule.json"
    path.write_text("earlier")
    return path


def test_text_replaces_the_earlier_file_as_utf_8_and_nothing_else_is_left(earlier):
    assert write_atomically(str(earlier), "猫\n") == earlier
    assert earlier.read_bytes() == b"\xe7\x8c\xab\n"
    assert list(earlier.parent.iterdir()) == [earlier]


@pytest.mark.parametrize(("owner", "step"), [(os, "fsync"), (Path, "replace")])
@pytest.mark.parametrize("error", [OSError(errno.ENOSPC, "No space left"), KeyboardInterrupt()])
def test_a_failed_write_leaves_the_earlier_file_whole(earlier, monkeypatch, owner, step, error):
    def fail(*_):
        raise error

    monkeypatch.setattr(owner, step, fail)
    with pytest.raises(type(error)) as caught:
        write_atomically(earlier, "later")
    assert earlier.read_text() == "earlier"
    assert list(earlier.parent.iterdir()) == [earlier]
    if isinstance(error, OSError):
        assert (caught.value.errno, caught.value.filename) == (errno.ENOSPC, str(earlier))


@pytest.mark.parametrize(
    ("name", "cause"),
    [("absent/rule.json", "does not exist"), (".", "is a folder"), ("a\0b", "null character")],
)
def test_a_path_that_cannot_be_a_file_is_refused_and_nothing_is_made(tmp_path, name, cause):
    with pytest.raises(InputError, match=cause):
        write_atomically(tmp_path / name, "text")
    assert list(tmp_path.iterdir()) == []


def test_an_open_file_is_not_a_path(earlier):
    with earlier.open() as file, pytest.raises(InputError, match="Pass a file name"):
        write_atomically(file, "text")


def test_the_longest_name_can_be_written(tmp_path):
    assert write_atomically(tmp_path / ("n" * 255), "text").read_text() == "text"


@posix_only
def test_a_link_and_the_mode_of_its_file_are_kept(earlier):
    earlier.chmod(0o600)
    link = earlier.with_name("link")
    link.symlink_to(earlier)
    write_atomically(link, "later")
    assert link.is_symlink()
    assert (earlier.read_text(), stat.S_IMODE(earlier.stat().st_mode)) == ("later", 0o600)


@posix_only
def test_a_pipe_is_not_replaced(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    with pytest.raises(InputError, match="not an ordinary file"):
        write_atomically(pipe, "text")
    assert pipe.is_fifo()


@posix_only
def test_a_read_only_file_a_loop_and_a_folders_name_are_refused(earlier, monkeypatch):
    monkeypatch.chdir(earlier.parent)
    earlier.chmod(0o444)
    Path("loop").symlink_to("loop")
    causes = {"rule.json": "read-only", "loop": "loops", "loop/a": "loops", "out/": "is a folder"}
    for name, cause in causes.items():
        with pytest.raises(InputError, match=cause):
            write_atomically(name, "later")
    assert earlier.read_text() == "earlier"
    assert {path.name for path in Path().iterdir()} == {"rule.json", "loop"}


def test_a_tilde_is_a_home_only_where_a_shell_would_say_so(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HOME", str(tmp_path))
    assert write_atomically("~/a", "text") == tmp_path / "a"
    assert write_atomically("~report.html", "text").resolve() == tmp_path / "~report.html"
