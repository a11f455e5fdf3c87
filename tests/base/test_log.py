import logging

from tetris_suite.base.log import Throttle


def test_a_repeated_message_is_thinned_and_counted():
    throttle = Throttle()

    def passes(text, at):
        record = logging.makeLogRecord({"msg": text, "created": at})
        return throttle.filter(record) and record.msg

    assert sum(bool(passes("joined", 0)) for _ in range(100)) == 30
    assert passes("left", 0) == "left"
    assert passes("joined", 1) == "joined (and 70 more like it)"
