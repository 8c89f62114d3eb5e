"""Following a page of the manual as its reader would."""

import re
import shlex
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[2]
BLOCK = re.compile(r'^```(\w+)(?: title="(.+?)")?\n(.*?)^```$', re.MULTILINE | re.DOTALL)


def page_text(path):
    return (ROOT / path).read_text(encoding="utf-8")


def commands(language, text):
    if language == "python":
        return [[sys.executable, "-c", text]]
    return [shlex.split(line, comments=True) for line in text.splitlines()] if language == "sh" else []


def follow(page, folder, environment):
    """Save each block that has a title, and run the others. Return what they printed."""
    printed = ""
    for language, title, text in BLOCK.findall(page):
        if title:
            (folder / title).parent.mkdir(parents=True, exist_ok=True)
            (folder / title).write_text(text, encoding="utf-8")
            continue
        for command in commands(language, text):
            if command[0] == "cd":
                folder = folder / command[1]
                continue
            done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, encoding="utf-8")
            assert done.returncode == 0, f"{text}\n{done.stderr}"
            printed += done.stdout
    return printed
