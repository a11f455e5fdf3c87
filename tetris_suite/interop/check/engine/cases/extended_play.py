"""The cases of a long game in the extended protocol, where DROP makes a piece cost almost no time.

`ExtendedGame` compares the lines with the board at every word. One game shows enough for all these
cases, unless it is lost early, so only the first of them usually plays.
"""

from contextlib import suppress

from tetris_suite.core.protocol.enums import Role, Word
from tetris_suite.core.protocol.messages import PICKS
from tetris_suite.interop.check.case import (
    BrokenRuleError,
    Cases,
    InconclusiveError,
    SkipError,
    require,
)
from tetris_suite.interop.check.engine.cases.extended import LONGEST_PERIOD_WAITED, NEEDS
from tetris_suite.interop.check.engine.cases.rotation import SHOW_DIRECTION, shapes_rotated
from tetris_suite.interop.check.engine.extended_game import ExtendedGame, SeatedRoom
from tetris_suite.interop.check.engine.facts import extended_facts
from tetris_suite.interop.check.engine.findings import EXTENDED_PICK
from tetris_suite.interop.check.engine.harness import EngineHarness
from tetris_suite.interop.check.engine.steering import PICKS_TO_SEE
from tetris_suite.interop.check.engine.target import TIMEOUT
from tetris_suite.interop.check.logged_socket import Condition

CASES = Cases[EngineHarness]()

_MOST_GAMES = 3
_MOST_PIECES = 120
_PIECES_WITH_CHOOSER = 30
_LINES_TO_SEE = 21
_PIECE_LINES_TO_SEE = 21
_CLEARS_TO_SEE = 4
_DROPS_TO_SEE = 11
_CLEAR_SIZES = {1, 2, 3, 4}


@CASES.add("PIECE agrees with the diffs", needs=NEEDS)
def ext_piece(harness: EngineHarness) -> None:
    """PIECE follows each diff that moves the piece, with its number, its shape and its cells."""
    checks = harness.findings.seen.extended_checks
    play_extended_until(harness, "ext-piece", lambda: checks["ext-piece"] >= _PIECE_LINES_TO_SEE)


@CASES.add("CCW rotates counter-clockwise", needs=NEEDS)
def ext_ccw(harness: EngineHarness) -> None:
    """CCW rotates the piece 90 degrees counter-clockwise."""
    play_extended_until(
        harness, "ext-ccw", lambda: shapes_rotated(harness, Word.CCW) & SHOW_DIRECTION
    )


@CASES.add("DROP locks at once", needs=NEEDS, tries=3)
def ext_drop(harness: EngineHarness) -> None:
    """DROP lands and locks the piece at once. STATUS counts it, and the next piece comes."""
    room = SeatedRoom(harness)
    player = room.player
    room.drop()
    require(player.number("STATUS", "pieces") >= 1, "STATUS counts no locked piece.")
    require(player.number("PIECE", "n") >= 2, "No second piece came.")

    def has_third_piece() -> bool:
        return player.number("PIECE", "n") >= 3

    # This time the chooser does not pick, so the next piece has to wait a period for it.
    sent_at = room.links.now()
    player.do(Word.DROP)
    period = player.number("STATUS", "period") / 1000
    if period <= LONGEST_PERIOD_WAITED:
        comes = player.wait(has_third_piece, TIMEOUT + period)
        require(comes, "With no pick, the next piece did not come within a period.")
    if has_third_piece() and room.links.now() < sent_at + period / 2:
        raise BrokenRuleError("After DROP, the next piece did not wait for the chooser's pick.")


