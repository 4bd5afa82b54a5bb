"""Turns a user's column, as typed or saved, into numbers or into cases and controls."""

from woelib.values.column import MISSING, Column, Flags, columns, refuse
from woelib.values.labels import canonical, to_outcomes
from woelib.values.numerals import to_numbers

__all__ = [
    "MISSING",
    "Column",
    "Flags",
    "canonical",
    "columns",
    "refuse",
    "to_numbers",
    "to_outcomes",
]
