"""The recorder, through which an engine keeps its games. None of its methods waits for a disk.

A room asks it for a journal when a game or a round starts. The journal's lines go to the replay
writer as the game goes on. When the journal is closed, the result goes to the score saver. The two
have a thread each, so a lock on the scores does not delay the replays.
"""

import logging
import secrets
import time
from collections.abc import Collection
from datetime import datetime
from functools import partial
from pathlib import Path

from tetris_suite.base.errors import TetrisError
from tetris_suite.base.log import warn_user
from tetris_suite.core.game.game import Game
from tetris_suite.core.game.journals import BoardResult, RoundResult
from tetris_suite.core.game.person import Origin, Participants, Person
from tetris_suite.core.game.replay_format import (
    Header,
    RoundHeader,
    header_lines,
    round_header_lines,
)
from tetris_suite.core.protocol.messages import MAIN_ROOM
from tetris_suite.records.games import Group, Removal, ScoreTable, StoredBoard, StoredGame
from tetris_suite.records.journals import GameReplayJournal, RoundReplayJournal, Write
from tetris_suite.records.replay_folder import ReplayFolder, WrittenReplay
from tetris_suite.records.replay_writer import FreePaths, ReplayFile, ReplayWriter
from tetris_suite.records.score_saver import OnRank, ScoreSaver
from tetris_suite.records.scores import ScoreStore

log = logging.getLogger(__name__)

_BEHIND = 100
_MAX_WAITING_WRITES = 50_000
_WARN_EVERY = 600
_LONGEST_FINISH = 10


