"""docs/architecture.md must lead to the code."""

import re

from tests.support import ROOT


def test_the_architecture_page_names_real_files_and_every_package():
    page = (ROOT / "docs" / "architecture.md").read_text().partition("## What never changes")[0]
    source = ROOT / "referee" / "tourney"
    named = set(re.findall(r"`([\w/]+(?:\.py|\.js|/))`", page))
    assert [name for name in named if not (source / name).exists()] == []
    assert {f"{file.parent.name}/" for file in source.glob("*/__init__.py")} <= named
