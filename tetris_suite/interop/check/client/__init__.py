"""The checker for a client, which plays the part of its engine and watches its screen.

`target` starts the client on a terminal of its own, and `harness` learns its dialect and presses
its keys. The checker cannot know where a client draws its board, so `screen_compare` only ever
compares one screen with another. Start with `cases`, which read as the rules that they try.
"""
