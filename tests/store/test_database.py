from contextlib import closing
from pathlib import PurePosixPath, PureWindowsPath

import pytest

from tourney.store.database import Database, file_uri


@pytest.mark.parametrize(
    ("path", "uri"),
    [
        (PurePosixPath("/runs/a b?#%é"), "file:///runs/a%20b%3F%23%25%C3%A9"),
        (PureWindowsPath(r"C:\runs\a"), "file:///C:/runs/a"),
        (PureWindowsPath(r"\\server\share\a"), "file:////server/share/a"),
    ],
)
def test_a_path_becomes_a_uri_without_a_host(path, uri):
    assert file_uri(path) == uri


def test_a_commit_is_flushed_out_of_the_drives_cache(tmp_path):
    (tmp_path / "a?#%.sqlite").touch()
    with closing(Database(tmp_path / "a?#%.sqlite")) as database:
        assert database.value("PRAGMA fullfsync") == 1
