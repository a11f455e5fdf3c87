"""This module says how a game or a match has ended.

Another team's engine may leave out any figure. A result then leaves it out too.
"""

from tetris_suite.base.text import format_duration
from tetris_suite.client import Match, Rank, View
from tetris_suite.core.protocol.enums import Duel, Ending, Phase, Role, Wait
from tetris_suite.core.rules.rule_sets import rule_set_named
from tetris_suite.screens.match_wording import count_at, names_of, seated, wins_text
from tetris_suite.screens.scene import Figures, Hint, Notice, NoticeKind, TextTable
from tetris_suite.screens.stats import counted, game_name, mode_of, pace_figures

_ENDINGS: dict[str, str] = {
    Ending.TOP_OUT: "The stack reached the top.",
    Ending.BLOCKED: "No room for the next piece.",
    Ending.QUIT: "The player quit.",
    Ending.FINISHED: "The goal is reached.",
    Ending.TIME_UP: "Time is up.",
}
_CLEARS = ("Singles", "Doubles", "Triples", "Tetrises")
_LINES_IN_A_SPLIT = 10


def ending_notice(
    view: View, hints: tuple[Hint, ...], *, is_alone: bool = True, keys_a_piece: float | None = None
) -> Notice:
    """Return the notice for a game or a match that is over.

    `is_alone` says that this screen has one player at most, who can therefore be called "you".
    """
    if view.boards > 1:
        return _match_notice(view, hints, is_alone)
    return _solo_notice(view, hints, keys_a_piece)


def exit_summary(view: View) -> list[str]:
    """Return the lines that a console leaves in the terminal when it exits."""
    status = view.status
    if view.boards > 1:
        has_started = status.wait != Wait.PLAYERS
        return [_match_outcome(view)] if has_started else []
    if status.phase == Phase.WAITING:
        return []

    is_over = status.phase == Phase.OVER
    opening = "Game over" if is_over else "The game so far"
    summary = f"{opening}: {_counts_in_words(view)}."
    if is_over and view.role == Role.CHOOSER:
        as_chooser = ", ".join(_chooser_lines(view)).lower()
        summary += f" As chooser: {as_chooser}."
    elif view.rank:
        summary += f" Rank {view.rank.place} of {view.rank.of}."

    if view.extended:
        return [summary]
    # A quiz-protocol engine's own lines may hold the score.
    engines_lines = [f"The engine said: {line}" for line in view.messages]
    return [*engines_lines, summary]


# ---- A game on one board


def _solo_notice(view: View, hints: tuple[Hint, ...], keys_a_piece: float | None) -> Notice:
    reason = view.status.reason or "The engine ended the game."
    lines = [_ENDINGS.get(reason, reason)]
    splits: TextTable = ()
    banner = ""
    if view.role == Role.CHOOSER:
        lines += ["As chooser:", *_chooser_lines(view)]
    else:
        splits = _splits_table(view)
        if view.rank:
            lines += _rank_lines(view.rank, view.role)
        if view.rank and view.rank.new_best:
            banner = "New best!"

    totals = _totals(view, keys_a_piece)
    if reason == Ending.FINISHED:
        title = "FINISHED"
        headline = totals.get("Time", "")
    else:
        title = "GAME OVER"
        headline = totals.get("Score", "")
    groups: list[Figures] = [tuple(group.items()) for group in (totals, _clears(view)) if group]
    return Notice(
        title,
        tuple(lines),
        hints,
        table=splits,
        caption=game_name(view),
        banner=banner,
        headline=headline,
        figures=tuple(groups),
        kind=NoticeKind.RESULT,
    )


def _rank_lines(rank: Rank, role: str) -> list[str]:
    best = str(rank.best)
    if rank.best_time:
        best = format_duration(rank.best_time, exact=True)
    whose = "Personal" if role == Role.PLAYER else "Player's"
    return [f"Rank {rank.place} of {rank.of}", f"{whose} best {best}"]


def _chooser_lines(view: View) -> list[str]:
    """Return the result from the side of the chooser, who wants the player to do badly."""
    status = view.status
    lines = []
    if status.reason in (Ending.TOP_OUT, Ending.BLOCKED) and status.pieces is not None:
        lines.append(f"Ended in {status.pieces} pieces")
    elif status.rows is not None:
        lines.append("Allowed " + counted(status.rows, "line"))
    if view.rank:
        place_from_bottom = view.rank.of + 1 - view.rank.place
        lines.append(f"Rank {place_from_bottom} of {view.rank.of}")
    return lines


def _totals(view: View, keys_a_piece: float | None) -> dict[str, str]:
    status = view.status
    is_won_by_time = mode_of(view).is_won_by_time
    totals = {}
    if status.score is not None:
        totals["Score"] = str(status.score)
    if status.rows is not None:
        totals["Lines"] = str(status.rows)
    if status.level is not None and not is_won_by_time:
        totals["Level"] = str(status.level)
    if status.time is not None:
        totals["Time"] = format_duration(status.time, exact=is_won_by_time)
    if status.time is not None and status.pieces is not None:
        totals |= pace_figures(pieces=status.pieces, milliseconds=status.time)
    if keys_a_piece is not None:
        totals["Keys/piece"] = f"{keys_a_piece:.2f}"
    return totals


def _clears(view: View) -> dict[str, str]:
    if not view.result:
        return {}
    clears = {label: str(count) for label, count in zip(_CLEARS, view.result.clears, strict=False)}
    if rule_set_named(view.rules).t_spins:
        clears["T-spins"] = str(view.result.spins)
    return clears


