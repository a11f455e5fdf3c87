"""Picks, the fallback and the preview. The referee holds each piece against what was said."""

from collections.abc import Sequence
from functools import partial

from tetris_suite.check.case import BrokenRuleError, Cases, Finding, SkipError
from tetris_suite.check.engine.connections import SHORT_WAIT, EngineConnection
from tetris_suite.check.engine.findings import Findings, not_seen
from tetris_suite.check.engine.game import Game
from tetris_suite.check.engine.geometry import left
from tetris_suite.check.engine.harness import EngineHarness
from tetris_suite.check.engine.long_game import fresh, place, play_until, ready
from tetris_suite.check.engine.referee import LAGS
from tetris_suite.protocol.enums import Role
from tetris_suite.protocol.messages import PICKS

CASES = Cases[EngineHarness]()

# Chance matches a pick once in three, so each of these is met by luck under once in 1,000 checks.
PICKS_TO_SEE, FALLBACKS_TO_SEE = 7, 9
_PREVIEWS_TO_SEE = 14


@CASES.add("ONE, TWO and THREE are accepted", needs=["chooser-sees"])
def chooser_words(harness: EngineHarness) -> None:
    """A second client can send ONE, TWO or THREE, to indicate the selected piece."""
    game = fresh(harness, 4)
    chooser, piece = _chooser(harness), game.held()
    game.referee.turns[-1].leave_unjudged()  # Either the first pick or the last may count.
    for word in PICKS:
        chooser.send(game.word(word))
        if game.wait(SHORT_WAIT / 2, lambda: chooser.closed):
            raise BrokenRuleError(f"It disconnected the chooser after {word}.")
    if left(game.held()) != left(piece):
        raise game.fault("A pick moved the falling piece.", game.stack | piece)


@CASES.add("A pick decides a piece to come", needs=["chooser-words", "floor"])
def chooser_picks(harness: EngineHarness) -> Finding:
    """The second user selects which block will drop next, from three."""
    findings, style = harness.findings, partial(_place_with_chooser, harness)
    require_offers(harness)

    def is_settled() -> bool:
        lags = lags_of(findings, PICKS)
        return not lags or min(hits(findings, word, lags[0]) for word in PICKS) >= PICKS_TO_SEE

    play_until(harness, is_settled, f"follow {PICKS_TO_SEE} picks of each word", style)
    if require_lag(findings, PICKS) == 2:
        return findings.dialect_unless_extended("A pick governs the piece after next.")
    return Finding()


@CASES.add("With no pick, one of the three comes at random", needs=["chooser-picks"])
def chooser_fallback(harness: EngineHarness) -> None:
    """If the second user does not pick in time, one of the three blocks is chosen at random."""
    findings, kinds = harness.findings, (*PICKS, "fallback")
    require_offers(harness)

    def is_settled() -> bool:
        lags = lags_of(findings, kinds)
        return not lags or hits(findings, "fallback", lags[0]) >= FALLBACKS_TO_SEE

    play_until(harness, is_settled, "follow enough offers", partial(_place_with_chooser, harness))
    lag = require_lag(findings, kinds)
    places = [word for at, word in enumerate(PICKS) if findings.seen["fallback", lag, at]]
    if len(places) == 1:
        count = hits(findings, "fallback", lag)
        raise BrokenRuleError(f"With no pick, the piece was number {places[0]}, {count} times.")


@CASES.add("The preview shows the piece that comes", needs=["floor"])
def preview(harness: EngineHarness) -> None:
    """The interface shows the next block, so an engine that names it must name the right one."""
    seen = harness.findings.seen
    play_until(harness, lambda: seen["longest game"] > 5, "play five pieces")
    if not seen["preview"]:
        raise not_seen("preview", "next #")
    play_until(harness, lambda: seen["preview"] >= _PREVIEWS_TO_SEE, "follow enough previews")


def hits(findings: Findings, kind: str, lag: int) -> int:
    return sum(findings.seen[kind, lag, at] for at in range(len(PICKS)))


def lags_of(findings: Findings, kinds: Sequence[str]) -> list[int]:
    """Those under which every such piece was as it should be."""
    return [lag for lag in LAGS if not any((kind, lag) in findings.misses for kind in kinds)]


def require_lag(findings: Findings, kinds: Sequence[str]) -> int:
    if lags := lags_of(findings, kinds):
        return lags[0]
    lag = max(LAGS, key=lambda lag: sum(hits(findings, kind, lag) for kind in kinds) - lag)
    raise next(findings.misses[kind, lag] for kind in kinds if (kind, lag) in findings.misses)


def require_offers(harness: EngineHarness) -> None:
    """Some engines make their first offer with the next piece."""
    for _ in range(3):
        game = ready(harness)
        _chooser(harness)
        if game.wait(SHORT_WAIT, lambda: "three" in harness.play().read_facts()):
            return
        place(game)
    raise not_seen("offer", "choices # @ %")


def _chooser(harness: EngineHarness) -> EngineConnection:
    if not (chooser := harness.seat(Role.CHOOSER)) or chooser.closed:
        raise SkipError("It takes no second client.")
    return chooser


def _place_with_chooser(harness: EngineHarness, game: Game) -> None:
    _chooser(harness)
    place(game)
