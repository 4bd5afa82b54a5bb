"""Numbers as people read them, and users' text kept as text."""

import csv
import io
import re
from collections.abc import Iterable, Sequence
from math import floor, isinf, isnan, log10


def significant(value: float, digits: int = 3) -> str:
    """A number to a few significant digits, with an exponent only when it is extreme.

    >>> [significant(x) for x in (4.8824, 0.000272727, 9999, 2.0, -0.7044)]
    ['4.88', '0.000273', '9,999', '2', '−0.704']
    """
    if isnan(value):
        return "undefined"
    if isinf(value):
        text = "∞" if value > 0 else "-∞"
    elif value == 0:
        text = "0"
    elif not 1e-9 <= abs(value) < 1e13:
        text = f"{value:.{digits}g}"
    else:
        # A probability just short of 1 must not pass for certainty.
        if digits > 2 and 0.99 < value < 1 - 1e-9:
            digits = max(digits, -floor(log10(1 - value)))
        text = f"{value:,.{max(0, digits - 1 - floor(log10(abs(value))))}f}"
        text = text.rstrip("0").rstrip(".") if "." in text else text
    return text.replace("-", "−")


def fixed(value: float, decimals: int = 2, *, sign: bool = False) -> str:
    """A number to fixed decimals, with a true minus sign and no negative zero.

    >>> fixed(-0.7044, 3), fixed(-1e-9), fixed(1, sign=True)
    ('−0.704', '0.00', '+1.00')
    """
    if isnan(value) or isinf(value):
        return significant(value)
    return f"{value:{'+' if sign else ''}z,.{decimals}f}".replace("-", "−")


def percent(share: float, digits: int = 3) -> str:
    """A probability as a percentage, never rounded up to certainty.

    >>> percent(0.023947), percent(0.5), percent(0.999727)
    ('2.39%', '50%', '99.97%')
    """
    if 0.99 < share < 1 - 1e-12:
        digits = max(digits, 2 - floor(log10(100 * (1 - share))))
    return "undefined" if isnan(share) else f"{significant(100 * share, digits)}%"


def moves(before: float, after: float) -> str:
    """What a probability does, in words that stay true whichever way it goes.

    >>> moves(0.05, 0.219)
    'rises from 5% to 21.9%'
    """
    if percent(before) == percent(after):
        return f"stays at {percent(before)}"
    return f"{'rises' if after > before else 'falls'} from {percent(before)} to {percent(after)}"


def series(items: Iterable[object]) -> str:
    """Items as they are listed in a sentence.

    >>> series(["A", "B", "D"])
    'A, B and D'
    """
    *first, last = map(str, items)
    return f"{', '.join(first)} and {last}" if first else last


def escape_markdown(text: object) -> str:
    r"""Text that Markdown, with HTML and maths switched on, shows as it was typed.

    >>> print(escape_markdown("<b>a_1|$x$"))
    &lt;b&gt;a\_1\|\$x\$
    """
    line = " ".join(str(text).split())
    line = re.sub(r"[\\`*_\[\]{}|$~#@^]", r"\\\g<0>", line)
    return line.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")


def csv_text(rows: Iterable[Iterable[object]], digits: int = 8) -> str:
    """CSV in which no text can be taken for a spreadsheet formula."""

    def cell(value: object) -> object:
        if isinstance(value, float):
            return "" if isnan(value) else f"{value:z.{digits}g}"
        formula = isinstance(value, str) and value.lstrip().startswith(("=", "+", "-", "@"))
        return f"'{value}" if formula else value

    buffer = io.StringIO()
    csv.writer(buffer, lineterminator="\n").writerows(map(cell, row) for row in rows)
    return buffer.getvalue()


def markdown_table(rows: Sequence[Sequence[str]], right: Sequence[bool] = ()) -> str:
    """A Markdown table of plain text, header first. `right` marks the right-aligned columns."""
    lines = [[escape_markdown(cell) for cell in row] for row in rows]
    lines.insert(1, ["--:" if flag else ":--" for flag in right or [False] * len(rows[0])])
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def text_table(rows: Sequence[Sequence[str]]) -> str:
    """Left-aligned columns for a terminal."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)
