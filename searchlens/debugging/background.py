"""The app's requests for evidence, which go on in the background."""

from engine.errors import SearchLensError
from searchlens.debugging.investigating import Inquiry
from searchlens.running.background import Job, Jobs


class Background(Job):
    def __init__(self, inquiry: Inquiry, expected_calls: int) -> None:
        super().__init__()
        self.inquiry, self.expected_calls = inquiry, expected_calls

    def work(self) -> None:
        self.inquiry.work()

    def explain(self, error: SearchLensError) -> str:
        return f"{error} The replies received so far are saved."


_jobs = Jobs[Background]()
latest, is_going = _jobs.latest, _jobs.is_going


def start(subject: str, inquiry: Inquiry, expected_calls: int) -> None:
    _jobs.start(subject, Background(inquiry, expected_calls))
