import tomllib

from packaging.requirements import Requirement

from tests.support import ROOT


def test_every_dependency_is_a_range_that_holds_its_pin():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    ranges = {each.name: each.specifier for each in map(Requirement, project["dependencies"])}
    lines = (ROOT / "requirements.txt").read_text("utf-8").splitlines()
    pins = dict(line.partition(";")[0].split("==") for line in lines)
    assert ranges.keys() == pins.keys()
    for name, versions in ranges.items():
        assert {bound.operator for bound in versions} == {">=", "<"}, name
        assert pins[name] in versions, name
