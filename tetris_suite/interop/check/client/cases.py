"""The cases for a client, in the order in which they run."""

from collections.abc import Callable

from tetris_suite.interop.check.case import (
    DIALECT,
    PASS,
    PASSED,
    BrokenRuleError,
    Cases,
    Finding,
    SkipError,
)
from tetris_suite.interop.check.client.bench import KEYS, SQUARE, ClientBench
from tetris_suite.interop.check.client.picture import (
    FIRST,
    SECOND,
    changed_lines,
    draw,
    learn_picture,
    looks_of,
)
from tetris_suite.interop.check.client.visit import Visit
from tetris_suite.interop.check.evidence import quoted, side_by_side
from tetris_suite.interop.check.wire import changes
from tetris_suite.launcher.part import plain_lines
from tetris_suite.protocol.messages import PICKS
from tetris_suite.protocol.records import cell_name

CASES = Cases[ClientBench]()

_BETWEEN_PARTS = 0.03
_TIMES_TO_ASK = 2
_CRASHES = ("Traceback (most recent call last)", "panicked at", "Exception in thread", "panic: ")
_NOT_SEEN = "It stayed connected. Its screen could not be read."


@CASES.add("A key sends a word")
def speaks(bench: ClientBench) -> Finding:
    """The client will send the server commands on each keypress."""
    terminal = bench.playing().terminal
    if terminal and terminal.waits_for_enter:
        return Finding(DIALECT, "It reads a key only after Enter.")
    return PASSED


@CASES.add("It sends nothing before the first key", needs=["speaks"])
def greeting(bench: ClientBench) -> Finding:
    """The quiz has no greeting."""
    bench.playing()
    return (
        Finding(DIALECT, f"It greets with {quoted(bench.greeting)}.") if bench.greeting else PASSED
    )


@CASES.add("Words end in LF", needs=["speaks"])
def line_ending(bench: ClientBench) -> Finding:
    """The quiz names no line ending. Ours is LF."""
    bench.playing()
    if bench.eol == "lf":
        return Finding(PASS, "It takes up the engine's ending." * bench.adapts)
    if bench.eol == "crlf":
        return Finding(DIALECT, "Its words end in CRLF.")
    return Finding(
        DIALECT, "Its words have no ending." + " It quits at one." * bench.quits_at_line_ending
    )


@CASES.add("Z sends LEFT", needs=["speaks"], sightings=2)
def key_left(bench: ClientBench) -> Finding:
    """The default key for left is Z, and its command is LEFT."""
    return _player_key(bench, "LEFT")


@CASES.add("X sends RIGHT", needs=["speaks"], sightings=2)
def key_right(bench: ClientBench) -> Finding:
    """The default key for right is X, and its command is RIGHT."""
    return _player_key(bench, "RIGHT")


@CASES.add("/ sends DOWN", needs=["speaks"], sightings=2)
def key_down(bench: ClientBench) -> Finding:
    """The default key for down is /, and its command is DOWN."""
    return _player_key(bench, "DOWN")


@CASES.add("' sends ROTATE", needs=["speaks"], sightings=2)
def key_rotate(bench: ClientBench) -> Finding:
    """The default key for rotate is ', and its command is ROTATE."""
    return _player_key(bench, "ROTATE")


@CASES.add("A diff is drawn, and a blank erases", needs=["speaks"], sightings=2)
def diff_drawn(bench: ClientBench) -> Finding:
    """The interface shows the grid. In a diff such as D03 D02 B03#B02#, a blank empties a cell."""
    visit = bench.playing()
    before = looks_of(visit)
    drawn = [draw(bench, visit, board) for board in (FIRST, SECOND, FIRST)]
    changed = changed_lines(before, looks_of(visit))
    _require_alive(bench, visit, "a plain diff")
    if not visit.terminal or not visit.terminal.output:
        return Finding(PASS, _NOT_SEEN)
    if not all(drawn):
        # It may have a window of its own, and write only a line or two, or a log, to its terminal.
        is_log = changed and all(len(set(line)) == 1 for line in changed)
        if not any(drawn) and (is_log or len(plain_lines(visit.terminal.output)) < 10):
            return Finding(PASS, _NOT_SEEN)
        what = "A diff that moved five cells left the board on its screen as it was."
        raise BrokenRuleError(what, side_by_side(FIRST, {**FIRST, **SECOND} if drawn[0] else {}))
    return PASSED


