"""Each how-to page works as typed, from an empty folder, with the wheel installed."""

import pytest
from pages import follow, page_text


@pytest.mark.parametrize(
    "page",
    [
        "maps",
        "graphs",
        "textbook",
        "phases",
        "plugins",
        "python",
        "pomdp",
        "solvers",
        "tuning",
        "hydra",
        "figures",
    ],
)
def test_page_works_as_typed(page, installed, tmp_path):
    follow(page_text(f"docs/{page}.md"), tmp_path, installed)
    assert any((tmp_path / "outputs" / "runs").glob("*.parquet"))
