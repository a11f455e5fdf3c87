"""What the parts share. Each part yields lines of (text, whether a target holds, or None)."""

import contextlib
import math
import multiprocessing
import os
import socket
import subprocess
import sys

import psutil

TETRIS = [sys.executable, "-m", "tetris_suite"]
NO_CONFIG = ["--config", os.devnull]
MB = 2**20


def percentile(values, rank):
    return sorted(values)[math.ceil(len(values) * rank / 100) - 1]


def spread(seconds):
    return (
        f"median {percentile(seconds, 50) * 1e3:.2f} ms, p99 {percentile(seconds, 99) * 1e3:.2f} ms"
    )


def cpu_seconds(processes):
    return sum(sum(process.cpu_times()[:2]) for process in processes)


def engine(*options):
    """Gives its process and its port."""
    return _server("engine", *NO_CONFIG, *options)


def gateway(engine_port, *options):
    """Gives its process and its port."""
    return _server("web", "--to", f"127.0.0.1:{engine_port}", *options)


@contextlib.contextmanager
def _server(*arguments):
    command = [*TETRIS, *arguments, "--port", "0"]
    with psutil.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
        try:
            yield process, int(process.stdout.readline().rpartition(b":")[2])
        finally:
            process.terminate()


@contextlib.contextmanager
def forked_server(serve, *arguments):
    """Gives the port of a process that calls `serve` with a listener and these arguments."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        fork = multiprocessing.get_context("fork")
        process = fork.Process(target=serve, args=(listener, *arguments))
        process.start()
        try:
            yield listener.getsockname()[1]
        finally:
            process.terminate()
            process.join()


def join(port, fields):
    sock = socket.create_connection(("127.0.0.1", port), timeout=30)
    sock.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    exchange(sock, f"HELLO 1 {fields}\n".encode())
    return sock


def exchange(sock, commands):
    """Send, and return what comes until the engine has dealt with it."""
    sock.sendall(commands + b"PING .\n")
    answer = b""
    while b"PONG .\n" not in answer:
        answer += (data := sock.recv(65536))
        if not data:
            raise ConnectionError(answer[-200:])
    return answer
