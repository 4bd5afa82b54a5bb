"""What the commands share."""

import json
from pathlib import Path

import click

PATH = click.Path(path_type=Path)
as_json = click.option("--json", "as_json", is_flag=True, help="Print JSON.")


def echo_json(data: object) -> None:
    click.echo(json.dumps(data, indent=2, allow_nan=False))


def tell(message: str) -> None:
    """Progress and notes go to standard error, so that results can be piped."""
    click.echo(message, err=True)
