"""Fetches the three data sets of the R package wevid, whose licence keeps them out of woelib."""

import hashlib
import os
from pathlib import Path

from platformdirs import user_cache_path

from woelib.errors import DataUnavailable, unknown

SOURCE = (
    "https://raw.githubusercontent.com/cran/wevid/7e0643b1604e14591a54bfd8b43767f8acb11195/data"
)
SHA256 = {
    "cleveland": "a99adcfc13a4877dce0bb8d531fafa7a7c09808c0d64a8eac85c9d4b9b53dfd7",
    "pima": "0335f3b6c3b740bd3045669d443f536892aff81bb9e2ebd73a62a40bcfcd9ebe",
    "fitonly": "83ccd2656442d21d25b4f39ac5abbbcbc1408842ba9f06e470cdd7aacab54c3b",
}
TIMEOUT_SECONDS = 4


def data_folder() -> Path:
    return Path(os.environ.get("WOELIB_DATA") or user_cache_path("woelib")).expanduser().resolve()


def fetch(name: str) -> Path:
    """The path of a wevid data set, downloaded if it is not yet in the data folder."""
    if name not in SHA256:
        raise unknown("dataset", name, SHA256)
    path = data_folder() / f"{name}.rda"
    url = f"{SOURCE}/{path.name}"

    def unavailable(reason: str) -> DataUnavailable:
        return DataUnavailable(
            f"The wevid data set {path.name} is not available: {reason}. "
            f"Save {url} in a folder, and set WOELIB_DATA to that folder."
        )

    if not path.exists():
        if os.environ.get("WOELIB_OFFLINE", "0") not in ("", "0"):
            raise unavailable("WOELIB_OFFLINE forbids the download")
        import pooch

        pooch.get_logger().setLevel("WARNING")
        downloader = pooch.HTTPDownloader(timeout=TIMEOUT_SECONDS)
        try:
            pooch.retrieve(url, SHA256[name], path.name, path.parent, downloader=downloader)
        except (OSError, ValueError) as error:
            raise unavailable(f"the download failed ({type(error).__name__})") from None
    # Checked here, because pooch would replace a file of the user's that has the same name.
    if hashlib.sha256(path.read_bytes()).hexdigest() != SHA256[name]:
        raise unavailable("the file of that name in the data folder is not wevid 0.6.2's")
    return path
