"""Runs a game on this machine: its engine, perhaps a gateway, and its clients.

All the parts start side by side, as the ports are open before any of them runs. Only another team's
program makes them take turns: it gets its seat by order of arrival, so each client must have
connected before the next one starts.

The first client that is shown is the main one. When it ends, the game is over, and everything else
is ended. If any other part fails first, so does the whole game. An engine that crashes takes its
clients with it, so the engine is always checked before a client is blamed.
"""

import contextlib
import os
import socket
from collections.abc import Sequence
from typing import NamedTuple

from tetris_suite.base.sockets import ADMIN_PASSWORD_VARIABLE, PASSWORD_VARIABLE, address_of
from tetris_suite.core.protocol.enums import SEATS
from tetris_suite.launcher import engines
from tetris_suite.launcher.child import Child, failure
from tetris_suite.launcher.lineup import Lineup, SeatedProgram
from tetris_suite.launcher.output import plain_lines
from tetris_suite.launcher.panes import Panes, ProgramExit, tmux_failure
from tetris_suite.launcher.readiness import await_connected
from tetris_suite.launcher.specs import NO_SETTINGS, EngineSpec, GatewaySpec, SettingValues
from tetris_suite.launcher.supervisor import Env, Supervisor

_NUDGE_EVERY = 0.5
_TIME_FOR_ENGINE_TO_EXIT = 0.1


class WebPage(NamedTuple):
    """A WebPage is the place where a game's gateway is to serve browsers."""

    listener: socket.socket
    host: str
    """The user asked for the listener on this host."""
    given_url: str | None
    link: str
    """Friends are invited to this address, unless the game is shared."""
    share_file: str | None = None
    limits: SettingValues = NO_SETTINGS


class LastWords(NamedTuple):
    """LastWords are what the user could not see while the game had the screen."""

    output: list[str]
    """The main client wrote these lines."""
    engine_warnings: list[str]


class LocalGame(NamedTuple):
    """A LocalGame describes all that `tetris play` starts."""

    engine: EngineSpec
    lineup: Lineup
    dialect: SettingValues = NO_SETTINGS
    """This is for whichever of our programs talk to another team's."""
    foreign_engine: str | None = None
    """This command starts another team's engine, in place of ours."""
    password: str | None = None
    engine_asks_password: bool = True
    """Otherwise only the gateway does, so that quiz-protocol programs here can join."""

    def play(self, listener: socket.socket, page: WebPage | None = None) -> LastWords:
        """Start every part, and return when the main client has ended. Raises LaunchError."""
        _, port = address_of(listener)
        with Supervisor() as supervisor:
            engine, host = self._start_engine(supervisor, listener)
            processes = _GameProcesses(
                supervisor, engine, self._has_foreign_engine, port, self._env
            )
            if page:
                gateway = GatewaySpec(
                    host,
                    port,
                    host=page.host,
                    url=page.given_url,
                    limits=page.limits,
                    dialect=self._client_dialect,
                    share_file=page.share_file,
                    has_own_engine=not self._has_foreign_engine,
                )
                processes.gateway = engines.start_web_gateway(
                    supervisor, page.listener, gateway, self._server_env
                )
            programs = self._full_lineup(page).programs(host, port)
            if self.lineup.panes:
                output = processes.run_in_panes(programs)
            else:
                output = processes.run_on_terminal(programs)
        return LastWords(output, engine.reports.warnings)

    def _start_engine(self, supervisor: Supervisor, listener: socket.socket) -> tuple[Child, str]:
        """Start the engine, and return it with the address on which it listens."""
        if self.foreign_engine is not None:
            return engines.start_foreign(supervisor, listener, self.foreign_engine, self._env)
        host, _ = address_of(listener)
        spec = self.engine._replace(dialect=self.dialect)
        if self.lineup.has_chooser:
            spec = spec._replace(players=len(SEATS))
        env = self._server_env
        if not self.engine_asks_password:
            env = {**env, PASSWORD_VARIABLE: ""}
        return engines.start_engine(supervisor, listener, spec, env), host

    def _full_lineup(self, page: WebPage | None) -> Lineup:
        """Return the lineup, with what its clients have to know of the engine and the page."""
        console = self.lineup.console._replace(
            dialect=self._client_dialect,
            # Another team's engine may start at once, with no waiting screen to invite friends.
            open_help=self._has_foreign_engine and self.lineup.has_friend,
        )
        if page:
            console = console._replace(web_url=page.link, share_file=page.share_file)
        bot = self.lineup.bot._replace(dialect=self._client_dialect)
        return self.lineup._replace(console=console, bot=bot)

    @property
    def _has_foreign_engine(self) -> bool:
        return self.foreign_engine is not None

    @property
    def _client_dialect(self) -> SettingValues:
        return self.dialect if self._has_foreign_engine else NO_SETTINGS

    @property
    def _env(self) -> Env:
        return {PASSWORD_VARIABLE: self.password or ""}

    @property
    def _server_env(self) -> Env:
        """Add the admin password, with which only our own servers are trusted."""
        return {**self._env, ADMIN_PASSWORD_VARIABLE: os.environ.get(ADMIN_PASSWORD_VARIABLE, "")}


