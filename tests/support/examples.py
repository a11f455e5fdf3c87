"""Running the example engines."""

import contextlib
import subprocess
import sys

from tests.support.processes import ROOT


def command(name):
    return [sys.executable, "-I", "-S", ROOT / "examples" / name]  # Without site-packages.


@contextlib.contextmanager
def engine(name, gravity):
    arguments = [*command(name), "0", gravity]
    with subprocess.Popen(arguments, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield int(process.stdout.readline().rpartition(":")[2]), process
        finally:
            process.kill()


def see(client, wanted):
    return next(view for view in client if wanted(view))
