"""This module says who is in a match and how it stands, until its last round has ended.

`result_wording` takes over when the match has ended. Another team's engine may leave out any part
of what it says about a match, so every function here copes with names and counts that are missing.
"""

from collections.abc import Sequence
from functools import lru_cache

from tetris_suite.base.names import distinct_labels
from tetris_suite.client import Match, Rival, View
from tetris_suite.core.protocol.enums import OUT_WAITS, Duel, Pause, Phase, Role, Wait
from tetris_suite.screens.scene import Hint, Notice, NoticeKind, Page
from tetris_suite.screens.stats import counted, listed, mode_of, ordinal

_PAUSES: dict[str, str] = {
    Pause.PLAYER: "{name} paused.",
    Pause.SPECTATOR: "A spectator paused.",
    Pause.NO_PLAYER: "{name} lost the connection.",
    Pause.STALLED: "{name} does not answer.",
    Pause.RECONNECTED: "{name} is back.",
}
# In a duel in turns, the boards play in this order.
_FIRST_TO_PLAY = 1
_SECOND_TO_PLAY = 2


def seated(view: View) -> dict[int, str]:
    """Return the name in each player's seat, by board. A free seat has an empty name."""
    names = {board: rival.name for board, rival in view.rivals.items()}
    names[view.board_number] = view.seats.player if view.seats else ""
    return {board: names.get(board, "") for board in range(1, view.boards + 1)}


def names_of(view: View) -> dict[int, str]:
    """Return a different name for each board. A player who has left is still named."""
    at_start = dict(enumerate(view.match.names, start=1)) if view.match else {}
    names = []
    for board, name in seated(view).items():
        names.append(name or at_start.get(board) or f"board {board}")
    return dict(enumerate(_told_apart(tuple(names)), start=1))


@lru_cache(maxsize=1024)  # Every frame of a match asks.
def _told_apart(names: tuple[str, ...]) -> list[str]:
    """Number any namesakes. Our engine has done so already, but another may not."""
    return distinct_labels([(name, name) for name in names])


def count_at(counts: Sequence[int], board: int) -> int:
    """Return one board's count from a MATCH line's list, or 0 if the list is too short."""
    return counts[board - 1] if board <= len(counts) else 0


def wins_of(view: View, board: int) -> int:
    """Return the number of rounds that a board has won in this match."""
    return count_at(view.match.wins, board) if view.match else 0


def left_to_dig(view: View, rival: Rival) -> int | None:
    """Return the rows that a rival has yet to dig. Its line has none before its game starts."""
    return view.dig if rival.dig is None else rival.dig


def wins_text(wins: Sequence[int]) -> str:
    """Return two boards' wins as `2-1`. For more boards, the text is empty."""
    if len(wins) != 2:
        return ""
    return f"{wins[0]}-{wins[1]}"


def kind_of(view: View) -> str:
    """Return the name of this kind of match, such as `Live duel` or `Race to 40 lines`."""
    if view.duel == Duel.TURNS:
        return "Duel in turns"
    if view.duel == Duel.LIVE:
        return "Live duel"
    mode = mode_of(view)
    if mode.digs:
        return "Race to dig " + counted(view.dig, "row") if view.dig else "Race to dig"
    if mode.is_won_by_time:
        return f"Race to {mode.goal_lines} lines"
    if mode.is_won_by_score:
        return "Race for score"
    return "Versus"


def heading(view: View) -> str:
    """Return the line above a match: its kind, its round, and who picks pieces for whom."""
    text = kind_of(view)
    if view.status.phase == Phase.OVER:
        return text
    if view.match and view.match.round:
        text += f", round {view.match.round}"
    return ". ".join([text, *_chooser_lines(view)])


def gathering_page(view: View) -> Page:
    """Return the page that is shown while a match waits for its players."""
    seats = seated(view)
    joined = [name for name in seats.values() if name]
    missing = counted(len(seats) - len(joined), "more player")
    if len(joined) == len(seats):
        missing = f"{listed(_not_ready(view)) or 'everyone'} to be ready"
    game = f"{kind_of(view)}, {view.rules} rules"
    if view.first_to:
        game += f", first to {view.first_to}"
    who = ", ".join(joined) or "nobody"
    lines = (f"{game}.", f"Joined so far: {who}", *_chooser_lines(view), *view.messages)
    return Page(f"Waiting for {missing}", lines)


def _not_ready(view: View) -> list[str]:
    waits = {board: rival.wait for board, rival in view.rivals.items()}
    waits[view.board_number] = view.status.wait
    return [name for board, name in names_of(view).items() if waits.get(board) == Wait.KEY]


def _chooser_lines(view: View) -> list[str]:
    """Name each board's chooser, as that board does not get the same pieces as the others."""
    choosers = {board: rival.chooser for board, rival in view.rivals.items()}
    choosers[view.board_number] = view.seats.chooser if view.seats else None
    # In a duel, it goes without saying that each player picks for the other.
    if view.duel or not any(choosers.values()):
        return []
    names = names_of(view)
    return [f"{choosers[board]} picks for {names[board]}" for board in names if choosers.get(board)]


