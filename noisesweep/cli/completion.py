"""Tab completion, by Hydra's commands. It lists files and imports nothing heavy, so that it is quick."""

import os
from collections.abc import Iterable, Sequence
from itertools import pairwise

from noisesweep.config.folders import SHIPPED, options, own_groups, user_folders
from noisesweep.config.groups import GROUPS
from noisesweep.config.layers import twin
from noisesweep.config.reporting.declared import KEYS, NAMED
from noisesweep.config.settings import CELL_RULES, LAUNCHER_RULES, RULES
from noisesweep.errors import NoisesweepError

# Bash breaks words at =, so each reply loses what lies before the word that bash will replace.
_BASH = """\
_noisesweep() {
    local line=${COMP_LINE:0:COMP_POINT} IFS=$'\\n'
    local word=${line##* }
    COMPREPLY=($(COMP_LINE=$line "${COMP_WORDS[0]}" -sc query=bash 2>/dev/null))
    if [[ $word == *=* && $COMP_WORDBREAKS == *=* ]]; then COMPREPLY=("${COMPREPLY[@]#*=}"); fi
}
complete -o nospace -o default -F _noisesweep noisesweep"""
_FISH = "complete -c noisesweep -a '(COMP_LINE=(commandline -cp) noisesweep -sc query=fish 2>/dev/null)'"
SCRIPTS = {
    "install=bash": _BASH,
    "uninstall=bash": "complete -r noisesweep; unset -f _noisesweep",
    "install=fish": _FISH,
    "uninstall=fish": "complete -e -c noisesweep",
}


def run(words: Sequence[str], fixed: Iterable[str]) -> None:
    """`fixed` holds the commands and the flags."""
    asked = " ".join(words).replace("=zsh", "=bash")  # zsh runs bash's, after bashcompinit
    if asked in ("query=bash", "query=fish"):
        print(*candidates(os.environ.get("COMP_LINE", ""), fixed), sep="\n")
    elif asked in SCRIPTS:
        print(SCRIPTS[asked])
    else:
        raise NoisesweepError(f"--shell-completion takes one of {', '.join(SCRIPTS)}")


def candidates(line: str, fixed: Iterable[str]) -> list[str]:
    *before, word = line.split(" ")
    named = [
        folder for flag, folder in pairwise(before) if flag in ("-cd", "-cp", "--config-dir", "--config-path")
    ]
    folders = user_folders(named[-1] if named else None)
    groups = [*GROUPS, "study", "hydra/launcher", *own_groups(folders)]
    key, equals, text = word.lstrip("+").partition("=")
    if before[-1:] in (["-cn"], ["--config-name"]):
        found = list(options("", folders))
    elif equals:
        start = word.removesuffix(text.rpartition(",")[2])
        found = [start + value for value in (options(key, folders) if key in groups else _values(key))]
    else:
        tuned = [twin(key) for key in RULES if twin(key) != key]
        launchers = [f"hydra.launcher.{key}" for rules in LAUNCHER_RULES.values() for key in rules]
        keys = [*groups, *RULES, *tuned, *launchers, "hydra.run.dir", "hydra.sweep.dir"]
        found = [*(f"{word.removesuffix(key)}{each}=" for each in keys), *fixed]
        if word.startswith("report."):  # sooner, they would keep the command from completing
            found += [f"report.{name}=".partition("<")[0] for name in KEYS | NAMED]
    return sorted(each for each in found if each.startswith(word))


def _values(key: str) -> Sequence[str]:
    if key.startswith("report."):
        name = key.rpartition(".")[2]
        keys = [*GROUPS, *CELL_RULES] if name in ("series", "panels", "x") else []
        return [*keys, *(KEYS[name].choices if name in KEYS else ())]
    if key == "env.map":
        return [file.stem for file in (SHIPPED / "maps").iterdir()]
    return () if key not in RULES else ("false", "true") if RULES[key].kind is bool else RULES[key].choices
