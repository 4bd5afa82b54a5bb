"""Assignments with each student's own numbers, and their marking."""

from woelib.course.question import Question

__all__ = ["Question"]
