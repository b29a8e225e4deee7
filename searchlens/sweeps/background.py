"""The app's sweeps, which go on in the background."""

from searchlens.config.sharing import refuse_if_shared
from searchlens.running.background import Job, Jobs
from searchlens.sweeps.running import Sweeping
from searchlens.sweeps.workforce import workforce


class Background(Job):
    def __init__(self, sweeping: Sweeping, cluster: str) -> None:
        super().__init__()
        self.sweeping, self._cluster = sweeping, cluster

    def work(self) -> None:
        with workforce(None, self._cluster) as force:
            self.sweeping.work(force)
        # Without a count: the page has its own, which stays true as runs come and go.
        cause = self.sweeping.cause
        self.problem = cause and f"{cause} Resume continues from here; no run is repeated."


_jobs = Jobs[Background]()
latest = _jobs.latest


def start(sweeping: Sweeping, cluster: str = "") -> None:
    refuse_if_shared("Running a sweep")
    _jobs.start(sweeping.plan.info.id, Background(sweeping, cluster))
