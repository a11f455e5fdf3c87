"""This module says how one board of a match stands: its place, its figure, and why it is idle.

A function about one board is given that board's view, which for a rival `match_scene` has made.
"""

from tetris_suite.client import Match, View
from tetris_suite.core.protocol.enums import Duel, Ending, Outcome, Phase, Wait
from tetris_suite.screens.match_wording import count_at, is_out, left_to_dig, wins_of
from tetris_suite.screens.scene import BoardNotice
from tetris_suite.screens.stats import counted, mode_of, ordinal

KNOCKED_OUT = BoardNotice("KNOCKED OUT")
FORFEITED = BoardNotice("FORFEITED")
LEFT = BoardNotice("LEFT")
_AWAY = BoardNotice("AWAY")


def board_notice(view: View) -> BoardNotice | None:
    """Return why this board is not being played, unless the whole room has the same reason."""
    status = view.status
    if view.boards == 1 or status.wait in (Wait.PLAYERS, Wait.KEY):
        return None
    has_gone = view.seats is not None and not view.seats.player
    if status.wait == Wait.FORFEITED:
        return LEFT if has_gone else FORFEITED
    if status.wait == Wait.KNOCKED_OUT:
        return KNOCKED_OUT
    if has_gone:
        return LEFT if status.phase == Phase.OVER else _AWAY
    if status.wait == Wait.TURN:
        has_played = view.board_number == 1
        return BoardNotice("PICKING", f"Scored {status.score}" if has_played else "Plays second")
    return None


def place_in_round(view: View) -> str:
    """Return a place such as `3rd` for a board that is out, or is between two rounds."""
    place = None
    if is_out(view):
        place = view.status.place
    elif view.status.wait == Wait.COUNTDOWN and view.match:
        place = count_at(view.match.places or (), view.board_number)
    return ordinal(place) if place else ""


def final_places(view: View) -> dict[int, str]:
    """Return each board's place in the whole match, or none of them until that is over."""
    if view.status.phase != Phase.OVER:
        return {}
    return {board: ordinal(place) for board, place in places_in_match(view).items()}


def outcome_of(view: View) -> Outcome | None:
    """Say whether this board has just won or lost its game, its round or its match."""
    status = view.status
    if is_out(view):
        return Outcome.LOST
    if view.boards == 1:
        has_reached_goal = status.reason in (Ending.FINISHED, Ending.TIME_UP)
        winner = view.board_number if has_reached_goal else None
        is_decided = status.phase == Phase.OVER
    else:
        winner = view.match.winner if view.match else None
        is_between_rounds = status.wait == Wait.COUNTDOWN and bool(winner)
        is_decided = status.phase == Phase.OVER or is_between_rounds
    if not is_decided:
        return None
    return Outcome.WON if winner == view.board_number else Outcome.LOST


def deciding_label(view: View) -> str:
    """Return the label of the figure that this game is played for. A fight to the top has none."""
    mode = mode_of(view)
    if mode.digs:
        return "Rows left"
    if mode.is_won_by_time:
        return "Lines"
    if is_won_by_score(view) or view.boards == 1:
        return "Score"
    return ""


def is_won_by_score(view: View) -> bool:
    """Say whether the highest score wins a round of this match."""
    return view.duel == Duel.TURNS or mode_of(view).is_won_by_score


def standing(view: View, wins: int) -> str:
    """Return the one figure that a small board has room for, which is the one that decides."""
    mode = mode_of(view)
    if mode.digs and view.status.dig is not None:
        return f"{view.status.dig} left"
    if mode.is_won_by_time:
        return counted(view.status.rows or 0, "line")
    if is_won_by_score(view):
        return f"{view.status.score} pts"
    return f"Wins {wins}"


def scores(view: View) -> dict[int, int]:
    """Return each board's score in the latest round."""
    by_board = {board: rival.score for board, rival in view.rivals.items()}
    return by_board | {view.board_number: view.status.score or 0}


def lines_cleared(view: View) -> dict[int, int]:
    """Return each board's lines in the latest round."""
    by_board = {board: rival.rows for board, rival in view.rivals.items()}
    return by_board | {view.board_number: view.status.rows or 0}


def rows_left(view: View) -> dict[int, int]:
    """Return the rows that each board has yet to dig in the latest round."""
    by_board = {board: left_to_dig(view, rival) or 0 for board, rival in view.rivals.items()}
    return by_board | {view.board_number: view.status.dig or 0}


def places_in_match(view: View) -> dict[int, int]:
    """Return each board's place in a match that is over, best first. Equal boards share one."""
    merits = {board: _merit(view, board) for board in range(1, view.boards + 1)}
    best_first = sorted(merits.values(), reverse=True)
    places = {board: best_first.index(merit) + 1 for board, merit in merits.items()}
    return dict(sorted(places.items(), key=lambda item: item[1]))


def _merit(view: View, board: int) -> tuple[int, ...]:
    """Rate a board by its wins, and then by its last round. Any that forfeited are last."""
    match = view.match or Match()
    overall = (board == match.winner, board not in (match.forfeited or ()), wins_of(view, board))
    if match.places:
        return *overall, -count_at(match.places, board)

    # This engine sends no places. In a race, all who stand at the end have lasted equally long.
    if is_won_by_score(view):
        progress = scores(view).get(board, 0)
    elif mode_of(view).digs:
        progress = -rows_left(view).get(board, 0)
    else:
        progress = count_at(match.rows, board)
    return *overall, count_at(match.times, board), progress
