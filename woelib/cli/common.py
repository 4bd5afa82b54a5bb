"""What the commands share."""

import json
from pathlib import Path

import click

PATH = click.Path(path_type=Path)
as_json = click.option("--json", "as_json", is_flag=True, help="Print JSON.")


class Command(click.Command):
    """Refuses an option that is given twice, where click would silently keep the last."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        typed = self.make_parser(ctx).parse_args(list(args))[2]
        for option in typed:
            if typed.count(option) > 1 and not option.multiple:
                raise click.UsageError(f"{option.opts[0]} can be given only once.", ctx)
        return super().parse_args(ctx, args)


def echo_json(data: object) -> None:
    click.echo(json.dumps(data, indent=2, allow_nan=False))


def tell(message: str) -> None:
    """Progress and notes go to standard error, so that results can be piped."""
    click.echo(message, err=True)
