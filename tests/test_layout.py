"""Only a form knows its stances, and only a mode its name."""

import re

from consensus.modes import MODES
from tests.support import ROOT

SOURCES = {
    file.relative_to(ROOT).as_posix(): file
    for folder in ("consensus", "llm_providers", "static/js", "static/css", "templates")
    for file in (ROOT / folder).rglob("*")
    if file.suffix in (".py", ".js", ".css", ".jinja", ".html")
}


def files_with(pattern):
    return {name for name, file in SOURCES.items() if re.search(pattern, file.read_text("utf-8"))}


def test_only_the_claim_form_and_the_legend_name_a_stance():
    found = files_with(r"AGREE|PARTIAL")
    elsewhere = {name for name in found if not name.startswith("consensus/forms/claim/")}
    assert elsewhere == {"static/js/lib/legend.js", "static/css/legend.css"}


def test_only_modes_and_the_upgrades_of_old_data_compare_a_modes_name():
    name = rf"""["'](?:{"|".join(MODES)})["']"""
    found = files_with(rf"mode\S* (?:[!=]==?|(?:not )?in) [(\[{{]?{name}|{name} [!=]==? \S*mode")
    elsewhere = {name for name in found if not name.startswith("consensus/modes/")}
    assert elsewhere == {"consensus/runs/upgrades.py"}
