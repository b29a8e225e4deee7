"""Work that outlives the page that began it."""

import threading

import pytest

from engine.errors import BadInput
from searchlens.running.background import Job, Jobs


class Calling(Job):
    def __init__(self, function):
        super().__init__()
        self.function = function

    def work(self):
        self.function()


def test_a_subject_has_one_job_at_a_time():
    jobs, done = Jobs(), threading.Event()
    jobs.start("run", first := Calling(done.wait))
    jobs.start("run", Calling(done.wait))
    assert jobs.latest("run") is first and jobs.is_going("run")
    done.set()
    first.thread.join()
    jobs.start("run", second := Calling(done.wait))
    assert jobs.latest("run") is second


@pytest.mark.parametrize(
    ("error", "said"), [(BadInput("No key."), "No key."), (KeyError(), "Unexpected KeyError.")]
)
def test_a_failure_is_kept_for_the_page(error, said):
    def fail():
        raise error

    Jobs().start("run", job := Calling(fail))
    job.thread.join()
    assert job.problem.startswith(said)
