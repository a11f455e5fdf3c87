from tetris_suite.arena.results import BoardFigures, GameResult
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
