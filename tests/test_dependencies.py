import re
import sys
import tomllib
from importlib.metadata import packages_distributions

from tests.crawls import ROOT

PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
SOURCE = "\n".join(
    file.read_text() for half in ("webmine", "recommender") for file in ROOT.glob(f"{half}/**/*.py")
)
# Scrapy, Jinja and FastAPI hand us their objects, and choose their versions.
BROUGHT_ALONG = {"twisted", "markupsafe", "pydantic", "starlette"}


def name_of(requirement):
    return re.match(r"[\w-]+", requirement)[0].lower().replace("_", "-")


def test_every_dependency_is_used_and_every_import_is_declared():
    modules = set(re.findall(r"^\s*(?:import (\w+)[\w. ]*$|from (\w+)[\w.]* import )", SOURCE, re.MULTILINE))
    modules = {"".join(names) for names in modules} - {*sys.stdlib_module_names, "webmine", "recommender"}
    providers = packages_distributions()
    used = {name_of(providers[module][0]) for module in modules}
    used |= set(re.findall(r'distribution\("([\w-]+)"\)', SOURCE))
    declared = [*PROJECT["dependencies"], *PROJECT["optional-dependencies"]["opensearch"]]
    assert used - BROUGHT_ALONG == set(map(name_of, declared))


def test_every_dependency_has_both_bounds():
    assert [each for each in PROJECT["dependencies"] if not re.search("==|>=.+,<", each)] == []