@CASES.add("The first pick is final, and falls next", needs=NEEDS)
def ext_pick(harness: EngineHarness) -> None:
    """The first pick on an open offer is final: OFFER repeats it, and it is the next piece."""
    findings = harness.findings
    room = SeatedRoom(harness)
    chooser = room.chooser
    offer = chooser.last("OFFER", "shapes").split(",")
    require(len(offer) == len(PICKS), "OFFER has not three shapes.")
    room.player.do(Word.PAUSE)  # Picks count in a pause.
    room.first_piece()
    next_shape = extended_facts(room.player)["shape"]
    require(not next_shape, "Before the chooser's pick, NEXT names a piece.")
    chooser.do("ONE offer=9999", "TWO offer=1", Word.THREE)
    require(chooser.last("OFFER", "id") == "1", "The first OFFER does not have id=1.")
    require(chooser.fields("OFFER").get("pick") == "2", "OFFER does not show pick=2.")

    def is_seen() -> bool:
        return findings.picks.tally(EXTENDED_PICK, lag=1).hits > len(PICKS) * PICKS_TO_SEE

    play_extended_until(harness, "ext-pick", is_seen)


@CASES.add("STATUS counts the pieces, and gives the period", needs=NEEDS, tries=2)
def ext_status(harness: EngineHarness) -> None:
    """STATUS gives the number of locked pieces, and the time to fall one row to the nearest ms."""
    findings = harness.findings
    said = SeatedRoom(harness).player.number("STATUS", "period")
    if findings.period:
        timed = 1000 * findings.period
        tolerance = 0.15 * timed + 10
        is_near = abs(said - timed) < tolerance
        require(is_near, f"STATUS has period={said}, but a row took {timed:.0f} ms.")
    play_extended_until(
        harness, "ext-status", lambda: findings.seen.extended_lines >= _LINES_TO_SEE
    )


@CASES.add("CLEAR gives the rows and the points", needs=NEEDS)
def ext_clear(harness: EngineHarness) -> None:
    """CLEAR names the piece, the rows as they were numbered before, and all that it scored."""
    checks = harness.findings.seen.extended_checks
    play_extended_until(harness, "ext-clear", lambda: checks["ext-clear"] >= _CLEARS_TO_SEE)


@CASES.add("The lines for one change come in order", needs=NEEDS)
def ext_order(harness: EngineHarness) -> None:
    """For one change come the diff, CLEAR, PIECE, HELD, NEXT, OFFER and STATUS, in that order."""
    checks = harness.findings.seen.extended_checks

    def is_seen() -> bool:
        return checks["ext-order"] >= _DROPS_TO_SEE and checks["ext-clear"] > 0

    play_extended_until(harness, "ext-order", is_seen)


def play_extended_until(harness: EngineHarness, case: str, is_seen: Condition) -> None:
    """Play games until the condition holds, or until the case with this id has failed."""
    seen = harness.findings.seen
    while not is_seen() and case not in harness.findings.faults:
        if seen.extended_games == _MOST_GAMES:
            raise SkipError(f"The checker could not see it in {_MOST_GAMES} games.")
        _play_one_game(harness, case)


def _play_one_game(harness: EngineHarness, case: str) -> None:
    """Play to the third level, and until there has been a clear of each size.

    A game in which the case fails is left there, and does not count among those that are allowed.
    """
    seen = harness.findings.seen
    room = SeatedRoom(harness)
    game = ExtendedGame(room, spectator=room.join(Role.SPECTATOR))
    for number in range(_MOST_PIECES):
        if case in harness.findings.faults:
            return
        if not harness.has_time:
            break
        if number == _PIECES_WITH_CHOOSER:  # From now on the fallback comes, and without a wait.
            room.chooser.say(Word.BYE)
            room.chooser.is_disconnected()
        chooser = None if room.chooser.link.closed else room.chooser
        with suppress(InconclusiveError):
            game.place(chooser)
        seen.extended_lines = max(seen.extended_lines, game.judge.lines)
        has_seen_all = game.judge.lines >= _LINES_TO_SEE and seen.clear_sizes >= _CLEAR_SIZES
        if has_seen_all or game.is_used_up:
            break
    seen.extended_games += 1