def _splits_table(view: View) -> TextTable:
    """Return the time at each ten lines on the way to a goal, beside those of the best run."""
    goal_lines = mode_of(view).goal_lines
    if not (view.result and goal_lines):
        return ()
    splits = view.result.splits[: goal_lines // _LINES_IN_A_SPLIT]
    if not splits:
        return ()
    best_splits = view.rank.best_splits if view.rank else None

    headings = ["Lines", "Time"]
    if best_splits:
        headings += ["Best run", "+/-"]
    table = [tuple(headings)]
    for index, time in enumerate(splits):
        lines = (index + 1) * _LINES_IN_A_SPLIT
        row = [str(lines), format_duration(time, exact=True)]
        if best_splits and index < len(best_splits):
            best = best_splits[index]
            row += [format_duration(best, exact=True), _seconds_behind(time, best)]
        elif best_splits:
            row += ["", ""]
        table.append(tuple(row))
    return tuple(table)


def _seconds_behind(time: int, best: int) -> str:
    """Return the difference between two times as they are shown, which is in hundredths."""
    hundredths = time // 10 - best // 10
    return f"{hundredths / 100:+.2f}"


def _counts_in_words(view: View) -> str:
    status = view.status
    counts = {"score": status.score, "lines": status.rows, "level": status.level}
    parts = []
    for name, count in counts.items():
        shown = "unknown" if count is None else count
        parts.append(f"{name} {shown}")
    if status.reason == Ending.FINISHED and status.time is not None:
        parts.append("time " + format_duration(status.time, exact=True))
    return ", ".join(parts)


# ---- A match


def _match_notice(view: View, hints: tuple[Hint, ...], is_alone: bool) -> Notice:
    match = view.match or Match()
    names = names_of(view)
    if is_alone and view.role == Role.PLAYER and match.winner == view.board_number:
        title = "YOU WIN!"
    elif match.winner in names:
        title = f"{names[match.winner]} WINS"
    else:
        title = "NO WINNER"

    lines = [_match_outcome(view)]
    if view.role == Role.PLAYER and view.status.reason == Ending.QUIT:
        lines.append("You were away too long, and forfeited.")
    if view.duel == Duel.TURNS or mode_of(view).is_won_by_score:
        scores = _scores(view)
        each_score = [f"{name} {scores.get(board)}" for board, name in names.items()]
        lines.append("Scores: " + ", ".join(each_score))
    ready = [names[board] for board in match.rematch or () if board in names]
    if ready:
        lines.append("Ready for a rematch: " + ", ".join(ready))
    gone = [names[board] for board, name in seated(view).items() if not name]
    if gone:
        lines.append("Left: " + ", ".join(gone))

    table = _match_table(view, match)
    return Notice(title, tuple(lines), hints, table=table, kind=NoticeKind.RESULT)


def _match_outcome(view: View) -> str:
    """Return one sentence on who has won the match or, if it is not over, on how it stands."""
    match = view.match or Match()
    names = names_of(view)
    if view.status.phase != Phase.OVER:
        wins = [f"{name} {count_at(match.wins, board)}" for board, name in names.items()]
        return f"Wins so far: {', '.join(wins)}."
    if match.winner not in names:
        return "The match ended without a winner."

    winner = names[match.winner]
    has_too_few_wins = max(match.wins, default=0) < (view.first_to or 0)
    if has_too_few_wins:
        return f"{winner} won the match by forfeit."
    margin = wins_text(sorted(match.wins, reverse=True))
    if margin:
        return f"{winner} won the match {margin}."
    return f"{winner} won the match."


def _match_table(view: View, match: Match) -> TextTable:
    """Return a row of counts for each board, best first. Without garbage, time replaces attack."""
    has_garbage = mode_of(view).is_endless and view.duel != Duel.TURNS
    third_heading = "Attack" if has_garbage else "Time"
    table = [("", "Wins", "Lines", third_heading, "Pieces/s")]
    names = names_of(view)
    for board in _boards_by_place(view, match):
        time = count_at(match.times, board)
        wins = str(count_at(match.wins, board))
        lines = str(count_at(match.rows, board))
        if has_garbage:
            attack_or_time = str(count_at(match.attack, board))
        else:
            attack_or_time = format_duration(time)
        speed = pace_figures(pieces=count_at(match.pieces, board), milliseconds=time)["Pieces/s"]
        table.append((names[board], wins, lines, attack_or_time, speed))
    return tuple(table)


def _boards_by_place(view: View, match: Match) -> list[int]:
    """Order the boards by wins, and then by how long they lasted. Any that forfeited are last."""
    scores = _scores(view)

    def merit(board: int) -> tuple[int, ...]:
        is_winner = board == match.winner
        has_stayed = board not in (match.forfeited or ())
        wins = count_at(match.wins, board)
        time = count_at(match.times, board)
        # In a race, all who are standing at the end have lasted equally long.
        if mode_of(view).is_won_by_score:
            progress = scores.get(board) or 0
        else:
            progress = count_at(match.rows, board)
        return is_winner, has_stayed, wins, time, progress

    return sorted(range(1, view.boards + 1), key=merit, reverse=True)


def _scores(view: View) -> dict[int, int | None]:
    """Return each board's score in the last round."""
    scores: dict[int, int | None] = {board: rival.score for board, rival in view.rivals.items()}
    scores[view.board_number] = view.status.score
    return scores
