import hashlib
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest

from woelib import downloads
from woelib.errors import DataUnavailable


@pytest.fixture
def served(tmp_path, monkeypatch):
    """A folder that a loopback server offers in place of the real source."""
    folder = tmp_path / "served"
    folder.mkdir()
    server = HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=folder))
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    monkeypatch.setattr(downloads, "SOURCE", f"http://127.0.0.1:{server.server_port}")
    monkeypatch.setitem(downloads.SHA256, "pima", hashlib.sha256(b"rows").hexdigest())
    monkeypatch.setenv("WOELIB_DATA", str(tmp_path / "data"))
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    monkeypatch.delenv("WOELIB_OFFLINE")
    yield folder
    server.shutdown()
    server.server_close()


def test_a_file_is_downloaded_once(served):
    (served / "pima.rda").write_bytes(b"rows")
    assert downloads.fetch("pima").read_bytes() == b"rows"
    (served / "pima.rda").unlink()
    assert downloads.fetch("pima").read_bytes() == b"rows"


@pytest.mark.parametrize("content", [None, b"tampered"])
def test_a_failed_download_leaves_nothing(served, content):
    if content:
        (served / "pima.rda").write_bytes(content)
    with pytest.raises(DataUnavailable, match="WOELIB_DATA"):
        downloads.fetch("pima")
    assert not list(downloads.data_folder().iterdir())


def test_offline_forbids_it(served, monkeypatch):
    (served / "pima.rda").write_bytes(b"rows")
    monkeypatch.setenv("WOELIB_OFFLINE", "1")
    with pytest.raises(DataUnavailable, match="WOELIB_OFFLINE"):
        downloads.fetch("pima")


def test_a_users_file_of_the_same_name_is_kept(served):
    (served / "pima.rda").write_bytes(b"rows")
    downloads.data_folder().mkdir()
    (downloads.data_folder() / "pima.rda").write_bytes(b"mine")
    with pytest.raises(DataUnavailable, match="not wevid"):
        downloads.fetch("pima")
    assert (downloads.data_folder() / "pima.rda").read_bytes() == b"mine"
