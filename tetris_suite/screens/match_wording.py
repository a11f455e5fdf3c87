"""What a console says about a match. Another team's engine may leave any part of one out."""

from collections.abc import Sequence
from functools import lru_cache

from tetris_suite.base.names import distinct_labels
from tetris_suite.client import Match, View
from tetris_suite.core.protocol.enums import Duel, Ending, Pause, Phase, Role, Wait
from tetris_suite.screens.durations import format_duration
from tetris_suite.screens.scene import Hint, Notice, NoticeKind

_RACES = {"sprint": "Race to 40 lines", "ultra": "Race for score"}
_DUELS: dict[str, str] = {Duel.TURNS: "Duel in turns", Duel.LIVE: "Live duel"}
_PAUSES: dict[str, str] = {
    Pause.PLAYER: "{} paused.",
    Pause.SPECTATOR: "A spectator paused.",
    Pause.NO_PLAYER: "{} lost the connection.",
    Pause.STALLED: "{} does not answer.",
    Pause.RECONNECTED: "{} is back.",
}


def seated(view: View) -> dict[int, str]:
    """The name in each player's seat; empty if it is free."""
    names = {board: rival.name for board, rival in view.rivals.items()}
    names[view.board_number] = view.seats.player if view.seats else ""
    return {board: names.get(board, "") for board in range(1, view.boards + 1)}


def names_of(view: View) -> dict[int, str]:
    """Of those who have left too. Our engine labels namesakes, but another may not."""
    entered = dict(enumerate(view.match.names, 1)) if view.match else {}
    names = {b: name or entered.get(b) or f"board {b}" for b, name in seated(view).items()}
    return dict(zip(names, _labels(tuple(names.values())), strict=True))


@lru_cache(maxsize=1024)
def _labels(names: tuple[str, ...]) -> list[str]:
    """Every frame of a match asks for these."""
    return distinct_labels([(name, name) for name in names])


def wins_of(view: View, board: int) -> int:
    return _at(view.match.wins, board) if view.match else 0


def kind_of(view: View) -> str:
    return _DUELS.get(view.duel or "") or _RACES.get(view.mode or "", "Versus")


def heading(view: View) -> str:
    if view.status.phase == Phase.OVER:
        return kind_of(view)
    number = view.match and view.match.round
    text = f"{kind_of(view)}, round {number}" if number else kind_of(view)
    return ". ".join([text, *_choosers(view)])


def standing(view: View, wins: int) -> str:
    """For a small board, which has room for one figure."""
    races = {"sprint": f"{view.status.rows} lines", "ultra": f"{view.status.score} pts"}
    return races.get(view.mode or "", f"Wins {wins}")


def gathering(view: View) -> tuple[str, tuple[str, ...]]:
    """The title and the lines of the page before a match."""
    names = seated(view)
    missing = [*names.values()].count("")
    title = f"Waiting for {missing} more player{'s' * (missing != 1)}"
    first_to = f", first to {view.first_to}" if view.first_to else ""
    joined = ", ".join(filter(None, names.values())) or "nobody"
    game = f"{kind_of(view)}, {view.rules} rules{first_to}."
    return title, (game, f"Joined so far: {joined}", *_choosers(view))


def out_notice(view: View) -> Notice | None:
    if view.status.wait == Wait.KNOCKED_OUT:
        return Notice("KNOCKED OUT", ("Out until the next round.",), kind=NoticeKind.OUT)
    if view.status.wait == Wait.FORFEITED:
        return Notice("FORFEITED", ("Out of this match.",), kind=NoticeKind.OUT)
    return None


def waiting_notice(view: View, keys: tuple[Hint, ...]) -> Notice | None:
    """`keys` are shown before the first round."""
    status, match = view.status, view.match or Match()
    if status.wait == Wait.TURN:
        return _turn_notice(view)
    if status.wait not in (Wait.COUNTDOWN, Wait.RESUME):
        return out_notice(view)
    starts = f"Starts in {status.countdown}" if status.countdown else ""
    if view.boards == 1 or status.wait == Wait.RESUME:
        return Notice("GET READY", (starts,), number=status.countdown, kind=NoticeKind.COUNTDOWN)
    names, first = names_of(view), view.rivals.get(1)
    if view.duel == Duel.TURNS and first and first.wait == Wait.TURN:
        lines = f"{names[1]} scored {first.score}.", "Beat it to win.", starts
        return Notice(
            f"{names[view.board_number]}'s turn",
            lines,
            number=status.countdown,
            kind=NoticeKind.COUNTDOWN,
        )
    if match.winner is None:
        order = (f"{names[1]} plays first.",) * (view.duel == Duel.TURNS)
        return Notice(
            f"ROUND {match.round or 1}",
            (*order, starts),
            keys,
            status.countdown,
            kind=NoticeKind.COUNTDOWN,
        )
    lines = round_line(view), _score_line(match.wins), starts
    return Notice(f"ROUND {match.round}", lines, number=status.countdown, kind=NoticeKind.COUNTDOWN)


