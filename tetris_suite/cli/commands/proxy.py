import click

from tetris_suite.base import sockets
from tetris_suite.cli import options
from tetris_suite.cli.output import say_listening


@click.command("proxy")
@options.listen_options
@click.option("--to", required=True, type=options.Address("HOST:PORT"), help="The engine.")
@click.option("--engine-dialect", metavar="FILE", help="How the engine speaks: a file, or `text`.")
@click.option("--client-dialect", metavar="FILE", help="How the clients speak: a file, or `text`.")
@click.option("--trace", is_flag=True, help="Print all that passes, in both directions.")
def command(
    host: str,
    port: int,
    to: tuple[str, int],
    engine_dialect: str | None,
    client_dialect: str | None,
    trace: bool,
) -> None:
    """Translate between an engine and clients of another dialect."""
    from tetris_suite.config.dialect_file import read_dialect
    from tetris_suite.protocol.dialect import Dialect
    from tetris_suite.proxy.router import ProxyConfig
    from tetris_suite.proxy.server import serve

    dialects = [
        Dialect() if n is None else read_dialect(n) for n in (engine_dialect, client_dialect)
    ]
    with sockets.listen(host, port) as listener:
        serve(listener, ProxyConfig(*to, *dialects), trace, lambda: say_listening(listener))