def is_out(view: View) -> bool:
    """Say whether this board is out of the round or the match, while others play on."""
    return view.status.wait in OUT_WAITS


def has_asked_for_rematch(view: View) -> bool:
    """Say whether the person with this view is a player who waits for the others to ask too."""
    asked = view.match.rematch if view.match else None
    return view.role == Role.PLAYER and view.board_number in (asked or ())


def board_to_follow(view: View) -> int:
    """Return the board that is best shown large, for someone who has not chosen one.

    Whoever has a seat at a board that is out stays with it at first, to see how it ended.
    """
    is_idle = view.status.wait == Wait.TURN or (is_out(view) and view.role == Role.SPECTATOR)
    if not is_idle:
        return view.board_number
    standing = [board for board, rival in view.rivals.items() if rival.wait not in OUT_WAITS]
    return min(standing, default=view.board_number)


def ready_lines(view: View) -> tuple[str, ...]:
    """Return the question for a player who has not asked for the next match."""
    rivals = [name for board, name in seated(view).items() if name and board != view.board_number]
    if not rivals:
        return ("No match starts until you are ready.",)
    return (f"Play a match with {listed(rivals)}?",)


def waiting_notice(view: View, keys: tuple[Hint, ...]) -> Notice | None:
    """Return the notice that says why a board waits. `keys` are listed before the first round."""
    if view.status.wait == Wait.TURN and view.role == Role.SPECTATOR:
        return _second_turn_notice(view, view.status.score) if view.status.countdown else None
    if view.status.wait == Wait.TURN:
        return _rivals_turn_notice(view)
    if view.status.wait in (Wait.COUNTDOWN, Wait.RESUME):
        return _countdown_notice(view, keys)
    return None


def _countdown_notice(view: View, keys: tuple[Hint, ...]) -> Notice:
    match = view.match or Match()
    names = names_of(view)
    first = view.rivals.get(_FIRST_TO_PLAY)
    lines = []
    hints: tuple[Hint, ...] = ()
    if view.boards == 1 or view.status.wait == Wait.RESUME:
        title = "GET READY"
    elif view.duel == Duel.TURNS and first and first.wait == Wait.TURN:
        return _second_turn_notice(view, first.score)
    elif match.winner is None:  # No round has ended yet.
        title = f"ROUND {match.round or 1}"
        hints = keys
        if view.duel == Duel.TURNS:
            lines = [f"{names[_FIRST_TO_PLAY]} plays first."]
    else:
        title = f"ROUND {match.round}"
        lines = [round_line(view), wins_text(match.wins) or _own_place_line(view)]
    seconds = view.status.countdown
    return Notice(title, tuple(lines), hints, number=seconds, kind=NoticeKind.COUNTDOWN)


def _own_place_line(view: View) -> str:
    place = count_at(view.match.places or (), view.board_number) if view.match else 0
    return f"You came {ordinal(place)}." if place > 1 and view.role == Role.PLAYER else ""


def _second_turn_notice(view: View, score_to_beat: int | None) -> Notice:
    names = names_of(view)
    title = f"{names.get(_SECOND_TO_PLAY)}'s turn"
    lines = (f"{names[_FIRST_TO_PLAY]} scored {score_to_beat}.", "Beat it to win.")
    return Notice(title, lines, number=view.status.countdown, kind=NoticeKind.COUNTDOWN)


def _rivals_turn_notice(view: View) -> Notice:
    has_played = view.board_number == _FIRST_TO_PLAY
    rivals_board = _SECOND_TO_PLAY if has_played else _FIRST_TO_PLAY
    rival = names_of(view).get(rivals_board, "")
    score_to_beat = f"Score to beat: {view.status.score}" if has_played else ""
    task = f"Pick the worst pieces for {rival}." if view.role == Role.PLAYER else ""
    starts_in = f"Starts in {view.status.countdown}" if view.status.countdown else ""
    lines = (score_to_beat, task, starts_in)
    return Notice(f"{rival}'s turn", lines, kind=NoticeKind.RIVALS_TURN)


def round_line(view: View) -> str:
    """Return the result of the last round that has ended."""
    match = view.match or Match()
    # Until the match is over, its round is already the next one.
    number = match.round if view.status.phase == Phase.OVER else match.round - 1
    winner = names_of(view).get(match.winner or 0)
    if winner:
        return f"Round {number}: {winner} won"
    return f"Round {number}: a draw"


def pause_lines(view: View) -> tuple[str, ...]:
    """Return who has paused a match, and for how long."""
    status = view.status
    name = names_of(view).get(status.paused_by or 0, "A player")
    lines = [_PAUSES.get(status.reason or "", "").format(name=name)]
    if status.countdown and status.reason in (Pause.NO_PLAYER, Pause.STALLED):
        lines.append(f"Waiting {status.countdown} s more.")
    elif status.countdown:
        lines.append(f"Resumes in {status.countdown} s.")
    may_pause = view.role == Role.PLAYER and not is_out(view)
    if status.pauses is not None and status.reason == Pause.PLAYER and may_pause:
        lines.append(f"You have {counted(status.pauses, 'pause')}.")
    return tuple(lines)
