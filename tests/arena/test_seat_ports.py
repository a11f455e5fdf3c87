import os
import socket
import subprocess
from contextlib import ExitStack, closing

import pytest

from tests.support.wire import Wire
from tetris_suite.arena.seat_ports import MOST_CONNECTIONS, SeatPorts
from tetris_suite.core.protocol.seat_channel import SeatEvent, SeatNotice


@pytest.fixture
def stack():
    with ExitStack() as stack:
        yield stack


def connect(stack, ports, seat):
    wire = stack.enter_context(closing(Wire.to(ports.number_of(seat))))
    ports.serve(10)
    return wire


def passed_on(ports):
    ports.engines_end.setblocking(False)
    seats = []
    while True:
        try:
            data, [descriptor], _, _ = socket.recv_fds(ports.engines_end, 2, 1)
        except BlockingIOError:
            return seats
        os.close(descriptor)
        assert SeatNotice.read(data).event is SeatEvent.CONNECTED
        seats.append(SeatNotice.read(data).seat)


@pytest.mark.slow
@pytest.mark.parametrize(("checks_owners", "seats"), [(True, [1]), (False, [0, 1])])
def test_a_port_takes_only_its_own_programs_connections(stack, checks_owners, seats):
    ports = stack.enter_context(closing(SeatPorts(2, checks_owners)))
    rival = stack.enter_context(subprocess.Popen(["cat"], stdin=subprocess.PIPE))
    ports.assign(0, rival.pid)
    ports.assign(1, os.getpid())
    connect(stack, ports, 0)
    connect(stack, ports, 1)
    assert passed_on(ports) == seats
    assert ports.has_refused_stranger(0) == checks_owners


def test_a_program_gets_only_a_few_connections(stack):
    ports = stack.enter_context(closing(SeatPorts(1, checks_owners=False)))
    ports.assign(0, os.getpid())
    wires = [connect(stack, ports, 0) for _ in range(MOST_CONNECTIONS + 1)]
    assert (len(passed_on(ports)), wires[-1].rest()) == (MOST_CONNECTIONS, b"")
