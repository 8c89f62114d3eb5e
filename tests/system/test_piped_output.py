"""What is piped or redirected is UTF-8, whatever the system's code page."""

import os

from harness import command


def test_a_legacy_code_page_loses_no_letter():
    done = command("agent=σ", env=os.environ | {"PYTHONIOENCODING": "cp1252"})
    assert "agent=σ" in done.stderr
