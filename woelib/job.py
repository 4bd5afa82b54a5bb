"""What a build asks of a notebook. With no job, a notebook writes no files."""

import json
import os
import re
from dataclasses import asdict, dataclass

from woelib.errors import InputError

VARIABLE = "WOELIB_JOB"
STYLES = ("colour", "print", "slide")
MM_PER = {"mm": 1.0, "cm": 10.0, "in": 25.4}
# Any narrower, and text of 7 pt no longer fits.
WIDTHS_MM = (70, 500)


def width_mm(width: str) -> float:
    """A width such as 85mm, 8.5cm or 3.3in, in millimetres."""
    match = re.fullmatch(r"(\d+(?:[.,]\d+)?) ?(mm|cm|in)", str(width).strip().lower())
    if not match:
        raise InputError(f"The width needs a number and a unit, such as 85mm or 3.3in: {width!r}.")
    found = float(match[1].replace(",", ".")) * MM_PER[match[2]]
    if not WIDTHS_MM[0] <= found <= WIDTHS_MM[1]:
        raise InputError(f"The width must be from {WIDTHS_MM[0]}mm to {WIDTHS_MM[1]}mm: {width}.")
    return found


@dataclass(frozen=True)
class Job:
    style: str = "colour"
    width: str | None = None
    # Where figures and tables go, and in which formats.
    folder: str | None = None
    formats: tuple[str, ...] = ("pdf", "svg", "png")
    dpi: int = 300
    # Where to keep exported figures, for a later run in which they have not changed.
    cache: str | None = None
    # The one figure that is wanted, if not all.
    only: str | None = None
    # The parameters, as they would be typed.
    arguments: str = ""

    def __post_init__(self) -> None:
        if self.width is not None:
            width_mm(self.width)

    def command(self, figure: str) -> str:
        """The command that draws this figure again."""
        width = f"--width {width_mm(self.width):g}mm" if self.width else ""
        parts = ("woelib figure", figure, self.arguments, width, f"--style {self.style}")
        return " ".join(filter(None, parts))

    def environment(self) -> dict[str, str]:
        return {VARIABLE: json.dumps(asdict(self))}

    @classmethod
    def current(cls) -> "Job":
        return cls(**json.loads(os.environ.get(VARIABLE, "{}")))
