"""The attacking style."""

import re
from random import Random

import pytest

from benchmarks.bot_games import BotGame
from tests.support.processes import tetris
from tetris_suite.bots import attack_search, attack_weights
from tetris_suite.bots.attack_rating import Weights, board_rater
from tetris_suite.bots.bitboard import grid_of
from tetris_suite.bots.reach import t_spins
from tetris_suite.bots.situation import situation_in
from tetris_suite.bots.styles import Attack
from tetris_suite.client import Status
from tetris_suite.client.view import changed
from tetris_suite.core.game.game import Action
from tetris_suite.core.rules.board import Board

GRID = grid_of(10, 26, 20)


def counted(feature, picture):
    rows = enumerate(reversed(picture.split()))
    board = GRID.board((x, y) for y, row in rows for x, cell in enumerate(row) if cell == "#")
    weights = Weights(*(float(name == feature) for name in Weights._fields))
    return board_rater(GRID, weights, True)(board, GRID.profile(board), 0, False)


@pytest.mark.parametrize(
    ("picture", "counts"),
    [
        ("###....... ##...##### ###.######", {"slot_2": 1, "holes": 0, "cells": 19}),
        ("....#..... ##...####. ###.######", {"slot_1": 1, "slot_2": 0, "holes": 0}),
        ("##...##### ###.######", {"notch": 1, "slot_2": 0, "well_depth": 1}),
        ("#########. #########. #########.", {"well_depth": 3, "well_at_wall": 1, "steps": 0}),
        ("#......... #......... ##........ #.........", {"holes": 1, "overhangs": 1, "steps": 4}),
        ("###....... ###....... #.#.......", {"hole_depth": 2, "overhangs": 0, "deep_steps": 1}),
    ],
)
def test_features(picture, counts):
    assert {name: counted(name, picture) for name in counts} == counts


def test_every_spin_that_is_found_is_one_by_the_rules_with_the_keys_that_are_found():
    kinds = []
    for seed in range(150):
        random, bot = Random(seed), BotGame(Attack("easy"), 1, pieces="T", kicks=seed % 5 > 0)
        rows = ["".join(random.choices("O.", (3, 2), k=9)) + "." for _ in range(4)]
        rows = [row[::-1] if seed % 2 else row for row in rows]
        board = Board(10, 20, (*rows, *bot.game.board.rows[4:]))
        bot.game.board = board
        bot.game._spawn("T")
        at = situation_in(bot.view)
        for cells, kind in t_spins(at.grid, at.board, at.piece, at.rule).items():
            game = BotGame(Attack("easy"), 1, pieces="T", kicks=seed % 5 > 0).game
            game.board = board
            game._spawn("T")
            for key in at.route_to(cells, spins=True):
                game.advance(0, Action(key))
            assert at.grid.board(game.piece.cells) == cells
            game.advance(0, Action.DROP)
            assert game.last_clear.award.spin in (kind, "full")  # The last kick makes it full.
            kinds.append(kind)
    assert min(kinds.count("full"), kinds.count("mini")) > 5


def test_it_holds_spins_and_attacks_and_a_seed_gives_the_same_game():
    first, again = (BotGame(Attack("normal"), 3).play(70) for _ in range(2))
    assert (first.game.board, first.keys) == (again.game.board, again.keys)
    assert first.game.garbage.attack >= 35
    assert (first.game.result.spins >= 4, first.keys["HOLD"] > 10) == (True, True)


def test_under_classic_rules_it_plays_for_four_lines():
    game = BotGame(Attack("normal"), 1, "classic").play(150).game
    assert (game.ending, game.result.clears[3] >= 4) == (None, True)


def test_it_digs_out_of_garbage():
    bot = BotGame(Attack("normal"), 2)
    for _ in range(5):
        bot.place(garbage=3)
    assert bot.game.garbage_rows >= 9
    game = bot.play(60).game
    assert (game.ending, game.garbage_rows <= 3) == (None, True)


def test_it_cancels_garbage_that_would_knock_it_out():
    bot = BotGame(Attack("normal"), 1, pieces="I")
    bot.game.board = Board(10, 20, (*["OOOOOOOOO."] * 15, *bot.game.board.rows[15:]))
    bot.game._spawn("I")
    bot.place(garbage=4)
    assert (bot.game.garbage.cancelled, bot.game.garbage.entered) == (4, 0)


def test_effort_is_counted_in_positions_and_shrinks_with_fast_gravity(monkeypatch):
    rated, rate = [], board_rater(GRID, attack_weights.MODERN, True)

    def counting(*_):
        return lambda *board: rated.append(board) or rate(*board)

    monkeypatch.setattr(attack_search, "board_rater", counting)
    view = BotGame(Attack("easy"), 1).play(5).view
    counts = []
    for period in (1000, 1):
        rated.clear()
        fast = changed(view, status=Status("playing", period=period))
        Attack("hard").choose(fast, situation_in(fast))
        counts.append(len(rated))
    assert (4000 < counts[0] < 25_000, counts[1] < counts[0] / 8) == (True, True)


@pytest.mark.parametrize("options", ["--width=4", "--width=26 --height=4", "--preview=0"])
@pytest.mark.parametrize("rules", ["classic", "modern"])
def test_any_game_can_be_played(rules, options):
    settings = dict(re.findall(r"--(\w+)=(\d+)", options))
    game = BotGame(Attack("normal"), 1, rules, **settings).play(30).game
    assert game.ending or game.pieces == 30


def test_over_tcp_it_plays_the_same_game(tmp_path):
    options = "--style=attack", "--rules=modern", "--games=1", "--seed=3", "--max-pieces=40"
    assert (
        f"lines {BotGame(Attack('normal'), 3).play(40).game.lines}, "
        in tetris("match", *options).stdout
    )
