"""The app's sweeps. Each has a thread of its own, so it outlives the page that began it."""

import logging
import threading

from engine.errors import SearchLensError
from searchlens.config.sharing import refuse_if_shared
from searchlens.sweeps.running import Sweeping
from searchlens.sweeps.workforce import workforce


class Background:
    def __init__(self, sweeping: Sweeping, cluster: str) -> None:
        self.sweeping, self.problem = sweeping, ""
        self.thread = threading.Thread(target=self._work, args=[cluster], daemon=True)

    def _work(self, cluster: str) -> None:
        try:
            with workforce(None, cluster) as force:
                self.sweeping.work(force)
            # Without a count: the page has its own, which stays true as runs come and go.
            cause = self.sweeping.cause
            self.problem = cause and f"{cause} Resume continues from here; no run is repeated."
        except SearchLensError as error:
            self.problem = str(error)
        except Exception as error:
            logging.getLogger(__name__).exception("A sweep failed")
            self.problem = f"Unexpected {type(error).__name__}. The terminal has the details."


_latest: dict[str, Background] = {}


def latest(sweep_id: str) -> Background | None:
    return _latest.get(sweep_id)


def start(sweeping: Sweeping, cluster: str = "") -> None:
    refuse_if_shared("Running a sweep")
    sweep_id = sweeping.plan.info.id
    if not (sweep_id in _latest and _latest[sweep_id].thread.is_alive()):
        _latest[sweep_id] = Background(sweeping, cluster)
        _latest[sweep_id].thread.start()
