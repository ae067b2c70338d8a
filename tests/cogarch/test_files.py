import errno
import os
import stat
import threading

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cogarch import files
from cogarch.errors import SourceError
from cogarch.files import check_writable, decode, read_text, write_atomically


@pytest.mark.parametrize("text", ["", "a", "é", "|ç|", "; Größe\n#@$.#\n", "£5 ½"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32", "latin-1"])
def test_short_files_in_every_encoding(text, encoding):
    assert decode(text.encode(encoding), "file") == text


@given(st.text(st.characters(codec="utf-8", exclude_characters="\0\r\ufeff")))
def test_any_unicode_survives(text):
    assert decode(text.encode(), "file") == text
    assert decode(f"\ufeff{text}".encode("utf-16-be"), "file") == text


def test_line_ends_and_windows_punctuation():
    assert decode(b"a\r\nb\rc\n\x93d\x94", "file") == "a\nb\nc\n“d”"


def test_binary_and_huge_files_are_refused(tmp_path, monkeypatch):
    (tmp_path / "a.zip").write_bytes(b"PK\3\4\0\0")
    with pytest.raises(SourceError, match=r"a\.zip: this is not a text file"):
        read_text(tmp_path / "a.zip")
    monkeypatch.setattr(files.text, "MAX_TEXT_BYTES", 5)
    with pytest.raises(SourceError, match="larger than"):
        read_text(tmp_path / "a.zip")


@pytest.fixture
def old(tmp_path):
    path = tmp_path / "old"
    path.write_bytes(b"old")
    return path


def save(path, data=b"new"):
    with write_atomically(path) as file:
        file.write(data)


def test_the_old_file_stands_until_the_new_one_is_whole(old):
    with write_atomically(old) as file:
        file.write(b"new")
        file.flush()
        assert old.read_bytes() == b"old"
    assert old.read_bytes() == b"new"


@pytest.mark.parametrize("failure", [KeyboardInterrupt(), OSError(errno.ENOSPC, "Disk full")])
def test_a_failed_save_leaves_the_old_file_and_no_litter(old, monkeypatch, failure):
    def fail(_descriptor):
        raise failure

    monkeypatch.setattr(os, "fsync", fail)
    with pytest.raises(type(failure)):
        save(old)
    assert list(old.parent.iterdir()) == [old]
    assert old.read_bytes() == b"old"


def test_links_and_permissions_are_kept(old):
    old.chmod(0o640)
    link = old.with_name("link")
    link.symlink_to(old.name)
    save(link)
    assert link.is_symlink()
    assert (old.read_bytes(), stat.S_IMODE(old.stat().st_mode)) == (b"new", 0o640)


def test_a_new_file_has_the_usual_permissions(old):
    new = old.with_name("n" * 250)
    save(new)
    assert new.stat().st_mode == old.stat().st_mode


def test_a_pipe_is_written_to_and_not_replaced(tmp_path):
    pipe, received = tmp_path / "pipe", []
    os.mkfifo(pipe)
    reader = threading.Thread(target=lambda: received.append(pipe.read_bytes()), daemon=True)
    reader.start()
    save(pipe)
    reader.join(10)
    assert received == [b"new"]
    assert pipe.is_fifo()


@pytest.mark.parametrize("name", ["missing/new", "old/new", ".", "folder/", "n" * 300], ids=len)
def test_unwritable_paths_are_found_early_and_named(old, name):
    path = f"{old.parent}/{name}"
    with pytest.raises(OSError) as caught:
        check_writable(path)
    assert caught.value.filename == path
    assert list(old.parent.iterdir()) == [old]
