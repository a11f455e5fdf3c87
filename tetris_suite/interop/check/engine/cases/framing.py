"""The cases for reading words from a stream, in which TCP keeps no border between two writes.

They come early. Any two of our words may reach a busy engine in one read, and if that loses one,
the fault must not be put down to the word.
"""

from collections.abc import Sequence

from tetris_suite.core.protocol.enums import Word
from tetris_suite.interop.check.case import BrokenRuleError, Cases
from tetris_suite.interop.check.engine.cases.basics import STEERING
from tetris_suite.interop.check.engine.geometry import left, moved
from tetris_suite.interop.check.engine.handshake import Patience
from tetris_suite.interop.check.engine.harness import EngineHarness
from tetris_suite.interop.check.engine.play import await_reading, game_with_room_sideways
from tetris_suite.interop.check.engine.target import TIMEOUT
from tetris_suite.screens.stats import counted

CASES = Cases[EngineHarness]()


@CASES.add("Two words in one read both count", needs=STEERING, tries=3)
def joined_lines(harness: EngineHarness) -> None:
    """A socket is a stream of bytes, so one read can hold several words. Add each read to a buffer,
    and take every whole word out of that."""
    word = harness.play().encode(Word.LEFT)
    _require_two_lefts(harness, [word + word], what="Two LEFTs in one write")
    harness.findings.reads_joined_lines = True


@CASES.add("A word split over two reads counts", needs=["joined-lines"], tries=3)
def split_word(harness: EngineHarness) -> None:
    """A socket is a stream of bytes, so a read can end in the middle of a word. Keep that part in a
    buffer until the rest has come."""
    encode = harness.play().encode
    writes = [b"LE", encode("FT") + b"LEF", encode("T")]
    _require_two_lefts(harness, writes, what="Two LEFTs, each split over two writes,")


def _require_two_lefts(harness: EngineHarness, writes: Sequence[bytes], what: str) -> None:
    """Fail unless these writes move the piece two columns, with no later word to flush them."""
    game = game_with_room_sideways(harness)
    start = left(game.taken_piece())
    try:
        with game.probing():
            game.send_odd(game.player, writes[0], may_be=[Word.LEFT, Word.LEFT])
            for data in writes[1:]:
                await_reading(game)
                game.send_odd(game.player, data, may_be=[Word.LEFT])
            patience = Patience(game.links, since=game.now())
            game.wait(
                TIMEOUT,
                lambda: left(game.taken_piece()) <= start - 2 or patience.is_over(game.piece),
            )
    except BrokenRuleError:
        if not game.player.closed:
            raise
        raise game.fault(f"{what} made it close the connection.") from None
    columns = start - left(game.taken_piece())
    if columns != 2:
        game.is_used_up = True  # The engine may still hold a part of them.
        expected = game.stack | moved(game.piece, columns - 2, 0)
        raise game.fault(f"{what} moved the piece {counted(columns, 'column')}.", expected)
