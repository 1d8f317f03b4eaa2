"""The manual keeps up with the product."""

import re
import runpy
from pathlib import Path

ROOT = Path(__file__).parents[2]


def test_the_generated_pages_are_current():
    for name, text in runpy.run_path(ROOT / "docs" / "generate.py")["pages"]().items():
        assert (ROOT / "docs" / name).read_text() == text, "run python docs/generate.py"


def test_every_link_leads_somewhere_and_every_page_is_linked():
    pages = [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]
    linked = {
        (page.parent / target).resolve()
        for page in pages
        for target in re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text())
    }
    assert not [path for path in linked if not path.exists()]
    assert set(pages) - linked == {ROOT / "README.md"}
