"""Picks, the fallback and the preview. The referee holds each piece against what was said."""

from collections.abc import Sequence
from functools import partial

from tetris_suite.core.protocol.messages import PICKS
from tetris_suite.interop.check.case import BrokenRuleError, Cases, Finding
from tetris_suite.interop.check.engine.cases.seats import seated_chooser
from tetris_suite.interop.check.engine.connections import SHORT_WAIT
from tetris_suite.interop.check.engine.findings import LAGS, not_seen
from tetris_suite.interop.check.engine.game import Game
from tetris_suite.interop.check.engine.harness import EngineHarness
from tetris_suite.interop.check.engine.long_game import place, play_until, ready
from tetris_suite.interop.check.engine.play import FALLBACKS_TO_SEE, PICKS_TO_SEE

CASES = Cases[EngineHarness]()

_PREVIEWS_TO_SEE = 14


@CASES.add("A pick decides a piece to come", needs=["chooser-words", "floor"])
def chooser_picks(harness: EngineHarness) -> Finding:
    """The second user selects which block will drop next, from three."""
    least = dict.fromkeys(PICKS, PICKS_TO_SEE)
    if _follow(harness, PICKS, least, f"follow {PICKS_TO_SEE} picks of each word") == 2:
        return harness.findings.dialect_unless_extended("A pick governs the piece after next.")
    return Finding()


@CASES.add("With no pick, one of the three comes at random", needs=["chooser-picks"])
def chooser_fallback(harness: EngineHarness) -> None:
    """If the second user does not pick in time, one of the three blocks is chosen at random."""
    findings, least = harness.findings, {"fallback": FALLBACKS_TO_SEE}
    lag = _follow(harness, (*PICKS, "fallback"), least, "follow enough offers")
    places = [word for at, word in enumerate(PICKS) if findings.seen["fallback", lag, at]]
    if len(places) == 1:
        count = findings.hits("fallback", lag)
        raise BrokenRuleError(f"With no pick, the piece was number {places[0]}, {count} times.")


@CASES.add("The preview shows the piece that comes", needs=["floor"])
def preview(harness: EngineHarness) -> None:
    """The interface shows the next block, so an engine that names it must name the right one."""
    seen = harness.findings.seen
    play_until(harness, lambda: seen["longest game"] > 5, "play five pieces")
    if not seen["preview"]:
        raise not_seen("preview", "next #")
    play_until(harness, lambda: seen["preview"] >= _PREVIEWS_TO_SEE, "follow enough previews")


def _follow(harness: EngineHarness, kinds: Sequence[str], least: dict[str, int], aim: str) -> int:
    """Play until each kind has come this often, and return the lag."""
    findings = harness.findings
    require_offers(harness)

    def is_settled() -> bool:
        lags = findings.lags(kinds)
        return not lags or all(findings.hits(kind, lags[0]) >= n for kind, n in least.items())

    play_until(harness, is_settled, aim, partial(_place_with_chooser, harness))
    if not findings.lags(kinds):
        raise findings.closest_miss(kinds)
    return findings.lags(kinds)[0]


def require_offers(harness: EngineHarness) -> None:
    """Some engines make their first offer with the next piece."""
    if any(harness.findings.hits(word, lag) for word in PICKS for lag in LAGS):
        return
    for _ in range(3):
        game = ready(harness)
        seated_chooser(harness)
        if game.wait(SHORT_WAIT, lambda: "three" in harness.play().read_facts()):
            return
        place(game)
    raise not_seen("offer", "choices # @ %")


def _place_with_chooser(harness: EngineHarness, game: Game) -> None:
    seated_chooser(harness)
    place(game)
