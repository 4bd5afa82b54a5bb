"""The output folder. A build replaces only its own files, and only once all of them are ready."""

import json
import re
import signal
from pathlib import Path

from woelib.errors import InputError
from woelib.publish.cache import Files
from woelib.publish.safely import handling_stops, write_whole

MANIFEST = ".woelib-files.json"
REFERENCE = Path("reports")
# A checkout holds these files of the reference report before any build has run.
COMMITTED = re.compile(r"figures/.+\.svg|tables/.+")


class Folder:
    """Its manifest lists the files that each part of the report (a chapter, the book) wrote."""

    def __init__(self, path: Path) -> None:
        self.path = path
        manifest = path / MANIFEST
        try:
            listed = json.loads(manifest.read_bytes()) if manifest.exists() else {}
        except ValueError:
            raise InputError(f"{manifest} is damaged. Build into another folder.") from None
        self._listed: dict[str, list[str]] = listed

    def earlier(self, part: str) -> Files | None:
        """What an earlier build wrote for this part, if all of it is still there."""
        paths = {name: self.path / name for name in self._listed.get(part, [])}
        if not paths or not all(path.is_file() for path in paths.values()):
            return None
        return {name: path.read_bytes() for name, path in paths.items()}

    def publish(self, parts: dict[str, Files], *, spare: set[str]) -> None:
        """Make the folder hold these parts. Files of the parts to `spare` are never deleted."""
        ours = {name for names in self._listed.values() for name in names}
        files = {name: data for part in parts.values() for name, data in part.items()}
        is_reference = self.path.resolve() == REFERENCE.resolve()
        for name, data in files.items():
            path = self.path / name
            foreign = name not in ours and not (is_reference and COMMITTED.fullmatch(name))
            if foreign and path.exists() and path.read_bytes() != data:
                raise InputError(
                    f"{path} was not written by woelib, and would be replaced. "
                    "Move it, or choose another folder with --out."
                )
        listed = {part: sorted(found) for part, found in parts.items()}
        for part in spare & self._listed.keys():
            listed[part] = sorted({*listed.get(part, []), *self._listed[part]})
        stale = ours - {name for names in listed.values() for name in names}
        with handling_stops(signal.SIG_IGN):
            write_whole(self.path / MANIFEST, json.dumps(listed, indent=0, sort_keys=True).encode())
            for name, data in files.items():
                write_whole(self.path / name, data)
            for name in stale:
                if (self.path / name).resolve().is_relative_to(self.path.resolve()):
                    (self.path / name).unlink(missing_ok=True)
