"""`woelib evaluate` and `woelib table`."""

from pathlib import Path
from typing import Any

import click

from woelib.cli.common import PATH, Command, as_json, echo_json, tell
from woelib.errors import InputError


@click.command(cls=Command)
@click.argument("file", type=PATH)
@click.option("--outcome", metavar="COL", help="The column of true outcomes.")
@click.option("--probability", metavar="COL", multiple=True, help="A column of predicted risks.")
@click.option("--score", metavar="COL", multiple=True, help="A column with any other marker.")
@click.option("--prior", metavar="COL|NUMBER", help="The risk that the model started from.")
@click.option("--case", metavar="LABEL", help="The outcome that marks a case.")
@click.option("--lower-is-case", is_flag=True, help="Low scores point to cases.")
@click.option("--method", type=click.Choice(["firth", "wevid"]), default="firth", show_default=True)
@click.option("--prevalence", metavar="R", help="The risk where the test will be used.")
@click.option("--risk", metavar="R", multiple=True, help="A threshold, as a risk.")
@click.option("--bayes-factor", metavar="B", multiple=True, help="A threshold.  [default: 4]")
@as_json
@click.option("--report", type=PATH, metavar="FILE.html", help="Also write a report.")
def evaluate(file: Path, as_json: bool, report: Path | None, **options: Any) -> None:
    """Estimate Λ, with its interval, from held-out predictions in FILE.

    FILE is CSV, TSV, .xlsx or .rda. Repeat --probability or --score to compare models with the
    first. With neither, the columns are wevid's: y, posterior.p and prior.p.
    """
    from woelib.evaluation.models import evaluate_columns
    from woelib.evaluation.summary import HELD_OUT

    if report and (report.suffix.lower() not in (".html", ".htm") or not report.parent.is_dir()):
        raise InputError(
            f"--report needs a name ending in .html, in a folder that exists: {report}"
        )
    # click hands over options in the order in which they were typed.
    named = [
        given[0] for key, given in options.items() if key in ("probability", "score") and given
    ]
    options["baseline"] = named[0] if named else None
    models = evaluate_columns(file, **options)
    if as_json:
        echo_json(models.to_dict())
    else:
        click.echo(models)
    for note in (*models.notes(), HELD_OUT):
        tell(f"Note: {note}")
    if report:
        from woelib.publish.report import write_report

        write_report(file, options, report)
        tell(f"The report is {report}")


@click.command(cls=Command)
@click.option("--tp", metavar="N", help="Cases that tested positive.")
@click.option("--fp", metavar="N", help="Controls that tested positive.")
@click.option("--fn", metavar="N", help="Cases that tested negative.")
@click.option("--tn", metavar="N", help="Controls that tested negative.")
@click.option("--sensitivity", metavar="S", help="In place of counts; gives no intervals.")
@click.option("--specificity", metavar="S")
@click.option(
    "--prior", metavar="R", multiple=True, help="A risk before the test. May be repeated."
)
@as_json
def table(prior: tuple[str, ...], as_json: bool, **options: Any) -> None:
    """Likelihood ratios, weights and risks from a 2×2 table."""
    from woelib.binary import BinaryTest
    from woelib.binary_report import BinaryReport

    given = {name: value for name, value in options.items() if value is not None}
    if given.keys() == {"tp", "fp", "fn", "tn"}:
        test = BinaryTest.from_counts(**given)
    elif given.keys() == {"sensitivity", "specificity"}:
        test = BinaryTest(**given)
    else:
        raise InputError(
            "Give either all of --tp --fp --fn --tn, or --sensitivity and --specificity."
        )
    report = BinaryReport(test, prior)
    if as_json:
        echo_json(report.to_dict())
    else:
        click.echo(report)
