"""This module says how a game or a match has ended.

Another team's engine may leave out any figure. A result then leaves it out too.
"""

import math

from tetris_suite.base.text import format_duration
from tetris_suite.client import Match, Rank, Result, View
from tetris_suite.client.view import Link
from tetris_suite.core.protocol.enums import Duel, Ending, Phase, Role, Wait
from tetris_suite.core.rules.rule_sets import rule_set_named
from tetris_suite.screens.match_wording import (
    count_at,
    has_asked_for_rematch,
    names_of,
    seated,
    wins_text,
)
from tetris_suite.screens.scene import Figures, Hint, Notice, NoticeKind, TextTable
from tetris_suite.screens.standings import (
    is_won_by_score,
    lines_cleared,
    places_in_match,
    rows_left,
    scores,
)
from tetris_suite.screens.stats import counted, game_name, listed, mode_of, ordinal, pace_figures

_ENDINGS: dict[str, str] = {
    Ending.TOP_OUT: "The stack reached the top.",
    Ending.BLOCKED: "No room for the next piece.",
    Ending.QUIT: "The player quit.",
    Ending.FINISHED: "The goal is reached.",
    Ending.TIME_UP: "Time is up.",
}
HOST_ENDED = "The host ended the game."
_CLEARS = ("Singles", "Doubles", "Triples", "Tetrises")
_PACE_IN_WORDS = {
    "Pieces/s": "pieces a second",
    "Keys/piece": "keys a piece",
    "Finesse faults": "finesse faults",
    "Attack/min": "attack a minute",
}
_MOST_SPLITS_SHOWN = 5
_LINES_IN_A_SPLIT = 10


def ending_notice(view: View, hints: tuple[Hint, ...], *, is_alone: bool = True) -> Notice:
    """Return the notice for a game or a match that is over.

    `is_alone` says that this screen has one player at most, who can therefore be called "you".
    """
    if view.boards > 1:
        return _match_notice(view, hints, is_alone)
    return _solo_notice(view, hints)


def stopped_notice(view: View, hints: tuple[Hint, ...], *, is_alone: bool = True) -> Notice:
    """Return the notice for a game whose host has stopped the engine, with how far it had come."""
    status = view.status
    if status.phase == Phase.OVER:
        result = ending_notice(view, hints, is_alone=is_alone)
        return result._replace(lines=(HOST_ENDED, *result.lines), kind=NoticeKind.STOPPED)

    notice = Notice("GAME ENDED", (HOST_ENDED,), hints, kind=NoticeKind.STOPPED)
    if status.wait in (Wait.PLAYERS, Wait.KEY) or (
        status.phase == Phase.WAITING and not status.wait
    ):
        return notice
    if view.boards > 1:
        return notice._replace(table=_unfinished_match_table(view))
    return notice._replace(caption=game_name(view), figures=(tuple(_totals(view).items()),))


def exit_summary(view: View) -> list[str]:
    """Return the lines that a console leaves in the terminal when it exits."""
    summary = _summary(view)
    return [HOST_ENDED, *summary] if view.stopped else summary


def _summary(view: View) -> list[str]:
    status = view.status
    if view.boards > 1:
        has_started = status.wait not in (Wait.PLAYERS, Wait.KEY)
        return [_match_outcome(view), *_each_pace_in_words(view)] if has_started else []
    if status.phase == Phase.WAITING:
        return []

    is_over = status.phase == Phase.OVER
    opening = "Game over" if is_over else "The game so far"
    if mode_of(view).is_practice:
        opening = "Practice"
    summary = f"{opening}: {_counts_in_words(view)}."
    if is_over and view.role == Role.CHOOSER:
        as_chooser = ", ".join(_chooser_lines(view)).lower()
        summary += f" As chooser: {as_chooser}."
    elif rank := _rank_of(view):
        summary += f" Rank {rank.place} of {rank.of}."

    if view.extended and status.pieces and view.role != Role.CHOOSER and (pace := _solo_pace(view)):
        return [summary, f"{_pace_in_words(pace)}."]
    if view.extended:
        return [summary]
    # A quiz-protocol engine's own lines may hold the score.
    engines_lines = [f"The engine said: {line}" for line in view.messages]
    return [*engines_lines, summary]


def _pace_in_words(figures: dict[str, str]) -> str:
    parts = [f"{value} {_PACE_IN_WORDS[label]}" for label, value in figures.items()]
    return ", ".join("1 finesse fault" if part == "1 finesse faults" else part for part in parts)


# ---- A game on one board


