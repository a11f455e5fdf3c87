"""What our console would show of an engine, worked out from the bytes that the engine sent."""

from tetris_suite.client.connection import ClientCore
from tetris_suite.client.errors import ClientError
from tetris_suite.core.protocol.dialect import Dialect
from tetris_suite.core.protocol.enums import Role
from tetris_suite.core.protocol.messages import Hello
from tetris_suite.interop.check.case import BrokenRuleError
from tetris_suite.interop.check.engine.decoder import READS_KEPT, BoardDecoder
from tetris_suite.interop.check.engine.findings import Findings, Sample
from tetris_suite.interop.check.evidence import Picture

_SECONDS_TO_SETTLE = 1
"""Within this time, the console stops waiting for a line ending that may never come."""


class Sampler:
    """A sampler keeps some boards of one game. The findings get those of the game with the most."""

    def __init__(self, stream: BoardDecoder, findings: Findings) -> None:
        self._stream = stream
        self._findings = findings
        self._samples: list[Sample] = []

    def take(self) -> None:
        """Keep the board as it is, if this game is in the protocol that our console would use."""
        stream = self._stream
        if stream.has_marker != stream.is_extended or len(stream.reads) == READS_KEPT:
            return
        floor = self._findings.grid.floor or 0
        board = {(x, y - floor): glyph for (x, y), glyph in stream.board.items()}
        self._samples.append(Sample(stream, len(stream.reads), board))
        if len(self._samples) > len(self._findings.seen.samples):
            self._findings.seen.samples = self._samples


def shown_by_console(sample: Sample, dialect: Dialect) -> Picture:
    """Return the board that the console shows at this sample, counted from its floor."""
    core = ClientCore("the engine", Hello(Role.PLAYER), dialect, reconnect=False, now=0)
    try:
        for data in sample.stream.reads[: sample.reads]:
            core.receive(data, now=0)
        core.wake(_SECONDS_TO_SETTLE)
    except ClientError as error:
        raise BrokenRuleError(f"Our console gives up: {error}") from None
    view = core.view
    shapes = dict(view.board)
    if view.piece:
        shapes |= dict.fromkeys(view.cells, view.piece.shape or "")
    return {
        (x, y): view.glyphs.get(shape, "#")
        for (x, y), shape in shapes.items()
        if x < view.width and y < view.height
    }