@CASES.add("Every column and every glyph is drawn", needs=["diff-drawn"], sightings=2)
def diff_every_cell(bench: ClientBench) -> Finding:
    """A record has any of the columns A to J, and any of the glyphs # @ % * & + $."""
    visit = bench.playing()
    draw(bench, visit, {})
    if not learn_picture(bench, visit):
        _require_alive(bench, visit, "a plain diff")
        return Finding(PASS, _NOT_SEEN)
    draw(bench, visit, {})
    for cell, glyph in {**FIRST, **SECOND}.items():
        before = visit.board
        if not draw(bench, visit, {**before, cell: glyph}):
            what = f"The record {cell_name(cell)}{glyph} left the screen as it was."
            raise BrokenRuleError(what, side_by_side(visit.board, before))
    return PASSED


@CASES.add("A diff may come in parts", needs=["diff-drawn"], sightings=2)
def diff_split(bench: ClientBench) -> Finding:
    """TCP may deliver one write as several, cut anywhere."""

    def deliver(visit: Visit) -> None:
        data = bench.line(visit.diff_to(SECOND))
        for at in range(0, len(data), 7):
            visit.wire.send(data[at : at + 7])
            visit.wait(_BETWEEN_PARTS)

    return _draws_alike(bench, deliver, "a diff that came in parts")


@CASES.add("Diffs may come together", needs=["diff-drawn"], sightings=2)
def diff_joined(bench: ClientBench) -> Finding:
    """TCP may deliver several writes as one."""

    def deliver(visit: Visit) -> None:
        boards = ({**FIRST, **dict([*SECOND.items()][:2])}, dict([*SECOND.items()][:4]), SECOND)
        visit.wire.send(b"".join(bench.line(visit.diff_to(board)) for board in boards))

    return _draws_alike(bench, deliver, "three diffs in one write")


@CASES.add("A diff may be large", needs=["diff-drawn"], sightings=2)
def diff_large(bench: ClientBench) -> Finding:
    """When rows drop, one diff may change most of the grid."""

    def deliver(visit: Visit) -> None:
        crowd = {(x, y): "&" for x in range(10) for y in range(2, 19) if (x + y) % 10}
        draw(bench, visit, crowd)
        visit.wire.send(bench.line(visit.diff_to(SECOND)))

    return _draws_alike(bench, deliver, "a diff of over 150 records")


@CASES.add("A diff may end in a blank", needs=["diff-drawn"], sightings=2)
def diff_last_blank(bench: ClientBench) -> Finding:
    """The glyph of an emptied cell is a blank, so a diff that only erases ends in one."""

    def deliver(visit: Visit) -> None:
        draw(bench, visit, {**FIRST, **SECOND})
        visit.wire.send(bench.line(visit.diff_to(SECOND)))

    return _draws_alike(bench, deliver, "a diff that ends in a blank")


@CASES.add("1, 2 and 3 send ONE, TWO and THREE", needs=["speaks"], sightings=2)
def key_picks(bench: ClientBench) -> Finding:
    """The second player selects with the 1, 2 and 3 keys, and sends ONE, TWO or THREE."""
    visit = bench.playing()
    if not visit.terminal:
        raise SkipError("With --listen, only the player's keys are asked for.")
    for word in PICKS:
        # A client may allow only one pick for each offer, so a fresh one is tried too.
        said = bench.press(visit, word, 0.5) or bench.press(visit := bench.choosing(), word, 1)
        if not said and word == PICKS[0]:
            bench.dismiss()
            raise SkipError("As started, it takes no picks. Check its chooser's command too.")
        _require_word(bench, word, said)
    bench.dismiss()
    return PASSED


@CASES.add("It takes row 01", needs=["diff-drawn"])
def row_01(bench: ClientBench) -> Finding:
    """Rows are 01 to 20, or 02 to 21 if the floor is row 1, as in the quiz's figure of a diff."""
    reading = _try_row(bench, 1)
    bench.bottom_row = 2 if reading else 1
    return Finding(DIALECT, f"{reading}, so its bottom row is 02.") if reading else PASSED


@CASES.add("It bears row 21", needs=["diff-drawn"])
def row_21(bench: ClientBench) -> Finding:
    """An engine whose bottom row is 02 sends row 21."""
    reading = _try_row(bench, 21)
    return Finding(DIALECT, f"{reading}.") if "quits" in reading else PASSED


