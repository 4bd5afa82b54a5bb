"""Reads named columns from a user's file: CSV, TSV, a workbook or an R data file."""

import csv
import io
import re
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd
from charset_normalizer import from_bytes

from woelib.errors import InputError

MAX_ROWS = 20_000_000
MAX_BYTES = 2_000_000_000
MAX_WORKBOOK_BYTES = 200_000_000
WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods")
# Titles and empty rows may come first, so the header is sought in this many.
HEADER_WITHIN = 100


class _Header(NamedTuple):
    """A row that may be the header. The best one names the most wanted columns."""

    matches: int
    width: int
    row: int
    names: list[str]
    where: Any


def _key(name: object) -> str:
    return " ".join(str(name).split()).casefold()


def read_columns(
    path: str | Path, required: Sequence[str], optional: Sequence[str] = (), *, text: bool = False
) -> pd.DataFrame:
    """The named columns, indexed by their row numbers in the file, without its empty rows.

    Names match in any letter case. With `text`, cells are left as typed: 007 does not become 7.
    """
    path = Path(path)
    if not path.is_file():
        raise InputError(f"{path}: there is no such file.")
    suffix = path.suffix.lower()
    limit = MAX_WORKBOOK_BYTES if suffix in WORKBOOKS else MAX_BYTES
    if path.stat().st_size > limit:
        raise InputError(f"{path.name} is over the limit of {limit // 10**6:,} MB. Use a sample.")
    wanted = _Wanted(required, optional)
    try:
        if suffix in WORKBOOKS:
            table = _workbook(path, wanted)
        elif suffix in (".rda", ".rdata", ".rds"):
            table = _r_data(path, wanted)
        else:
            table = _delimited(path, wanted, text)
    except InputError as error:
        raise InputError(f"{path.name}: {error}") from None
    except Exception as error:  # Each parser has its own exceptions for a damaged file.
        raise InputError(f"{path.name} cannot be read: {' '.join(str(error).split())}") from None
    if table.empty:
        raise InputError(f"{path.name} has no rows below its header.")
    return table if text else table.infer_objects()


class _Wanted(NamedTuple):
    required: Sequence[str]
    optional: Sequence[str]

    def header(self, blocks: dict[Any, list[list[Any]]]) -> _Header:
        """The first row that names most of the columns, among several sheets or separators."""
        keys = {_key(name) for name in (*self.required, *self.optional)}
        candidates = []
        for where, rows in blocks.items():
            for row, cells in enumerate(rows):
                names = ["" if pd.isna(cell) else str(cell).strip() for cell in cells]
                matches = len(keys.intersection(map(_key, names)))
                # A header is as wide as the rows below it; a title split at its spaces is not.
                width = min(sum(map(bool, names)), max(map(len, rows[-3:])))
                candidates.append(_Header(matches, width, row, names, where))
        if not any(candidate.width for candidate in candidates):
            raise InputError("the file is empty.")
        most = max(candidate.matches for candidate in candidates)
        best = [candidate for candidate in candidates if candidate.matches == most]
        # Spaces also occur inside names and titles, so they separate only where nothing else does.
        return max(best, key=lambda h: (h.where != " " and h.width > (not most), h.width))

    def positions(self, names: list[str]) -> dict[str, int]:
        found = {}
        for name in (*self.required, *self.optional):
            places = [i for i, other in enumerate(names) if other == name.strip()]
            places = places or [i for i, other in enumerate(names) if _key(other) == _key(name)]
            if len(places) > 1:
                raise InputError(f"{len(places)} columns are named {name!r}. Rename all but one.")
            if places:
                found[name] = places[0]
            elif name in self.required:
                listing = ", ".join(repr(other[:40]) for other in names[:50] if other)
                raise InputError(f"there is no column {name!r}. The columns are {listing}.")
        return found


def _select(body: pd.DataFrame, positions: dict[str, int]) -> pd.DataFrame:
    """The wanted columns of the rows that hold anything."""
    chosen = body.iloc[:, list(positions.values())].set_axis(list(positions), axis=1)
    return chosen[body.notna().any(axis=1)]


