"""Play one game between programs, on one board or on several.

Each game has an engine of its own. The runner starts it, and joins each board as a spectator, whose
messages go to the referee. It then looks at the game fifty times a second: it starts each program
when its turn comes, and asks whether the game is decided. All the processes end with the game.

The programs and the spectators race each other. A program may exit just after its game is over,
while the news of that is still on its way to us. So before the runner gives any result, it waits
until it has read all that the engine has sent.

A process takes longer to load than many a game takes to play. So if our own bot plays alone, it is
started along with the engine. The referee's HELLO is waiting for the engine by then, and is read
before any key.
"""

import time
from collections.abc import Callable
from contextlib import ExitStack, closing
from functools import partial
from pathlib import Path

from tetris_suite.arena.config import EntrantSeat, GameConfig
from tetris_suite.arena.referee import LINES_READ, PATIENCE, GameReferee
from tetris_suite.arena.results import GameProgress, GameResult, Ruling
from tetris_suite.base import sockets
from tetris_suite.base.destination import Destination
from tetris_suite.base.errors import LaunchError
from tetris_suite.client import Client, ClientError, Dialect
from tetris_suite.client.transport import Transport
from tetris_suite.client.view import Link
from tetris_suite.core.protocol.enums import Ending, Role
from tetris_suite.core.protocol.extended_codec import encode
from tetris_suite.core.protocol.messages import Hello
from tetris_suite.launcher.child import Child
from tetris_suite.launcher.engines import TEST_ENV, start_engine
from tetris_suite.launcher.supervisor import Supervisor

_SECONDS_FOR_ENGINE_TO_START = 60
_SECONDS_BETWEEN_LOOKS = 0.02
"""Looking seldom leaves the cores to the programs. The result does not depend on it."""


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
    with Supervisor() as supervisor:
        engine = start_engine(supervisor, listener, config.engine_spec(seed), TEST_ENV)
        referee = GameReferee(config, seed, patience)
        try:
            with ExitStack() as connections:
                transports = {
                    board: connections.enter_context(closing(Transport(Destination(port=port))))
                    for board in range(1, len(config.players) + 1)
                }
                runner = _GameRunner(supervisor, port, seed, referee)
                if config.is_own_bot_alone:
                    # The client sends this again when the engine speaks, which the engine ignores.
                    transports[1].flush(bytearray(encode([_hello_at(1)])))
                    if result := runner.start_next_program():
                        return result
                for board, transport in transports.items():
                    runner.spectators.append(_spectate(transport, board, referee))
                return runner.play(on_progress)
        except ClientError:
            if engine.wait(PATIENCE):
                raise engine.failure() from None
            raise LaunchError("the engine stopped answering. Run it again.") from None


def _hello_at(board: int) -> Hello:
    return Hello(Role.SPECTATOR, name="referee", board=board)


def _spectate(transport: Transport, board: int, referee: GameReferee) -> Client:
    """Return a spectator of this board, once the engine has started, that tells the referee all."""
    client = Client(
        transport,
        _hello_at(board),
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
        self,
        supervisor: Supervisor,
        port: int,
        seed: int,
        referee: GameReferee,
    ) -> None:
        self.spectators: list[Client] = []
        self._supervisor = supervisor
        self._port = port
        self._seed = seed
        self._referee = referee
        self._programs: dict[EntrantSeat, Child] = {}

    def play(self, on_progress: Callable[[GameProgress], object]) -> GameResult:
        """Return the result, once there is one."""
        while True:
            if result := self.start_next_program():
                return result
            time.sleep(_SECONDS_BETWEEN_LOOKS)
            result = self._look()
            if result:
                return result
            on_progress(self._progress())

    def start_next_program(self) -> GameResult | None:
        """Start the program whose turn has come, if any. Return the result if that fails."""
        seat = self._referee.seat_to_start()
        if not seat:
            return None
        try:
            command = seat.entrant.command(seat.role, self._port, self._seed)
            folder = Path(seat.entrant.folder)
            self._programs[seat] = self._supervisor.start(seat.role, command, TEST_ENV, cwd=folder)
        except LaunchError as error:
            return self._referee.forfeit(seat, Ruling.NOT_STARTED, str(error))
        return None

    def _look(self) -> GameResult | None:
        """Read what the engine has sent, and return the result if the game is decided."""
        referee = self._referee
        # This is noted before reading, so that we then know all that came before a program's exit.
        exited = [seat for seat, program in self._programs.items() if program.has_ended]
        now = time.monotonic()
        self._read_what_has_come()
        if not (exited or referee.result() or referee.stall(now)):
            return None

        self._read_all_that_was_sent()
        result = referee.result()
        if result:
            return self._with_any_tbp_failure(result)
        if exited:
            seat = exited[0]
            return referee.forfeit(seat, Ruling.CRASHED, _last_words(self._programs[seat]))
        return referee.stall(now)

    def _read_what_has_come(self) -> None:
        for spectator in self.spectators:
            if spectator.poll(0).link == Link.CLOSED:
                raise ClientError

    def _read_all_that_was_sent(self) -> None:
        for spectator in self.spectators:
            if spectator.sync().link == Link.CLOSED:
                raise ClientError

    def _with_any_tbp_failure(self, result: GameResult) -> GameResult:
        """Count it as a crash when `tetris bot` has quit the game because its TBP bot failed."""
        seat = self._referee.loser(result)
        program = self._programs.get(seat)
        if result.reason != Ending.QUIT or seat.entrant.tbp is None or program is None:
            return result
        if program.wait(PATIENCE) and program.status != 0:
            return self._referee.forfeit(seat, Ruling.CRASHED, _last_words(program))
        return result

    def _progress(self) -> GameProgress:
        boards = self._referee.figures
        pieces = max(board.pieces for board in boards)
        lines = max(board.lines for board in boards)
        return GameProgress(self._port, pieces, lines)


def _last_words(program: Child) -> str:
    """Say in one line why a program has exited."""
    if program.reports.error:
        return " ".join([str(program.reports.error), *program.reports.error.output[:1]])
    return " ".join([str(program.failure()), *program.output(lines=1)])
