"""Saves replays and scores from threads, so that no disk can delay a game."""

import logging
import secrets
import time
from collections.abc import Callable, Collection
from datetime import datetime
from functools import partial
from pathlib import Path

from tetris_suite.base.errors import TetrisError
from tetris_suite.base.worker import Worker
from tetris_suite.core.game.game import Game
from tetris_suite.core.game.journals import RoundResult
from tetris_suite.core.game.participants import Participants
from tetris_suite.core.game.person import Origin, Person
from tetris_suite.core.game.replay_format import (
    Header,
    RoundHeader,
    header_lines,
    round_header_lines,
)
from tetris_suite.core.protocol.messages import MAIN_ROOM, Rank
from tetris_suite.records.games import ScoreTable, StoredGame
from tetris_suite.records.journals import GameJournal, RoundJournal, Write
from tetris_suite.records.ranking import Group
from tetris_suite.records.replay_folder import ReplayFolder
from tetris_suite.records.replay_pools import WrittenReplay
from tetris_suite.records.replay_writer import FreePaths, ReplayFile
from tetris_suite.records.rounds import StoredBoard
from tetris_suite.records.score_saver import Finished, ScoreSaver
from tetris_suite.records.scores import Removal, ScoreStore

log = logging.getLogger(__name__)

_BEHIND = 100
_MAX_WAITING_WRITES = 50_000
_WARN_EVERY = 600
_LONGEST_FINISH = 10


class Recorder:
    """`folder` takes scores and automatic replays; `named` takes the games of room main.

    Each game is stored with `hosting`, the id of this run of the engine.
    """

    def __init__(self, folder: Path | None, named: Path | None, hosting: str | None = None) -> None:
        self._named = FreePaths(named) if named else None
        self._hosting = hosting
        self._warned_at: float | None = None
        # Replays have their own thread, so that a lock on the scores does not delay them.
        self._writer = Worker()
        self._replays = ReplayFolder(folder) if folder else None
        self.store = ScoreStore(folder, lock_wait=1) if folder else None
        """For reading, from any thread."""
        self._saver = None
        if folder and self._replays:
            self._saver = ScoreSaver(ScoreStore(folder, lock_wait=0.25), self._replays, self._warn)

    @property
    def is_behind(self) -> bool:
        """Games are ending faster than they are saved."""
        return self._writer.waiting + len(self._saver.waiting if self._saver else ()) > _BEHIND

    def open_journal(
        self, room: str, game: Game, seed: int, who: Participants, on_rank: Callable[[Rank], None]
    ) -> GameJournal:
        """`on_rank` is called from another thread."""
        header = Header(game.settings, seed, _now(), who.player.label, who.chooser_label)
        automatic, write = self._open_replay(room)

        def on_end(who: Participants) -> None:
            if not (automatic and self._saver):
                return
            replay = WrittenReplay(automatic.name, pool=_pool([who]))
            if game.pieces:
                table = ScoreTable.of(game.settings, who.chooser_kind)
                stored = self._stored_game(header, game, who, automatic.name)
                self._saver.add(Finished((table, stored), on_rank))
                if stored.group is not Group.UNRANKED:
                    replay = replay._replace(
                        contest=table.key, grp=stored.group, merit=stored.merit, score=stored.score
                    )
            self._writer.submit(partial(self._note_end, replay))

        return GameJournal(game, header_lines(header), write, on_end)

    def open_round(
        self, room: str, header: RoundHeader, people: Collection[Participants]
    ) -> RoundJournal:
        date, (automatic, write) = _now(), self._open_replay(room)
        boards = {board: own._replace(date=date) for board, own in header.boards.items()}

        def on_end(result: RoundResult, has_replay: bool) -> None:
            if not (automatic and self._saver):
                return
            name = automatic.name if has_replay else None
            for entry in self._stored_boards(boards[min(boards)], result, name):
                self._saver.add(Finished(entry))
            if name:
                replay = WrittenReplay(name, pool=_pool(people))
                self._writer.submit(partial(self._note_end, replay))

        return RoundJournal(round_header_lines(header._replace(boards=boards)), write, on_end)

    def note_removal(self, person: Person) -> None:
        """Keep what this person has played so far out of the public lists of later hostings."""
        if self._saver:
            self._saver.add(Finished(Removal(person.id, int(time.time()))))

    def finish(self) -> None:
        """Wait for all that is still to be saved. Raises TetrisError if a score is lost."""
        saver = self._saver
        # This comes before any long wait, in case the engine is killed in the meantime.
        is_safe = not saver or saver.secure()
        if not self._writer.finish(_LONGEST_FINISH):
            self._warn("the disk is not keeping up, so the last replays are cut off.", always=True)
        if not saver:
            return
        unsaved = saver.finish(_LONGEST_FINISH)
        if unsaved and is_safe:
            where = f"the folder {saver.store.unsaved_folder}"
            self._warn(f"scores not saved yet: {unsaved}. They wait in {where}.", always=True)
        if lost := saver.lost + unsaved * (not is_safe):
            advice = "Check the disk and its permissions, or use --no-record."
            raise TetrisError(f"scores that could not be saved: {lost}. {advice}")

    def _open_replay(self, room: str) -> tuple[Path | None, Write]:
        """The automatic replay's path, and what writes to it and to any named one."""
        automatic = self._replays.new_path() if self._replays else None
        files = []
        if automatic:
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

    def _note_end(self, replay: WrittenReplay) -> None:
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

    def _stored_boards(
        self, header: Header, result: RoundResult, replay: str | None
    ) -> list[StoredBoard]:
        round_id = secrets.token_hex(8)
        return [
            StoredBoard(
                round_id=round_id,
                board=board,
                date=header.date,
                game=f"duel {header.match.duel}" if header.match.is_duel else "versus",
                rules=header.settings.rules,
                mode=header.settings.mode,
                name=who.player.name,
                bot=who.player_bot,
                chooser=who.chooser_label or None,
                round_result=in_round,
                match_result=in_match,
                score=game.score if game else 0,
                rows=game.lines if game else 0,
                attack=game.garbage.attack if game else 0,
                pieces=game.pieces if game else 0,
                time_ms=game.now // 1000 if game else 0,
                replay=replay,
                person=who.player.id,
                hosting=self._hosting,
                label=who.player.label,
            )
            for board, (who, game, in_round, in_match) in result.boards.items()
        ]

    def _warn(self, problem: str, always: bool = False) -> None:
        """A fault that lasts is reported once in a while, and when the engine stops."""
        now = time.monotonic()
        if self._warned_at is None or now > self._warned_at + _WARN_EVERY:
            self._warned_at = now
            log.warning("warning: %s", problem)
        elif always:
            log.warning("%s", problem)


def _now() -> str:
    return datetime.now().astimezone().isoformat(timespec="seconds")


def _pool(boards: Collection[Participants]) -> Origin:
    """A game is the host's if they played it, and otherwise its most distant participant's.

    So a guest cannot fill the host's pool by playing with the host's bot.
    """
    if any(who.player.origin is Origin.HOST and not who.player_bot for who in boards):
        return Origin.HOST
    return min(person.origin for who in boards for person in (who.player, who.chooser) if person)