def _solo_notice(view: View, hints: tuple[Hint, ...]) -> Notice:
    reason = view.status.reason or "The engine ended the game."
    lines = [_ENDINGS.get(reason, reason)]
    splits: TextTable = ()
    banner = ""
    if view.role == Role.CHOOSER:
        lines += ["As chooser:", *_chooser_lines(view)]
    else:
        splits = _splits_table(view)
        if rank := _rank_of(view):
            lines += _rank_lines(rank, view.role)
            banner = "New best!" if rank.new_best else ""

    totals = _totals(view)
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


def is_unfinished_race(view: View) -> bool:
    """Say whether this game is one against the clock that has not reached its goal."""
    return mode_of(view).is_won_by_time and view.status.reason != Ending.FINISHED


def _rank_of(view: View) -> Rank | None:
    """Return the game's rank. An older engine sends one for an unfinished race too."""
    return None if is_unfinished_race(view) else view.rank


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
    if rank := _rank_of(view):
        place_from_bottom = rank.of + 1 - rank.place
        lines.append(f"Rank {place_from_bottom} of {rank.of}")
    return lines


def _totals(view: View) -> dict[str, str]:
    status = view.status
    is_won_by_time = mode_of(view).is_won_by_time
    totals = {}
    if status.score is not None:
        totals["Score"] = str(status.score)
    if status.rows is not None:
        totals["Lines"] = str(status.rows)
    if status.dig:
        totals["Rows left"] = str(status.dig)
    if status.level is not None and not is_won_by_time:
        totals["Level"] = str(status.level)
    if status.time is not None:
        totals["Time"] = format_duration(status.time, exact=is_won_by_time)
    return totals | _solo_pace(view)


def _solo_pace(view: View) -> dict[str, str]:
    status = view.status
    if status.time is None or status.pieces is None:
        return {}
    result = view.result or Result()
    return pace_figures(
        pieces=status.pieces, milliseconds=status.time, keys=result.keys, faults=result.faults
    )


def _clears(view: View) -> dict[str, str]:
    if not view.result:
        return {}
    clears = {label: str(count) for label, count in zip(_CLEARS, view.result.clears, strict=False)}
    if rule_set_named(view.rules).t_spins:
        clears["T-spins"] = str(view.result.spins)
    return clears