class _GameProcesses:
    """Given a running engine, this class starts the clients and watches over every process."""

    def __init__(
        self, supervisor: Supervisor, engine: Child, has_foreign_engine: bool, port: int, env: Env
    ) -> None:
        self.gateway: Child | None = None
        self._supervisor = supervisor
        self._engine = engine
        self._has_foreign_engine = has_foreign_engine
        self._port = port
        self._env = env
        self._clients: dict[Child, SeatedProgram] = {}
        """Only the clients outside panes are here, as the others are children of tmux."""
        self._panes: Panes | None = None

    def run_on_terminal(self, programs: Sequence[SeatedProgram]) -> list[str]:
        """Run these clients, and return what the main one wrote other than on the screen."""
        self._start_all(programs)
        main = next(child for child, program in self._clients.items() if program.is_shown)
        self._wait_for_any(main)
        self._check_client(self._clients[main], _exit_of(main))
        return [] if self._clients[main].is_foreign else main.output()

    def run_in_panes(self, programs: Sequence[SeatedProgram]) -> list[str]:
        """Run these clients, and return the main one's summary, which goes with its pane."""
        self._panes = Panes(self._supervisor, self._env)
        with contextlib.closing(self._panes) as panes:
            self._start_all(programs)
            main, *others = [program for program in programs if program.is_shown]
            screen = panes.show()
            while True:
                self._wait_for_any(screen, panes.watch())
                if screen.status:
                    raise tmux_failure(screen.status, screen.output())
                if screen.has_ended:
                    return []
                if main_exit := panes.exit_of(main.name):
                    self._check_client(main, main_exit)
                    if main.is_foreign:
                        return []
                    return main_exit.output + plain_lines(main_exit.written)
                for program in others:
                    other_exit = panes.exit_of(program.name)
                    if other_exit and not self._engine.has_ended:
                        self._check_client(program, other_exit)

    def _start_all(self, programs: Sequence[SeatedProgram]) -> None:
        # Our own programs ask for their seats by name, so they can start together.
        has_foreign_client = any(program.is_foreign for program in programs)
        seats_go_by_arrival = self._has_foreign_engine or has_foreign_client
        for program in programs:
            must_connect = seats_go_by_arrival and program is not programs[-1]
            if program.is_shown and self._panes:
                self._start_in_pane(self._panes, program, must_connect)
            else:
                self._start_as_child(program, must_connect)

    def _start_in_pane(self, panes: Panes, program: SeatedProgram, must_connect: bool) -> None:
        pid = panes.open(program.name, program.command, shows_stderr=program.is_foreign)
        if must_connect:
            await_connected(
                program.name,
                pid,
                self._port,
                has_ended=lambda: panes.exit_of(program.name) is not None,
                connections=program.connections,
            )

    def _start_as_child(self, program: SeatedProgram, must_connect: bool) -> None:
        if program.is_shown:
            child = self._supervisor.start_on_terminal(
                program.name, program.command, self._env, shows_stderr=program.is_foreign
            )
        else:
            child = self._supervisor.start(program.name, program.command, self._env)
        self._clients[child] = program
        if must_connect:
            await_connected(
                program.name,
                child.pid,
                self._port,
                has_ended=lambda: child.has_ended,
                connections=program.connections,
            )

    def _wait_for_any(self, *awaited: Child) -> None:
        """Wait until one of these children ends. Raise LaunchError if another part fails first."""
        timeout = _NUDGE_EVERY if self._panes else None
        while True:
            ended = self._supervisor.next_exit(timeout)
            if ended in awaited:
                self._check_engine()
                return
            if self._panes:
                self._panes.nudge()
            if ended:
                self._check_early_exit(ended)

    def _check_early_exit(self, child: Child) -> None:
        """Raise LaunchError if the game cannot go on without this child."""
        if child is self.gateway:
            raise child.failure()
        if child is self._engine:
            self._check_engine()
        elif child in self._clients and not self._engine.has_ended:
            # Once the engine has ended, it does not matter how a client takes that.
            self._check_client(self._clients[child], _exit_of(child))

    def _check_engine(self) -> None:
        """Raise LaunchError if the engine has ended. Another team's may do so at game over."""
        if not self._engine.has_ended:
            return
        if self._engine.reports.error:  # It has said what is wrong, such as a missing replay.
            raise self._engine.reports.error
        if self._engine.status != 0 or not self._has_foreign_engine:
            raise self._engine.failure()

    def _check_client(self, program: SeatedProgram, ending: ProgramExit) -> None:
        """Raise LaunchError unless this client has exited with status 0."""
        if ending.status == 0:
            return
        self._engine.wait(_TIME_FOR_ENGINE_TO_EXIT)
        self._check_engine()
        if ending.error and not program.is_foreign:
            raise ending.error
        from tetris_suite.launcher import crashes

        output = crashes.record(program.name, ending.written).lines
        if not output and program.is_foreign and program.is_shown:
            if not self._panes:
                raise failure(program.name, ending.status, output=None)
            output = ending.output  # It may have complained on its stdout.
        raise failure(program.name, ending.status, output)


def _exit_of(child: Child) -> ProgramExit:
    return ProgramExit(child.status or 0, child.output(), child.reports.error, child.written)
