"""Play one game between programs, on one board or on several.

Each game has an engine of its own. The runner starts it, and joins each board as a spectator, whose
messages go to the referee. It then starts the programs, each with a port of its own, and looks at
the game fifty times a second to see whether it is decided. All the processes end with the game.

The programs and the spectators race each other. A program may exit just after its game is over,
while the news of that is still on its way to us. So the runner first notes who has gone, then reads
all that the engine has sent, and holds a going against a program only if the game is still on.

A process takes longer to load than many a game takes to play. So if our own bot plays alone, it is
started along with the engine. Its connection waits until the referee is watching.
"""

import time
from collections.abc import Callable
from contextlib import ExitStack, closing
from functools import partial
from pathlib import Path

from tetris_suite.arena.config import EntrantSeat, GameConfig
from tetris_suite.arena.referee import LINES_READ, PATIENCE, GameReferee
from tetris_suite.arena.results import Forfeit, GameProgress, GameResult, Ruling
from tetris_suite.arena.seat_ports import SeatPorts
from tetris_suite.base import sockets
from tetris_suite.base.destination import Destination
from tetris_suite.base.errors import LaunchError
from tetris_suite.client import Client, ClientError, Dialect
from tetris_suite.client.transport import Transport
from tetris_suite.client.view import Link
from tetris_suite.core.protocol.enums import Ending, Role
from tetris_suite.core.protocol.messages import Hello
from tetris_suite.core.protocol.seat_channel import SeatEvent
from tetris_suite.launcher import tracebacks
from tetris_suite.launcher.child import Child
from tetris_suite.launcher.engines import TEST_ENV, start_engine
from tetris_suite.launcher.supervisor import Supervisor

_SECONDS_FOR_ENGINE_TO_START = 60
_SECONDS_BETWEEN_LOOKS = 0.02
"""Looking seldom leaves the cores to the programs. The result does not depend on it."""
_ADVICE_FOR_NO_SEAT = "its command needs {host} and {port}, and it must ask for its own role"
_ADVICE_FOR_STRANGER = (
    "a process that its command did not start was refused. For a container, give --any-process"
)


def play_game(
    config: GameConfig,
    seed: int,
    on_progress: Callable[[GameProgress], object] = lambda progress: None,
    patience: float = PATIENCE,
) -> GameResult:
    """Play one game, and return its result. Raise LaunchError if the engine fails.

    A program that fails, or holds up the game for `patience` seconds, loses it.
    """
    listener = sockets.listen(sockets.LOOPBACK, 0)
    _, port = sockets.address_of(listener)
    ports = SeatPorts(len(config.seats()), checks_owners=not config.any_process)
    with closing(ports), Supervisor() as supervisor:
        with ports.engines_end as engines_end:
            spec = config.engine_spec(seed)._replace(seats_fd=engines_end.fileno())
            engine = start_engine(supervisor, listener, spec, TEST_ENV)
        referee = GameReferee(config, seed, patience)
        runner = _GameRunner(supervisor, config, ports, referee)
        try:
            with ExitStack() as connections:
                if config.is_own_bot_alone:
                    runner.start_programs(seed)
                for board in range(1, len(config.players) + 1):
                    transport = Transport(Destination(port=port))
                    connections.enter_context(closing(transport))
                    runner.spectators.append(_spectate(transport, board, referee))
                if not config.is_own_bot_alone:
                    runner.start_programs(seed)
                while not (result := runner.look()):
                    on_progress(_progress(port, referee))
                return runner.explained(result, patience)
        except ClientError:
            if engine.wait(PATIENCE):
                raise engine.failure() from None
            raise LaunchError("the engine stopped answering. Run it again.") from None


def _progress(port: int, referee: GameReferee) -> GameProgress:
    pieces = max(board.pieces for board in referee.figures)
    lines = max(board.lines for board in referee.figures)
    return GameProgress(port, pieces, lines)


def _spectate(transport: Transport, board: int, referee: GameReferee) -> Client:
    """Return a spectator of this board, once the engine has started, that tells the referee all."""
    client = Client(
        transport,
        Hello(Role.SPECTATOR, board=board),
        Dialect(),
        reconnect=False,
        on_message=partial(referee.note, board),
        only=(*LINES_READ, b"PONG"),
    )
    deadline = time.monotonic() + _SECONDS_FOR_ENGINE_TO_START
    while client.view.link == Link.CONNECTING and time.monotonic() < deadline:
        client.poll(1)
    if client.view.link != Link.CONNECTED:
        raise ClientError
    return client


