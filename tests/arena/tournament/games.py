from tetris_suite.arena.results import BoardFigures, Forfeit, GameResult
from tetris_suite.arena.tournament.standings import TournamentGame


def solo(name, scores):
    """One team's games, on the seeds from 0."""
    return [
        TournamentGame([name], GameResult(seed, "", [BoardFigures(score, 0, 0)]))
        for seed, score in enumerate(scores)
    ]


def rounds(teams, winners):
    """One pair's rounds, on the seeds from 0. None is a draw."""
    boards = [BoardFigures(0, 0, 0)] * 2
    board_of = {teams[0]: 1, teams[1]: 2, None: None}
    return [
        TournamentGame(teams, GameResult(seed, "", boards, board_of[winner]))
        for seed, winner in enumerate(winners)
    ]


def forfeited(teams, seed, crashed, idle):
    """A game that nobody won, in which the programs at these boards crashed, or never moved."""
    boards = [BoardFigures(0, 0, 0)] * len(teams)
    forfeits = [Forfeit(board, "player", "crashed", "ouch", ["<trace>"]) for board in crashed]
    return TournamentGame(list(teams), GameResult(seed, "crashed", boards, None, forfeits, idle))
