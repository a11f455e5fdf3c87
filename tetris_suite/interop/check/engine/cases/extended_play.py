"""A long game in the extended protocol, where DROP makes a piece cost almost no time."""

from collections.abc import Callable
from contextlib import suppress

from tetris_suite.core.protocol.enums import Role
from tetris_suite.interop.check.case import BrokenRuleError, Cases, InconclusiveError, SkipError
from tetris_suite.interop.check.engine.cases.extended import NEEDS
from tetris_suite.interop.check.engine.cases.stack import clears_seen
from tetris_suite.interop.check.engine.connections import TIMEOUT
from tetris_suite.interop.check.engine.extended_game import ExtendedGame
from tetris_suite.interop.check.engine.extended_room import SeatedRoom, require
from tetris_suite.interop.check.engine.harness import EngineHarness
from tetris_suite.interop.check.engine.play import PICKS_TO_SEE, ROTATIONS_TO_SEE

CASES = Cases[EngineHarness]()

_WITH_CHOOSER, _MOST_PIECES, _MOST_GAMES = 30, 120, 3
_LINES = 21


@CASES.add("PIECE agrees with the diffs", needs=NEEDS)
def ext_piece(harness: EngineHarness) -> None:
    """PIECE follows each diff that moves the piece, with its number, its shape and its cells."""
    _play_until(harness, lambda: harness.findings.seen["ext-piece"] > 20)


@CASES.add("CCW rotates counter-clockwise", needs=NEEDS)
def ext_ccw(harness: EngineHarness) -> None:
    """CCW rotates the piece 90 degrees counter-clockwise."""
    seen = harness.findings.seen
    _play_until(harness, lambda: any(seen["CCW", shape] >= ROTATIONS_TO_SEE for shape in "JLT"))


@CASES.add("DROP locks at once", needs=NEEDS, tries=3)
def ext_drop(harness: EngineHarness) -> None:
    """DROP lands and locks the piece at once. STATUS counts it, and the next piece comes."""
    room = SeatedRoom(harness)
    room.drop()
    require(room.player.number("STATUS", "pieces") >= 1, "STATUS counts no locked piece.")
    require(room.player.number("PIECE", "n") >= 2, "No second piece came.")
    sent = room.links.now()
    room.player.do("DROP")
    period = room.player.number("STATUS", "period") / 1000
    comes = period > 5 or room.player.wait(
        lambda: room.player.number("PIECE", "n") > 2, TIMEOUT + period
    )
    require(comes, "With no pick, the next piece did not come within a period.")
    if room.player.number("PIECE", "n") > 2 and room.links.now() < sent + period / 2:
        raise BrokenRuleError("After DROP, the next piece did not wait for the chooser's pick.")


@CASES.add("The first pick is final, and falls next", needs=NEEDS)
def ext_pick(harness: EngineHarness) -> None:
    """The first pick on an open offer is final: OFFER repeats it, and it is the next piece."""
    room, findings = SeatedRoom(harness), harness.findings
    chooser = room.chooser
    require(len(chooser.last("OFFER", "shapes").split(",")) == 3, "OFFER has not three shapes.")
    room.player.do("PAUSE")  # Picks count in a pause.
    room.first_piece()
    require(not room.player.facts()["shape"], "Before the chooser's pick, NEXT names a piece.")
    chooser.do("ONE offer=9999", "TWO offer=1", "THREE")
    require(chooser.last("OFFER", "id") == "1", "The first OFFER does not have id=1.")
    require(chooser.latest["OFFER"].get("pick") == "2", "OFFER does not show pick=2.")
    _play_until(
        harness,
        lambda: "ext-pick" in findings.faults or findings.hits("extended", 1) > 3 * PICKS_TO_SEE,
    )


@CASES.add("STATUS counts the pieces, and gives the period", needs=NEEDS, tries=2)
def ext_status(harness: EngineHarness) -> None:
    """STATUS gives the number of locked pieces, and the time to fall one row to the nearest ms."""
    said, timed = SeatedRoom(harness).player.number("STATUS", "period"), harness.findings.period
    is_near = not timed or abs(said / 1000 - timed) < 0.15 * timed + 0.01
    require(is_near, f"STATUS has period={said}, but a row took {1000 * (timed or 0):.0f} ms.")
    _play_until(harness, lambda: harness.findings.seen["extended lines"] >= _LINES)


@CASES.add("CLEAR gives the rows and the points", needs=NEEDS)
def ext_clear(harness: EngineHarness) -> None:
    """CLEAR names the piece, the rows as they were numbered before, and all that it scored."""
    _play_until(harness, lambda: harness.findings.seen["ext-clear"] > 3)


@CASES.add("The lines for one change come in order", needs=NEEDS)
def ext_order(harness: EngineHarness) -> None:
    """For one change come the diff, CLEAR, PIECE, HELD, NEXT, OFFER and STATUS, in that order."""
    seen = harness.findings.seen
    _play_until(harness, lambda: seen["ext-order"] > 10 and seen["ext-clear"])


def _play_until(harness: EngineHarness, is_seen: Callable[[], object]) -> None:
    """One game shows enough for all these cases, unless it is lost early."""
    seen = harness.findings.seen
    while not is_seen():
        if seen["extended games"] == _MOST_GAMES:
            raise SkipError(f"The checker could not see it in {_MOST_GAMES} games.")
        room = SeatedRoom(harness)
        _play(harness, room, ExtendedGame(room, room.join(Role.SPECTATOR)))
        seen["extended games"] += 1


def _play(harness: EngineHarness, room: SeatedRoom, game: ExtendedGame) -> None:
    seen = harness.findings.seen
    for number in range(_MOST_PIECES):
        if not harness.has_time:
            return
        if number == _WITH_CHOOSER:  # From now on the fallback comes, with no wait for a pick.
            room.chooser.say("BYE")
            room.chooser.is_disconnected()
        with suppress(InconclusiveError):
            game.place(None if room.chooser.link.closed else room.chooser)
        seen["extended lines"] = max(seen["extended lines"], game.referee.lines)
        if game.is_used_up or (game.referee.lines >= _LINES and len(clears_seen(harness)) == 4):
            return
