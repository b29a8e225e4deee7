import tomllib

from packaging.requirements import Requirement

from tests.support import ROOT


def test_every_dependency_is_a_range_that_holds_its_pin():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    ranges = {each.name: each.specifier for each in map(Requirement, project["dependencies"])}
    pins = dict(pin.split("==") for pin in (ROOT / "requirements.txt").read_text("utf-8").split())
    assert ranges.keys() == pins.keys()
    for name, versions in ranges.items():
        assert {bound.operator for bound in versions} == {">=", "<"}, name
        assert pins[name] in versions, name
