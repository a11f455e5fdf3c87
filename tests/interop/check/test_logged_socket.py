from tetris_suite.interop.check.logged_socket import wait


class StallingClock:
    """The process stops for ten seconds during its third poll."""

    def __init__(self):
        self.seconds = 0
        self.polls = 0

    def now(self):
        return self.seconds

    def await_readable(self, sources, seconds):
        self.polls += 1
        self.seconds += 10 if self.polls == 3 else max(seconds, 0.001)
        return []


def test_time_for_which_we_were_not_run_does_not_count_against_the_peer():
    clock = StallingClock()
    assert wait([], 1, until=lambda: clock.now() > 10.9, clock=clock)
    clock = StallingClock()
    assert not wait([], 1, until=lambda: clock.now() > 11.1, clock=clock)