class Recorder:
    """A recorder keeps scores and automatic replays in `folder`, unless that is None.

    If there is a `named` file, the games of the main room are written there too. Each game is
    stored with `hosting`, the id of this run of the engine.
    """

    def __init__(self, folder: Path | None, named: Path | None, hosting: str | None = None) -> None:
        self._named = FreePaths(named) if named else None
        self._hosting = hosting
        self._warned_at: float | None = None
        self._writer = ReplayWriter()
        self.store: ScoreStore | None = None
        """Any thread may read this store."""
        self._replays: ReplayFolder | None = None
        self._saver: ScoreSaver | None = None
        if folder:
            self.store = ScoreStore(folder, lock_wait=1)
            self._replays = ReplayFolder(folder)
            self._saver = ScoreSaver(folder, self._replays, self._warn)

    @property
    def is_behind(self) -> bool:
        """Games are ending faster than they are saved."""
        waiting = self._writer.waiting
        if self._saver:
            waiting += self._saver.waiting
        return waiting > _BEHIND

    def open_journal(
        self, room: str, game: Game, seed: int, who: Participants, on_rank: OnRank
    ) -> GameReplayJournal:
        """Start to record a game on one board. `on_rank` is called from another thread."""
        header = Header(
            settings=game.settings,
            seed=seed,
            date=_now(),
            player=who.player.label,
            chooser=who.chooser_label,
        )
        path, write = self._open_replay(room)

        def on_end(who: Participants) -> None:
            if not (path and self._saver):
                return
            replay = WrittenReplay(path.name, pool=_pool([who]))
            if game.pieces and not game.is_practice:
                table = ScoreTable.of(game.settings, who.chooser_kind)
                stored = self._stored_game(header, game, who, path.name)
                self._saver.add((table, stored), on_rank)
                if stored.group is not Group.UNRANKED:
                    replay = replay._replace(
                        contest=table.key,
                        group=stored.group,
                        merit=stored.merit,
                        score=stored.score,
                    )
            self._writer.submit(partial(self._list_replay, replay))

        return GameReplayJournal(game, header_lines(header), write, on_end)

    def open_round(
        self, room: str, header: RoundHeader, people: Collection[Participants]
    ) -> RoundReplayJournal:
        """Start to record one round of a match."""
        date = _now()
        boards = {board: own._replace(date=date) for board, own in header.boards.items()}
        header = header._replace(boards=boards)
        first_board = boards[min(boards)]
        path, write = self._open_replay(room)

        def on_end(result: RoundResult, has_replay: bool) -> None:
            if not (path and self._saver):
                return
            replay = path.name if has_replay else None
            round_id = secrets.token_hex(8)
            for board, outcome in result.boards.items():
                self._saver.add(self._stored_board(round_id, board, first_board, outcome, replay))
            if replay:
                written = WrittenReplay(replay, pool=_pool(people))
                self._writer.submit(partial(self._list_replay, written))

        return RoundReplayJournal(round_header_lines(header), write, on_end)

    def note_removal(self, person: Person) -> None:
        """Keep what this person has played so far out of the public lists of later hostings."""
        if self._saver:
            self._saver.add(Removal(person.id, int(time.time())))

    def finish(self) -> None:
        """Wait for all that is still to be saved. Raise TetrisError if a score is lost."""
        saver = self._saver
        if saver is None:
            self._finish_replays()
            return
        # This comes before any long wait, in case the engine is killed in the meantime.
        is_safe = saver.begin_stopping()
        self._finish_replays()
        saver.finish(_LONGEST_FINISH)

        lost = saver.lost
        if not is_safe:
            lost += saver.waiting
        elif saver.waiting:
            where = f"They wait in the folder {saver.store.unsaved_folder}."
            self._warn(f"scores not saved yet: {saver.waiting}. {where}", always=True)
        if lost:
            advice = "Check the disk and its permissions, or use --no-record."
            raise TetrisError(f"scores that could not be saved: {lost}. {advice}")

    def _finish_replays(self) -> None:
        if not self._writer.finish(_LONGEST_FINISH):
            self._warn("the disk is not keeping up, so the last replays are cut off.", always=True)

    def _open_replay(self, room: str) -> tuple[Path | None, Write]:
        """Return the automatic replay's path, and a function that writes to each of the files."""
        automatic = None
        files = []
        if self._replays:
            automatic = self._replays.new_path()
            files.append(ReplayFile(FreePaths(automatic), self._warn))
        if self._named and room == MAIN_ROOM:
            files.append(ReplayFile(self._named, self._warn))

        def write(text: str) -> None:
            if files and self._writer.waiting > _MAX_WAITING_WRITES:
                self._warn("the disk is not keeping up, so replays are being cut off.")
                files.clear()
            for file in files:
                self._writer.submit(partial(file.append, text))

        return automatic, write

    def _list_replay(self, replay: WrittenReplay) -> None:
        """Let a replay be pruned. This is a job of the writer's, so it follows the last write."""
        assert self._replays
        assert self._saver
        self._replays.make_newest(self._replays.folder / replay.name)
        self._saver.add_replay(replay)

    def _stored_game(
        self, header: Header, game: Game, who: Participants, replay: str
    ) -> StoredGame:
        return StoredGame(
            date=header.date,
            name=who.player.name,
            bot=who.player_bot,
            score=game.score,
            rows=game.lines,
            level=game.level,
            pieces=game.pieces,
            time_ms=game.now // 1000,
            reason=str(game.ending),
            seed=header.seed,
            replay=replay,
            chooser=who.chooser_label or None,
            clears=game.result.clears,
            spins=game.result.spins,
            splits=game.result.splits,
            person=who.player.id,
            chooser_person=who.chooser.id if who.chooser else None,
            hosting=self._hosting,
            label=who.player.label,
        )

    def _stored_board(
        self, round_id: str, board: int, header: Header, outcome: BoardResult, replay: str | None
    ) -> StoredBoard:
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
            hosting=self._hosting,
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

    def _warn(self, problem: str, always: bool = False) -> None:
        """Log a problem. One that lasts is logged only once in a while, unless `always`."""
        now = time.monotonic()
        if self._warned_at is None or now > self._warned_at + _WARN_EVERY:
            self._warned_at = now
            warn_user(problem)
        elif always:
            log.warning("%s", problem)


def _now() -> str:
    return datetime.now().astimezone().isoformat(timespec="seconds")


def _pool(boards: Collection[Participants]) -> Origin:
    """Choose a replay's pool: the host's if they played, or else the most distant participant's.

    So a guest cannot fill the host's pool by playing with the host's bot.
    """
    origins = []
    for who in boards:
        if who.player.origin is Origin.HOST and not who.player_bot:
            return Origin.HOST
        origins.append(who.player.origin)
        if who.chooser:
            origins.append(who.chooser.origin)
    return min(origins)
