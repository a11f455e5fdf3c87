"""A new game for one case, on an engine that has the extended protocol."""

import secrets

from tetris_suite.core.protocol.enums import Role
from tetris_suite.interop.check.case import (
    BrokenRuleError,
    InconclusiveError,
    NotOfferedError,
    SkipError,
)
from tetris_suite.interop.check.engine.connections import SHORT_WAIT
from tetris_suite.interop.check.engine.extended_client import ExtendedClient
from tetris_suite.interop.check.engine.geometry import Cells, top
from tetris_suite.interop.check.engine.harness import EngineHarness

MAIN = "main"


class Room:
    """It is our own if the engine has rooms. `settings` are fields for the first HELLO."""

    def __init__(self, harness: EngineHarness, settings: str = "") -> None:
        if not harness.findings.streams:
            harness.watch()
        if not harness.findings.has_marker:
            raise NotOfferedError(
                "It sends no capability marker, so it has only the quiz protocol."
            )
        harness.require_time()
        harness.leave()
        harness.target.ensure_running()
        self.links, self.findings = harness.links, harness.findings
        self.name = f"check-{secrets.token_hex(4)}"
        try:
            player = self.connect(Role.PLAYER)
        except BrokenRuleError:  # It may exit once everyone has left.
            if not harness.target.is_spawned:
                raise SkipError("The engine has stopped listening.") from None
            harness.target.restart()
            player = self.connect(Role.PLAYER)
        if player.hello(f"role=player room={self.name} {settings}".strip()) == "full":
            self.name = MAIN
            player = self._take_main(settings)
        self.player = _welcomed(player)
        self.findings.welcome = self.findings.welcome or player.latest["WELCOME"]

    def connect(self, who: str) -> ExtendedClient:
        return ExtendedClient(self.links, who, self.findings)

    def hello(self, role: str, fields: str = "") -> tuple[ExtendedClient, str | None]:
        """With the code of the ERROR, if that was the answer."""
        client = self.connect(role)
        return client, client.hello(f"role={role} room={self.name} {fields}".strip())

    def join(self, role: str, fields: str = "") -> ExtendedClient:
        client, error = self.hello(role, fields)
        if error == "seat-taken" and self.name == MAIN:  # It may not have seen us leave yet.
            self.links.wait(2 * SHORT_WAIT)
            client, error = self.hello(role, fields)
        if error == "full":
            raise SkipError("The engine has no room for another game.")
        return _welcomed(client)

    def _take_main(self, fields: str) -> ExtendedClient:
        player = self.join(Role.PLAYER, fields)
        is_low = 0 <= top(player.piece()) < player.number("WELCOME", "height") - 2
        if is_low or player.number("STATUS", "pieces"):
            player.do("RESTART")
        return player


class SeatedRoom(Room):
    """With both seats taken, and the first piece falling."""

    def __init__(
        self, harness: EngineHarness, chooser_fields: str = "", player_fields: str = ""
    ) -> None:
        super().__init__(harness, player_fields)
        self.chooser = self.join(Role.CHOOSER, chooser_fields)
        countdown = self.player.latest.get("STATUS", {}).get("countdown")
        if not self.player.shows("STATUS", 10 if countdown else SHORT_WAIT, phase="playing"):
            self.player.do()
        self.chooser.do()

    def drop(self) -> None:
        self.chooser.do("ONE")  # Or the next piece would wait for the pick.
        self.player.do("DROP")

    def first_piece(self) -> Cells:
        """For a case that needs the first piece to be still falling."""
        if self.player.number("STATUS", "pieces") and self.player.number("STATUS", "period") < 500:
            raise InconclusiveError("the piece fell too fast")
        require(len(self.player.piece()) == 4, "PIECE does not name four cells.")
        return self.player.piece()


def require(condition: object, otherwise: str) -> None:
    if not condition:
        raise BrokenRuleError(otherwise)


def _welcomed(client: ExtendedClient) -> ExtendedClient:
    answer = "ERROR, not WELCOME" if "ERROR" in client.latest else "no WELCOME"
    require("WELCOME" in client.latest, f"HELLO for the {client.link.who} got {answer}.")
    client.do()
    return client
