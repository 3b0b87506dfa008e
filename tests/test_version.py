"""The version is written in three places, which have to agree."""

import tomllib

import yaml
from helpers import ROOT

import clincompare


def test_the_package_and_its_citation_have_one_version():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    citation = yaml.safe_load((ROOT / "CITATION.cff").read_text("utf-8"))
    assert project["version"] == citation["version"] == clincompare.__version__
