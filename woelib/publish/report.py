"""`woelib evaluate --report`: the `your-data` chapter, run on a user's file, as one page."""

from pathlib import Path

from woelib import __version__
from woelib.job import Job
from woelib.publish import chapters, web
from woelib.publish.execute import execute
from woelib.publish.pages import blocks
from woelib.publish.parameters import Parameters
from woelib.publish.safely import write_whole
from woelib.text import escape_markdown


def write_report(file: Path, options: Parameters, target: Path) -> None:
    """The report holds the prose, tables and figures of the cells not tagged `tutorial`."""
    chapter = chapters.find()["your-data"]
    notebook = chapter.latest()
    notebook.cells = [c for c in notebook.cells if "tutorial" not in c.metadata.get("tags", [])]
    given = {k: list(v) if isinstance(v, tuple) else v for k, v in options.items() if v is not None}
    done = execute(chapter, given | {"file": str(file.absolute())}, Job(), notebook=notebook)
    shown = [block for block in blocks(done) if block.kind in ("prose", "table", "figure")]
    title = f"Weight of evidence in {file.name}"
    text = web.markdown(shown, web.links_among(()))
    footer = f"---\n\nMade by woelib {__version__}. This page holds summaries only, and no row."
    page = web.standalone(title, f"# {escape_markdown(title)}\n\n{text}\n{footer}")
    write_whole(target, page.encode())
