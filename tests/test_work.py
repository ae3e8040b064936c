"""One server among many users: the shared cache and the queue."""

import threading
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from saddlewalk.engine import progress
from saddlewalk.engine.defaults import resolve
from saddlewalk.ui import work


class Unwanted(BaseException):
    """As Streamlit raises when an input changes or the tab closes."""


class Display:
    def __init__(self):
        self.texts, self.closed = [], False

    def progress(self, share, text):
        if self.closed:
            raise Unwanted
        self.texts.append(text)

    def empty(self):
        self.texts.append("")


def until(condition):
    deadline = time.monotonic() + 20
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.005)


def test_those_who_ask_at_once_share_one_computation():
    calls, gate = [], threading.Barrier(20)

    def compute():
        calls.append(1)
        time.sleep(0.05)
        return object()

    def ask(_):
        gate.wait()
        return work.keep("asked at once", compute)

    with ThreadPoolExecutor(20) as pool:
        assert (len(set(pool.map(ask, range(20)))), len(calls)) == (1, 1)


def test_the_cache_is_bounded_in_bytes():
    def quarter():
        return {"nested": [np.empty(work.CACHE_BYTES // 4, np.uint8)[:1]]}

    kept = [work.keep(("quarter", number), quarter) for number in range(5)]
    assert work.keep(("quarter", 4), quarter) is kept[4]
    assert work.keep(("quarter", 1), quarter) is not kept[1]


def test_changing_one_racer_runs_that_racer_alone():
    experiment = resolve({"surface": "ackley", "racers": ["adam", "lion"]})
    before, after = work.race(experiment), work.race(experiment.with_racer(1, {"lr": 0.123}))
    assert after.racers[0].path is before.racers[0].path
    assert after.racers[1].lr[0] == 0.123


def test_heavy_work_queues_says_so_and_stops_when_its_tab_closes(monkeypatch):
    monkeypatch.setattr(work, "LIGHT_SECONDS", 0)
    monkeypatch.setattr(work, "TURN_SECONDS", 1000)

    def endless(display):
        with work.taking_turns(display):
            while True:
                progress.report(0.5)
                time.sleep(0.005)

    first, second = Display(), Display()
    with ThreadPoolExecutor() as pool:
        try:
            jobs = [pool.submit(endless, first)]
            until(lambda: first.texts)
            jobs.append(pool.submit(endless, second))
            until(lambda: len(second.texts) > 1)
            assert set(second.texts) == {"Queued behind 1 other heavy job… 50%"}
            first.closed = True
            until(lambda: second.texts[-1] == "Working… 50%")
        finally:
            first.closed = second.closed = True
    for job in jobs:
        with pytest.raises(Unwanted):
            job.result()
