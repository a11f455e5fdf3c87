"""What is kept of games: the score store, in SQLite, and the replay files.

An engine writes both through `recorder`, which is the place to start reading. Commands and screens
read them through `score_list` and `replay_reader`. `unfinished` and `continuing` let a game
outlive its engine. docs/reference/scores.md and docs/reference/replays.md give the formats. This
package may import `core` and `base`.
"""
