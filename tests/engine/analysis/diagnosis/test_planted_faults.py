"""The diagnosis against faults whose step and role are known."""

import pytest

from tests.engine.analysis.diagnosis.planting import ROLES, SEARCHES, failing_runs

EACH = 23


@pytest.mark.parametrize("family", SEARCHES)
def test_planted_faults_are_found_at_their_step_and_role(family):
    planted = [run for role in ROLES for run in failing_runs(family, role, EACH)]
    missed = [(run.role, run.step, run.found) for run in planted if not run.is_found]
    assert len(planted) * len(SEARCHES) >= 200
    assert len(missed) <= 0.05 * len(planted), missed
