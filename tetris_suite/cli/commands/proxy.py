import click

from tetris_suite.base import sockets
from tetris_suite.cli import options
from tetris_suite.cli.dialect_file import read_dialect
from tetris_suite.cli.output import say_listening
from tetris_suite.core.protocol.dialect import Dialect
from tetris_suite.interop.proxy.router import ProxyConfig
from tetris_suite.interop.proxy.server import serve


@click.command("proxy")
@options.listen_options()
@click.option("--to", required=True, type=options.Address("HOST:PORT"), help="The engine.")
@click.option("--engine-dialect", metavar="FILE", help="The engine's dialect: a file, or `text`.")
@click.option("--client-dialect", metavar="FILE", help="The clients' dialect: a file, or `text`.")
@click.option("--trace", is_flag=True, help="Print all that passes, in both directions.")
def command(host: str, port: int, to: tuple[str, int], trace: bool, **names: str | None) -> None:
    engine, client = (names[f"{side}_dialect"] for side in ("engine", "client"))
    dialects = [Dialect() if name is None else read_dialect(name) for name in (engine, client)]
    with sockets.listen(host, port) as listener:
        serve(listener, ProxyConfig(*to, *dialects), trace, lambda: say_listening(listener))