class _GameRunner:
    """A runner starts a game's programs and watches them. It raises ClientError if cut off."""

    def __init__(
        self, supervisor: Supervisor, config: GameConfig, ports: SeatPorts, referee: GameReferee
    ) -> None:
        self.spectators: list[Client] = []
        self._supervisor = supervisor
        self._seats = config.seats()
        self._ports = ports
        self._referee = referee
        self._programs: dict[EntrantSeat, Child] = {}

    def start_programs(self, seed: int) -> None:
        """Start every program. One that cannot be started forfeits."""
        for number, seat in enumerate(self._seats):
            try:
                command = seat.entrant.command(seat.role, self._ports.number_of(number), seed)
                folder = Path(seat.entrant.folder)
                program = self._supervisor.start(seat.role, command, TEST_ENV, cwd=folder)
            except LaunchError as error:
                self._referee.forfeit(seat, Ruling.NOT_STARTED, str(error))
            else:
                self._programs[seat] = program
                self._ports.assign(number, program.pid)

    def look(self) -> GameResult | None:
        """Wait a moment, and return the result if the game is then decided."""
        referee = self._referee
        self._ports.serve(_SECONDS_BETWEEN_LOOKS)
        gone = [
            seat
            for seat, program in self._programs.items()
            if program.has_ended or referee.has_had(seat, SeatEvent.QUIT)
        ]
        now = time.monotonic()
        self._read_all_that_was_sent()
        if result := referee.result():
            return result

        for seat in gone:
            has_quit = referee.has_had(seat, SeatEvent.QUIT)
            referee.forfeit(seat, Ending.QUIT if has_quit else Ruling.CRASHED)
        referee.rule_on_stalls(now)
        if result := referee.result():
            return result
        for seat in referee.seats_to_go_without:
            self._ports.forfeit(self._seats.index(seat))
        return None

    def explained(self, result: GameResult, patience: float) -> GameResult:
        """Return the result with what each program that forfeited did and wrote."""
        forfeits = [self._explained(forfeit, patience) for forfeit in result.forfeits]
        if not forfeits:
            return result
        reason = forfeits[0].reason
        if reason == Ending.QUIT and len(result.boards) == 1:
            forfeits = []  # A player alone may stop when it likes, and keeps its score.
        return result._replace(reason=reason, forfeits=forfeits)

    def _read_all_that_was_sent(self) -> None:
        for spectator in self.spectators:
            if spectator.sync().link == Link.CLOSED:
                raise ClientError
        for notice in self._ports.notices():
            self._referee.note_event(self._seats[notice.seat], notice.event)

    def _explained(self, forfeit: Forfeit, patience: float) -> Forfeit:
        [seat] = [s for s in self._seats if (s.board, s.role) == (forfeit.board, forfeit.role)]
        program = self._programs.get(seat)
        if program is None:
            return forfeit
        if forfeit.reason == Ending.QUIT:
            # The client library says BYE even as an exception ends its program.
            has_failed = program.wait(patience) and program.status != 0
            if not has_failed:
                return forfeit._replace(detail=f"the {seat.role} quit")
        elif forfeit.reason == Ruling.STALLED:
            detail = "; ".join([forfeit.detail, *self._advice_for(seat)])
            return forfeit._replace(detail=detail, output=program.crash().lines)

        error = program.reports.error or program.failure()
        detail = f"{error} {_error_line(program)}".strip()
        return forfeit._replace(reason=Ruling.CRASHED, detail=detail, output=error.output)

    def _advice_for(self, seat: EntrantSeat) -> list[str]:
        if self._referee.has_had(seat, SeatEvent.SEATED):
            return []
        if self._ports.has_refused_stranger(self._seats.index(seat)):
            return [_ADVICE_FOR_STRANGER]
        return [_ADVICE_FOR_NO_SEAT]


def _error_line(program: Child) -> str:
    """Return the line that best says why a program failed. `tetris bot` quotes its TBP bot."""
    if reported := program.reports.error:
        return tracebacks.error_line("\n".join(reported.output[:-1]))  # The last names a file.
    return program.crash().error_line
