"""CSV and its relatives. The separator is the one under which the wanted columns appear."""

import csv
import io
import re
from contextlib import suppress
from itertools import islice
from pathlib import Path

import pandas as pd
from charset_normalizer import from_bytes

from woelib.errors import InputError
from woelib.reading.header import HEADER_WITHIN, Header, Wanted, select

MAX_ROWS = 20_000_000


def _decoded(path: Path) -> bytes:
    """The file's text, in UTF-8."""
    raw = path.read_bytes()
    if raw.count(b"\n") > MAX_ROWS + 1:
        raise InputError(f"the file is over the limit of {MAX_ROWS:,} rows. Use a sample.")
    decoded = from_bytes(raw, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=1).best()
    if decoded is None:
        raise InputError("its encoding is not UTF-8, UTF-16 or Windows-1252. Save it as CSV UTF-8.")
    return decoded.output()


def _head(raw: bytes, separator: str) -> list[list[str]]:
    """The first rows, as they would be under this separator."""
    lines = (line.strip(" \r\n") + "\n" for line in io.TextIOWrapper(io.BytesIO(raw), "utf-8"))
    rows: list[list[str]] = []
    with suppress(csv.Error):  # The wrong separator can leave a quote open.
        reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
        rows.extend(islice(reader, 2 * HEADER_WITHIN))
    return rows or [[]]


def _has_row_names(raw: bytes, header: Header, below: list[list[str]], text: bool) -> bool:
    """Whether each row starts with a name of R's, for which the header has no cell."""
    if not below or any(len(row) != len(header.names) + 1 for row in below):
        return False
    # An unquoted decimal comma, or a space in a name, also makes one cell too many.
    doubtful = header.where == "," or (text and header.where == " ")
    quoted = f'"{below[0][0]}"{header.where}'.encode() in raw[:1_000_000]
    distinct = len({row[0] for row in below}) == len(below)
    return distinct and any(row[-1] for row in below) and (quoted or not doubtful)


def _too_many(row: object) -> InputError:
    return InputError(
        f"row {row} has more cells than the header. "
        "Put quotes round any value that holds the separator, such as a decimal comma."
    )


def _check_cells(chunk: pd.DataFrame, width: int, separator: str, has_quotes: bool) -> None:
    """Refuse rows whose cells cannot be trusted to lie under their headers."""
    if (long := chunk.iloc[:, width:].notna().any(axis=1)).any():
        raise _too_many(long.idxmax())
    if separator == " " and (short := chunk[0].notna() & chunk[width - 1].isna()).any():
        raise InputError(f"row {short.idxmax()} has too few cells. Write NA for a missing value.")
    for _, column in chunk.select_dtypes(exclude=["number", "bool"]).items() if has_quotes else ():
        for row, cell in column[column.astype(str).str.contains("\n", regex=False)].items():
            if cell.count(separator) == (width - 1) * cell.count("\n"):
                raise InputError(f'row {row} has a stray " that swallows the next rows. Remove it.')


def read(path: Path, wanted: Wanted, text: bool) -> pd.DataFrame:
    raw = _decoded(path)
    heads = {separator: _head(raw, separator) for separator in ",;\t| "}
    header = wanted.header(heads)
    below = [row for row in heads[header.where][header.row + 1 :] if any(row)]
    names = ["", *header.names] if _has_row_names(raw, header, below, text) else header.names
    positions, spaced = wanted.positions(names), header.where == " "
    # A spare column catches cells beyond the header, which pandas would take for an index.
    width = 1 + max(map(len, [names, *below]))
    parts, has_quotes = [], b'"' in raw
    try:
        for chunk in pd.read_csv(
            io.BytesIO(raw),
            sep=r"\s+" if spaced else header.where,
            decimal="," if header.where == ";" else ".",
            names=range(width),
            skiprows=header.row + 1,
            skip_blank_lines=False,
            skipinitialspace=True,
            keep_default_na=False,
            na_values=[""] if text or spaced else ["", "NA", "NaN"],
            dtype=object if text else None,
            low_memory=False,
            chunksize=1 + 2_000_000 // width,
        ):
            chunk.index += header.row + 2
            _check_cells(chunk, len(names), header.where, has_quotes)
            parts.append(select(chunk, positions))
    except pd.errors.ParserError as error:
        if line := re.search(r"fields in line (\d+)", str(error)):
            raise _too_many(line[1]) from None
        raise
    return pd.concat(parts)
