from tetris_suite.client import liveness


def test_retries_back_off_to_a_limit():
    outage, now, waits = liveness.Backoff(0), 0, []
    while outage.failed(now, refused=False):
        waits.append(round(outage.retry_at - now, 1))
        now = outage.retry_at
    assert waits[:7] == [0.1, 0.2, 0.4, 0.8, 1.6, 3, 3]
    assert 300 <= now < 303


def test_silence_is_noticed_within_ten_seconds():
    heartbeat = liveness.Heartbeat(100)
    heartbeat.ping(heartbeat.ping_at)
    assert heartbeat.gives_up_at == 108