@CASES.add("It bears the end of the stream", needs=["speaks"], sightings=2)
def end_of_stream(bench: ClientBench) -> Finding:
    """An engine may hang up at game over. The client may exit or stay, but not crash or spin."""
    visit = bench.playing()
    if not (terminal := visit.terminal):
        raise SkipError("With --listen, what it does then cannot be seen.")

    def watch() -> tuple[float, bool]:
        """The processor time that it takes in a while, and whether it never once rests."""
        samples = []
        for _ in range(10):
            has_drawn = changes(lambda: terminal.bytes_drawn)
            visit.wait(0.05, lambda: terminal.part.status is not None)
            seconds, is_running = terminal.activity()
            samples.append((seconds, is_running or has_drawn()))
        return samples[-1][0] - samples[0][0], all(is_running for _, is_running in samples)

    usual, was_restless = watch()
    visit.wire.close()
    is_spinning = all(
        used > 0.1 + 3 * usual or (is_restless and not was_restless)
        for used, is_restless in (watch() for _ in range(3))
    )
    status = terminal.part.status
    output = terminal.part.output(None) + plain_lines(terminal.output)
    if (status or 0) < 0:
        raise BrokenRuleError(f"It was killed by signal {-(status or 0)} when the stream ended.")
    if any(sign in line for line in output for sign in _CRASHES):
        last = (terminal.part.output() or output)[-1]
        raise BrokenRuleError(f"It crashed when the stream ended: {quoted(last.encode())}.")
    if status is None and is_spinning:
        raise BrokenRuleError("It kept a processor busy after the stream ended.")
    return Finding(PASS, "It stays open." if status is None else f"It exits with status {status}.")


def _player_key(bench: ClientBench, word: str) -> Finding:
    visit = bench.playing()
    if bench.live_word in PICKS:
        raise SkipError("As started, it is a chooser. Check its player's command too.")
    if visit.terminal:
        _require_word(bench, word, bench.press(visit, word))
        return PASSED
    # A person may press a key early, or press the wrong one.
    said = bench.unasked + visit.heard
    for _ in range(_TIMES_TO_ASK):
        if word.encode() in said:
            return PASSED
        if not (said := bench.press(visit, word)) and not visit.has_quit:
            raise SkipError("No key was pressed in time.")
    _require_word(bench, word, said)
    return PASSED


def _require_word(bench: ClientBench, word: str, said: bytes) -> None:
    if said.strip() != word.encode():
        sent = quoted(said) if said else "nothing"
        wanted = quoted(bench.line(word.encode()))
        raise BrokenRuleError(f"The key {KEYS[word].upper()} sent {sent}, not {wanted}.")


def _require_alive(bench: ClientBench, visit: Visit, what: str) -> None:
    if not bench.survives(visit):
        raise BrokenRuleError(f"It {'quit' if visit.has_quit else 'froze'} at {what}.")


def _draws_alike(bench: ClientBench, deliver: Callable[[Visit], None], what: str) -> Finding:
    """`deliver` takes the client from the first board to the second, in some awkward way."""
    visit = bench.playing()
    picture = learn_picture(bench, visit)
    draw(bench, visit, FIRST)
    deliver(visit)
    is_alike = not picture or picture.appears(visit)
    seen = looks_of(visit)
    _require_alive(bench, visit, what)
    if not picture:
        return Finding(PASS, _NOT_SEEN)
    if not is_alike:
        traffic = visit.wire.chunks.copy()
        # Its layout may have changed, with all that it has now seen of the grid.
        again = learn_picture(bench, visit)
        if not again or not again.is_shown(seen):
            visit.wire.close()
            visit.wire.chunks = traffic
            fault = f"After {what}, its screen did not show the board as plain diffs draw it."
            raise BrokenRuleError(fault, picture.beside(seen))
    return PASSED


def _try_row(bench: ClientBench, row: int) -> str:
    """How a fresh client takes a cell in this row, if not as any other."""
    if bench.playing().terminal:
        bench.dismiss()
    visit = bench.playing()
    is_readable = draw(bench, visit, {**SQUARE, **FIRST})
    before = looks_of(visit)
    draw(bench, visit, {**visit.board, (0, row - 1): "#"}, 0.6)
    if not bench.survives(visit):
        visit.wire.close()
        return f"It quits at row {row:02}"
    return f"It does not draw row {row:02}" if is_readable and looks_of(visit) == before else ""