def _delimited(path: Path, wanted: _Wanted, text: bool) -> pd.DataFrame:
    raw = path.read_bytes()
    if raw.count(b"\n") > MAX_ROWS + 1:
        raise InputError(f"the file is over the limit of {MAX_ROWS:,} rows. Use a sample.")
    decoded = from_bytes(raw, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=1).best()
    if decoded is None:
        raise InputError("this is not a text file. Save it as CSV or .xlsx.")
    raw = decoded.output()
    del decoded

    def head(separator: str) -> list[list[str]]:
        lines = io.TextIOWrapper(io.BytesIO(raw), "utf-8", newline="")
        trimmed = (line.strip(" \r\n") for line in islice(lines, 2 * HEADER_WITHIN))
        return [
            next(csv.reader([line], delimiter=separator, skipinitialspace=True)) for line in trimmed
        ]

    blocks = {separator: head(separator) for separator in ",;\t| "}
    header = wanted.header({key: rows[:HEADER_WITHIN] for key, rows in blocks.items()})
    names = header.names
    below = [row for row in blocks[header.where][header.row + 1 :] if any(row)]
    # R writes row names with no header cell. Unlike the halves of a split number, they differ.
    if (
        len({row[0] for row in below}) == len(below) > 0
        and all(len(row) == len(names) + 1 for row in below)
        and any(row[-1] for row in below)
    ):
        names = ["", *names]
    positions = wanted.positions(names)

    def chunks() -> Iterator[pd.DataFrame]:
        for chunk in pd.read_csv(
            io.BytesIO(raw),
            sep=r"\s+" if header.where == " " else header.where,
            names=range(len(names) + 1),
            skiprows=header.row + 1,
            skip_blank_lines=False,
            skipinitialspace=True,
            keep_default_na=False,
            na_values=[""] if text else ["", "NA", "NaN"],
            dtype=object if text else None,
            float_precision="round_trip",
            low_memory=False,
            chunksize=1 + 2_000_000 // len(names),
        ):
            if not isinstance(chunk.index, pd.RangeIndex) or chunk.iloc[:, -1].notna().any():
                at = chunk.iloc[:, -1].notna().idxmax()
                raise _too_many_cells(header.row + 2 + (at if isinstance(at, int) else 0))
            yield _select(chunk.set_axis(chunk.index + header.row + 2), positions)

    try:
        return pd.concat(chunks())
    except pd.errors.ParserError as error:
        if line := re.search(r"fields in line (\d+)", str(error)):
            raise _too_many_cells(int(line[1])) from None
        raise


def _too_many_cells(row: int) -> InputError:
    return InputError(
        f"row {row} has more cells than the header. "
        "Put quotes round any value that holds the separator, such as a decimal comma."
    )


def _workbook(path: Path, wanted: _Wanted) -> pd.DataFrame:
    sheets = pd.read_excel(
        path, None, header=None, dtype=object, engine="calamine",
        keep_default_na=False, na_values=[""],
    )  # fmt: skip
    heads = {name: sheet.head(HEADER_WITHIN).to_numpy().tolist() for name, sheet in sheets.items()}
    header = wanted.header(heads)
    positions = wanted.positions(header.names)
    _only_one(
        "sheets",
        [
            k
            for k, rows in heads.items()
            if rows and wanted.header({k: rows}).matches == header.matches
        ],
    )
    body = sheets[header.where].iloc[header.row + 1 :]
    return _select(body.set_axis(body.index + 1), positions)


def _r_data(path: Path, wanted: _Wanted) -> pd.DataFrame:
    import rdata

    found = {"": rdata.read_rds(path)} if path.suffix.lower() == ".rds" else rdata.read_rda(path)
    frames = {str(k): frame for k, frame in found.items() if isinstance(frame, pd.DataFrame)}
    if not frames:
        raise InputError("the file holds no data frame.")
    _only_one("data frames", list(frames))
    (frame,) = frames.values()
    positions = wanted.positions([str(name) for name in frame.columns])
    return _select(frame.set_axis(range(1, len(frame) + 1)), positions)


def _only_one(kind: str, names: list[str]) -> None:
    if len(names) > 1:
        raise InputError(f"the {kind} {', '.join(names)} could each be meant. Save one by itself.")