def _splits_table(view: View) -> TextTable:
    """Return the time at each ten lines on the way to a goal, beside those of the best run."""
    mode = mode_of(view)
    goal = view.dig if mode.digs else mode.goal_lines
    if not (view.result and goal and goal > _LINES_IN_A_SPLIT):
        return ()
    splits = view.result.splits[: goal // _LINES_IN_A_SPLIT]
    if not splits:
        return ()
    best_splits = view.rank.best_splits if view.rank else None
    # A long dig has too many to show, so it gets those at even steps back from its last.
    step = math.ceil(len(splits) / _MOST_SPLITS_SHOWN)

    headings = ["Rows" if mode.digs else "Lines", "Time"]
    if best_splits:
        headings += ["Best run", "+/-"]
    table = [tuple(headings)]
    for index in range((len(splits) - 1) % step, len(splits), step):
        time = splits[index]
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
    if status.dig:
        parts.append(counted(status.dig, "row") + " left")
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

    lines = [_match_outcome(view), *_forfeit_lines(view), *_top_out_lines(view)]
    has_lost = match.winner in names and match.winner != view.board_number
    if is_alone and view.role == Role.PLAYER and view.boards > 2 and has_lost:
        place = places_in_match(view)[view.board_number]
        lines.append(f"You came {ordinal(place)} of {view.boards}.")
    if view.link == Link.CONNECTED and not view.stopped:
        lines += _rematch_lines(view)
    table = _match_table(view, match)
    return Notice(title, tuple(lines), hints, table=table, kind=NoticeKind.RESULT)


def _forfeit_lines(view: View) -> list[str]:
    """Say who has forfeited, and why. Nobody who quits a match can have a seat in it again."""
    names = names_of(view)
    seats = seated(view)
    forfeited = [board for board in _forfeited(view) if board in names]
    left = [names[board] for board in forfeited if not seats[board]]
    lines = [f"{listed(left)} left the match."] if left else []
    for board in forfeited:
        if view.role == Role.PLAYER and board == view.board_number:
            lines.append("You were away too long, and forfeited.")
        elif seats[board]:
            lines.append(f"{names[board]} was away too long.")
    return lines


def _top_out_lines(view: View) -> list[str]:
    """Explain a race that its figure has not decided, as the winner was the last one standing."""
    winner = view.match.winner if view.match else None
    names = names_of(view)
    if view.duel or winner not in names:
        return []
    mode = mode_of(view)
    losers = [board for board in names if board != winner and board not in _forfeited(view)]
    if mode.is_won_by_score:
        points = scores(view)
        losers = [board for board in losers if points.get(board, 0) > points.get(winner, 0)]
    elif mode.digs:
        losers = losers if rows_left(view).get(winner) else []
    elif lines_cleared(view).get(winner, 0) >= (mode.goal_lines or 0):
        losers = []
    return [f"{listed([names[board] for board in losers])} topped out."] if losers else []


def _forfeited(view: View) -> set[int]:
    boards = set(view.match.forfeited or ()) if view.match else set()
    if view.status.reason == Ending.QUIT:
        boards.add(view.board_number)
    return boards


def _rematch_lines(view: View) -> list[str]:
    match = view.match or Match()
    names = names_of(view)
    lines = []
    if ready := [names[board] for board in match.rematch or () if board in names]:
        lines.append("Ready for a rematch: " + ", ".join(ready))
    seats = seated(view).items()
    awaited = [names[board] for board, name in seats if name and board not in (match.rematch or ())]
    if awaited and has_asked_for_rematch(view):
        lines.append(f"Waiting for {listed(awaited)}.")
    gone = [board for board, name in seats if not name]
    if left_since := [names[board] for board in gone if board not in _forfeited(view)]:
        lines.append(f"{listed(left_since)} left after the match.")
    return lines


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
    if has_too_few_wins or len(_forfeited(view)) == view.boards - 1:
        return f"{winner} won the match by forfeit."
    margin = wins_text(sorted(match.wins, reverse=True))
    if margin:
        return f"{winner} won the match {margin}."
    return f"{winner} won the match."


def _match_table(view: View, match: Match) -> TextTable:
    """Return a row of figures for each board, best first. Two boards need no places."""
    names = names_of(view)
    table: list[tuple[str, ...]] = []
    for board, place in places_in_match(view).items():
        figures = _match_counts(view, match, board) | _match_pace(view, match, board)
        if not table:
            table.append(("", *figures))
        name = f"{place}. {names[board]}" if view.boards > 2 else names[board]
        table.append((name, *figures.values()))
    return tuple(table)


def _unfinished_match_table(view: View) -> TextTable:
    """Return each board's wins, and its counts in the round that was being played."""
    wins = dict(enumerate(view.match.wins, start=1)) if view.match else {}
    columns = {"Wins": wins, "Score": scores(view), "Lines": lines_cleared(view)}
    if mode_of(view).digs:
        columns["Rows left"] = rows_left(view)
    table = [("", *columns)]
    for board, name in names_of(view).items():
        table.append((name, *[str(counts.get(board, 0)) for counts in columns.values()]))
    return tuple(table)


def _has_garbage(view: View) -> bool:
    return mode_of(view).is_endless and view.duel != Duel.TURNS


def _match_counts(view: View, match: Match, board: int) -> dict[str, str]:
    """Return one board's counts, with the one that decides a round after its wins."""
    counts = {"Wins": str(count_at(match.wins, board))}
    if is_won_by_score(view):
        counts["Score"] = str(scores(view).get(board, 0))
    if mode_of(view).digs:
        counts["Rows left"] = str(rows_left(view).get(board, 0))
    else:
        counts["Lines"] = str(count_at(match.rows, board))
    if _has_garbage(view):
        counts["Attack"] = str(count_at(match.attack, board))
    elif not is_won_by_score(view):
        is_exact = mode_of(view).is_won_by_time
        # This is the sum of all rounds, in which the board may never have reached the goal.
        counts["Played"] = format_duration(count_at(match.times, board), exact=is_exact)
    return counts


def _match_pace(view: View, match: Match, board: int) -> dict[str, str]:
    return pace_figures(
        pieces=count_at(match.pieces, board),
        milliseconds=count_at(match.times, board),
        keys=count_at(match.keys, board) if match.keys else None,
        faults=count_at(match.faults, board) if match.faults else None,
        attack=count_at(match.attack, board) if _has_garbage(view) else None,
    )


def _each_pace_in_words(view: View) -> list[str]:
    """Return a line for each board that has placed a piece in the rounds that have ended."""
    match = view.match or Match()
    return [
        f"{name}: {_pace_in_words(_match_pace(view, match, board))}."
        for board, name in names_of(view).items()
        if count_at(match.pieces, board)
    ]
