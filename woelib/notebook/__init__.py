"""What a chapter calls: to begin, to write prose with numbers, and to name a figure or table."""

from woelib.notebook.explorer import explore
from woelib.notebook.figures import show_figure
from woelib.notebook.prose import begin, exercise, say
from woelib.notebook.tables import show_table

__all__ = ["begin", "exercise", "explore", "say", "show_figure", "show_table"]
