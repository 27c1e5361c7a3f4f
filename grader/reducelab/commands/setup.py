"""reducelab setup"""

import click

from reducelab.checking.provisioning import provide_nvcc
from reducelab.toolchain.discovery import find_toolchain
from reducelab.views.terminal.style import show, wrapped

_EXAMPLES = """\b
Examples:
  reducelab setup              fetch an nvcc, unless the one that is here suits
  reducelab setup --cuda 12    on a login node, for a cluster with older GPUs or drivers
"""


@click.command(epilog=_EXAMPLES)
@click.option("--cuda", type=click.Choice(["12", "13"]), help="Insist on this version.")
@click.option("--quiet", is_flag=True, help="Say nothing if there is nothing to do.")
def command(cuda: str | None, quiet: bool) -> None:
    """Get an nvcc that suits this machine's compiler, C library and GPU."""
    provide_nvcc(int(cuda) if cuda else None, lambda line: show(wrapped(line, ""), err=True))
    if not quiet:
        show(wrapped(f"Using nvcc {find_toolchain().version} at {find_toolchain().nvcc}", ""))
