"""Reads named columns from a user's file: CSV, TSV, a workbook or an R data file."""

import warnings
from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from woelib.errors import InputError
from woelib.reading import delimited
from woelib.reading.header import HEADER_WITHIN, Wanted, select

MAX_BYTES = 2_000_000_000
MAX_WORKBOOK_BYTES = 200_000_000
WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods")


def pick_columns(table: pd.DataFrame, names: Sequence[str]) -> pd.DataFrame:
    """The named columns of a DataFrame, matched as a file's would be."""
    positions = Wanted(names, ()).positions([str(name) for name in table.columns])
    return table.iloc[:, list(positions.values())].set_axis(list(positions), axis=1)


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
    wanted = Wanted(required, optional)
    try:
        # The parsers warn about their own affairs, such as R classes in unwanted columns.
        with warnings.catch_warnings(action="ignore"):
            if suffix in WORKBOOKS:
                table = _workbook(path, wanted)
            elif suffix in (".rda", ".rdata", ".rds"):
                table = _r_data(path, wanted)
            else:
                table = delimited.read(path, wanted, text)
    except InputError as error:
        raise InputError(f"{path.name}: {error}") from None
    except Exception as error:  # Each parser has its own exceptions for a damaged file.
        raise InputError(f"{path.name} cannot be read: {' '.join(str(error).split())}") from None
    if table.empty:
        raise InputError(f"{path.name} has no rows below its header.")
    return table if text else table.infer_objects()


def _workbook(path: Path, wanted: Wanted) -> pd.DataFrame:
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
    return select(body.set_axis(body.index + 1), positions)


def _r_data(path: Path, wanted: Wanted) -> pd.DataFrame:
    import rdata

    found = {"": rdata.read_rds(path)} if path.suffix.lower() == ".rds" else rdata.read_rda(path)
    frames = {str(k): frame for k, frame in found.items() if isinstance(frame, pd.DataFrame)}
    if not frames:
        raise InputError("the file holds no data frame.")
    _only_one("data frames", list(frames))
    (frame,) = frames.values()
    positions = wanted.positions([str(name) for name in frame.columns])
    return select(frame.set_axis(range(1, len(frame) + 1)), positions)


def _only_one(kind: str, names: list[str]) -> None:
    if len(names) > 1:
        raise InputError(f"the {kind} {', '.join(names)} could each be meant. Save one by itself.")
