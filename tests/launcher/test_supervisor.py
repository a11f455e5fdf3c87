import os
import select
import signal
import subprocess
import sys

import psutil

from tests.support.processes import PATIENCE, eventually

SCRIPT = """
import os, signal
from tetris_suite.launcher.supervisor import Supervisor

signal.signal(signal.SIGCONT, lambda *_: os.write(1, b"."))
with Supervisor() as supervisor:
    supervisor.start("child", ["cat"], {})
    os.write(1, b".")
    supervisor.next_exit()
"""


def test_a_stopped_supervisor_always_handles_the_signal_that_continues_it():
    with subprocess.Popen([sys.executable, "-c", SCRIPT], stdout=subprocess.PIPE) as process:
        try:
            for _ in range(30):
                assert select.select([process.stdout], [], [], PATIENCE)[0]
                assert os.read(process.stdout.fileno(), 1) == b"."
                eventually(lambda: psutil.Process(process.pid).status() == psutil.STATUS_SLEEPING)
                process.send_signal(signal.SIGSTOP)
                os.waitpid(process.pid, os.WUNTRACED)
                process.send_signal(signal.SIGCONT)
        finally:
            process.kill()
