"""Finds the packages, which pyproject.toml can't do beside one that is the root itself."""

from setuptools import find_namespace_packages, setup

FOUND = find_namespace_packages(
    include=["consensus", "consensus.*", "llm_providers*"], exclude=["*__pycache__"]
)
setup(packages=["consensus_app", *FOUND])
