"""What the store is given for a game or a round that has ended."""

from collections.abc import Collection

from tetris_suite.core.game.game import Game
from tetris_suite.core.game.journals import BoardResult
from tetris_suite.core.game.person import Origin, Participants
from tetris_suite.core.game.replay_format import Header
from tetris_suite.records.games import Group, ScoreTable, StoredBoard, StoredGame
from tetris_suite.records.replay_folder import WrittenReplay
from tetris_suite.records.unfinished import GameNote


def game_entry(note: GameNote, game: Game, seed: int) -> tuple[ScoreTable, StoredGame] | None:
    """Give a game's row with its table. Practice has none, nor has a game without a piece."""
    if game.is_practice or not game.pieces:
        return None
    who = note.who
    stored = StoredGame(
        date=note.date,
        name=who.player.name,
        bot=who.player_bot,
        score=game.score,
        rows=game.lines,
        level=game.level,
        pieces=game.pieces,
        time_ms=game.now // 1000,
        reason=str(game.ending),
        seed=seed,
        replay=note.name,
        chooser=who.chooser_label or None,
        clears=game.result.clears,
        spins=game.result.spins,
        splits=game.result.splits,
        person=who.player.id,
        chooser_person=who.chooser.id if who.chooser else None,
        hosting=note.hosting,
        label=who.player.label,
    )
    return ScoreTable.of(game.settings, who.chooser_kind), stored


def written_replay(note: GameNote, entry: tuple[ScoreTable, StoredGame] | None) -> WrittenReplay:
    """Give the line by which the store lists a game's replay, and knows how good the game was."""
    replay = WrittenReplay(note.name, pool=pool_of([note.who]))
    if entry is None:
        return replay
    table, game = entry
    if game.group is Group.UNRANKED:
        return replay
    return replay._replace(contest=table.key, group=game.group, merit=game.merit, score=game.score)


def board_entry(
    outcome: BoardResult,
    *,
    round_id: str,
    board: int,
    header: Header,
    replay: str | None,
    hosting: str | None,
) -> StoredBoard:
    """Give one board's row of a round."""
    who, game, round_result, match_result = outcome
    stored = StoredBoard(
        round_id=round_id,
        board=board,
        date=header.date,
        game=f"duel {header.match.duel}" if header.match.is_duel else "versus",
        rules=header.settings.rules,
        mode=header.settings.mode,
        name=who.player.name,
        bot=who.player_bot,
        chooser=who.chooser_label or None,
        round_result=round_result,
        match_result=match_result,
        score=0,
        rows=0,
        attack=0,
        pieces=0,
        time_ms=0,
        replay=replay,
        person=who.player.id,
        hosting=hosting,
        label=who.player.label,
    )
    if game is None:
        return stored
    return stored._replace(
        score=game.score,
        rows=game.lines,
        attack=game.garbage.attack,
        pieces=game.pieces,
        time_ms=game.now // 1000,
    )


def pool_of(boards: Collection[Participants]) -> Origin:
    """Choose a replay's pool: the host's if they played, or else the most distant participant's.

    So a guest cannot fill the host's pool by playing with the host's bot.
    """
    origins = []
    for who in boards:
        if who.are_the_hosts:
            return Origin.HOST
        origins.append(who.player.origin)
        if who.chooser:
            origins.append(who.chooser.origin)
    return min(origins)