def round_line(view: View) -> str:
    """Of the last round that has ended."""
    match, names = view.match or Match(), names_of(view)
    number = match.round - (view.status.phase != Phase.OVER)
    winner = names.get(match.winner or 0)
    return f"Round {number}: {winner} won" if winner else f"Round {number}: a draw"


def pause_lines(view: View) -> tuple[str, ...]:
    status = view.status
    name = names_of(view).get(status.paused_by or 0, "A player")
    lines = [_PAUSES.get(status.reason or "", "").format(name)]
    if status.countdown:
        is_away = status.reason in (Pause.NO_PLAYER, Pause.STALLED)
        lines.append(
            ("Waiting {} s more." if is_away else "Resumes in {} s.").format(status.countdown)
        )
    if status.pauses is not None and status.reason == Pause.PLAYER and view.role == Role.PLAYER:
        lines.append(f"You have {status.pauses} pause{'s' * (status.pauses != 1)}")
    return tuple(lines)


def result_notice(view: View, hints: tuple[Hint, ...], is_alone: bool) -> Notice:
    """`is_alone`: this console has one player at most, who can be called "you"."""
    match, names = view.match or Match(), names_of(view)
    is_ours = is_alone and view.role == Role.PLAYER and match.winner == view.board_number
    title = f"{names[match.winner]} WINS" if match.winner in names else "NO WINNER"
    has_garbage = view.duel != Duel.TURNS and view.mode not in _RACES
    rows = [("", "Wins", "Lines", "Attack" if has_garbage else "Time", "Pieces/s")]
    for board in _by_place(view, match):
        pace = _at(match.pieces, board) * 1000 / max(1000, _at(match.times, board))
        wins, cleared, attack = (str(_at(n, board)) for n in (match.wins, match.rows, match.attack))
        time = format_duration(_at(match.times, board))
        rows.append((names[board], wins, cleared, attack if has_garbage else time, f"{pace:.2f}"))
    lines = [result_line(view)]
    if view.role == Role.PLAYER and view.status.reason == Ending.QUIT:
        lines.append("You were away too long, and forfeited.")
    if view.duel == Duel.TURNS or view.mode == "ultra":
        scores = {b: r.score for b, r in view.rivals.items()} | {
            view.board_number: view.status.score
        }
        lines.append("Scores: " + ", ".join(f"{names[b]} {scores.get(b)}" for b in names))
    if ready := [names[board] for board in match.rematch or () if board in names]:
        lines.append(f"Ready for a rematch: {', '.join(ready)}")
    if gone := [names[board] for board, name in seated(view).items() if not name]:
        lines.append(f"Left: {', '.join(gone)}")
    return Notice(
        "YOU WIN!" if is_ours else title,
        tuple(lines),
        hints,
        table=tuple(rows),
        kind=NoticeKind.RESULT,
    )


def result_line(view: View) -> str:
    match, names = view.match or Match(), names_of(view)
    if view.status.phase != Phase.OVER:
        return f"Wins so far: {', '.join(f'{names[b]} {_at(match.wins, b)}' for b in names)}."
    if match.winner not in names:
        return "The match ended without a winner."
    is_walkover = max(match.wins, default=0) < (view.first_to or 0)
    how = " by forfeit" if is_walkover else f" {_score_line(sorted(match.wins)[::-1])}".rstrip()
    return f"{names[match.winner or 0]} won the match{how}."


def _by_place(view: View, match: Match) -> list[int]:
    """Order the boards by wins, and then by how long they lasted. Those that forfeited are last."""
    scores = {board: rival.score for board, rival in view.rivals.items()}
    scores[view.board_number] = view.status.score or 0

    def merit(board: int) -> tuple[int, ...]:
        has_stayed = board not in (match.forfeited or ())
        # In a race, all who are standing at the end have lasted equally long.
        progress = scores.get(board, 0) if view.mode == "ultra" else _at(match.rows, board)
        wins, time = _at(match.wins, board), _at(match.times, board)
        return board == match.winner, has_stayed, wins, time, progress

    return sorted(range(1, view.boards + 1), key=merit, reverse=True)


def _choosers(view: View) -> list[str]:
    """Outside a duel, a board with a chooser does not get the same pieces as the others."""
    choosers = {board: rival.chooser for board, rival in view.rivals.items()}
    choosers[view.board_number] = view.seats.chooser if view.seats else None
    names = names_of(view) if any(choosers.values()) and not view.duel else {}
    return [f"{choosers[b]} picks for {name}" for b, name in names.items() if choosers.get(b)]


def _turn_notice(view: View) -> Notice:
    other = names_of(view).get(3 - view.board_number, "")
    has_played = view.board_number == 1
    lines = [f"Score to beat: {view.status.score}" * has_played]
    lines += [f"Pick the worst pieces for {other}." * (view.role == Role.PLAYER)]
    lines += [f"Starts in {view.status.countdown}" * bool(view.status.countdown)]
    return Notice(f"{other}'s turn", tuple(lines), kind=NoticeKind.RIVALS_TURN)


def _score_line(wins: Sequence[int]) -> str:
    return "-".join(map(str, wins)) if len(wins) == 2 else ""


def _at(values: Sequence[int], board: int) -> int:
    return values[board - 1] if board <= len(values) else 0
