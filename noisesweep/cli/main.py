"""Arguments, help, signals and exit codes."""

import argparse
import logging
import os
import re
import signal
import sys
import textwrap
from collections.abc import Callable, Sequence
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from typing import Any, NoReturn

import noisesweep
from noisesweep.config.folders import options, own_groups, user_folders
from noisesweep.config.groups import GROUPS
from noisesweep.errors import NoisesweepError

COMMANDS = {
    "report": "write the tables and figures of a sweep that has run; alone, list the store's sweeps",
    "status": "list the conditions of a store",
    "preview": "draw a world with its optimal policy and exact baselines",
    "check": "run the parts as plain Python, and compare that with the compiled code",
}
# Hydra's flags that mean nothing here, and what to write instead.
REFUSED = {
    ("--run", "-r"): "leave it out",
    ("--info", "-i"): "--help lists the configs, and -c job --resolve shows what they compose to",
    ("--package", "-p"): "-c job --resolve shows the whole config",
    ("--hydra-help",): "see --help, and the manual's page Coming from Hydra",
    ("--experimental-rerun",): "run the same command again, and it computes only what is missing",
}
EXAMPLES = """\
examples:
  python -m noisesweep agent=pf env=grid2d noise.sigma=0.25 -m
  python -m noisesweep -m agent=q,sf,q_lambda,pf agent.lambda=0.7,0.9 noise.sigma=0.1,0.3
  python -m noisesweep study=lee && python -m noisesweep.report study=lee
"""


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise NoisesweepError(f"{message}; see --help")


def _parser() -> _Parser:
    parser = _Parser(
        "noisesweep",
        usage="python -m noisesweep [report | status | preview | check] [key=value[,value...] ...] [options]",
        description="Train every condition of a sweep, computing only the runs that the store lacks.",
        formatter_class=argparse.RawDescriptionHelpFormatter,
        add_help=False,
        allow_abbrev=False,
    )
    parser.add_argument("words", nargs="*", help=argparse.SUPPRESS)
    parser.add_argument("-h", "--help", action="store_true", help="show this help")
    parser.add_argument(
        "-m", "--multirun", action="store_true", help="accepted; commas sweep with or without it"
    )
    parser.add_argument("--version", action="store_true", help="show the version")
    parser.add_argument("-cd", "--config-dir", metavar="DIR", help="your own configs (default: ./conf)")
    parser.add_argument("-cp", "--config-path", metavar="DIR", help="the same")
    parser.add_argument(
        "-cn", "--config-name", metavar="NAME", help="a primary config there (default: config)"
    )
    parser.add_argument(
        "--dry-run", action="store_true", help="list the conditions and estimate time, memory and disk"
    )
    parser.add_argument("-c", "--cfg", metavar="job", help="print each condition's id and settings")
    parser.add_argument(
        "--resolve", action="store_true", help="with -c job: print one config that runs again"
    )
    parser.add_argument(
        "-sc",
        "--shell-completion",
        action="store_true",
        help='tab completion: eval "$(noisesweep -sc install=bash)"',
    )
    parser.add_argument(
        "--seed", type=int, help="report: the run whose weights are drawn (default: the first)"
    )
    return parser


def _catalogue(config_dir: str | None) -> str:
    def entry(name: str, words: Sequence[str]) -> str:
        return textwrap.fill(", ".join(words), 96, initial_indent=f"  {name:<12}", subsequent_indent=" " * 14)

    from noisesweep.cli.keys import help_lines

    folders = user_folders(config_dir)
    return "\n".join(
        [
            "commands, which take the same overrides:",
            *(f"  {name:<12}{purpose}" for name, purpose in COMMANDS.items()),
            "\ngroups:",
            *(
                entry(group, sorted(options(group, folders)))
                for group in (*GROUPS, "study", *own_groups(folders))
            ),
            "\nkeys, with the defaults that hold where an env brings none:",
            *help_lines(),
            entry("env.", ["map", "gym", "gym_options"]),
            entry("tune.", ["<agent's key>", "<part>.<key>", "with values or an interval to try"]),
            entry("also", ["output", "workers", "hydra/launcher=joblib or submitit_slurm"]),
            "\n" + EXAMPLES,
        ]
    )


def _parsed(parser: _Parser, arguments: Sequence[str]) -> argparse.Namespace:
    for flags, advice in REFUSED.items():
        for flag in {word.partition("=")[0] for word in arguments} & set(flags):
            raise NoisesweepError(f"{flag} is not supported: {advice}")
    given = parser.parse_intermixed_args(arguments)
    if given.cfg not in (None, "job") or (given.resolve and not given.cfg):
        typed = f"--cfg {given.cfg}" if given.cfg else "--resolve alone"
        raise NoisesweepError(f"{typed} is not supported: write -c job, or -c job --resolve")
    if given.config_dir and given.config_path not in (None, given.config_dir):
        raise NoisesweepError("--config-path and --config-dir each name your folder of configs; give one")
    given.config_dir = given.config_dir or given.config_path
    return given


def dispatch(arguments: Sequence[str]) -> None:
    parser = _parser()
    given = _parsed(parser, arguments)
    if given.help:
        parser.epilog = _catalogue(given.config_dir)
        return print(parser.format_help(), end="")
    if given.version:
        return print("noisesweep", noisesweep.__version__)
    if given.shell_completion:
        from noisesweep.cli import completion

        return completion.run(given.words, [*COMMANDS, *re.findall(r"--[a-z-]+", parser.format_help())])
    command = given.words.pop(0) if given.words and given.words[0] in COMMANDS else "sweep"
    if given.seed is not None and command != "report":
        raise NoisesweepError("--seed belongs to the report; a sweep takes seeds.start and seeds.count")
    from noisesweep.config.compose import compose

    plan = compose(given.words, given.config_dir, given.config_name, given.multirun)
    if given.cfg or given.dry_run:
        command = "settings" if given.cfg else "dry_run"
    if plan.slurm and command == "sweep":
        _on_signals(_unwind)
    extra = {"report": {"seed": given.seed}, "settings": {"resolve": given.resolve}}.get(command, {})
    import_module(f"noisesweep.cli.{command}").run(plan, **extra)


def _on_signals(handler: Callable[[int, Any], None]) -> None:
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, handler)


def _stop(number: int, frame: Any = None) -> NoReturn:
    """Leave at once: an exception could be swallowed by an import or a callback of the compiler."""
    _leave(128 + number, "\nStopped. Finished runs are kept; run the same command to go on.")


def _unwind(number: int, frame: Any) -> NoReturn:
    """Let the Slurm launcher cancel its jobs first. A second signal does not wait for that."""
    _on_signals(_stop)
    raise KeyboardInterrupt(number)


def main(arguments: Sequence[str] | None = None) -> None:
    _on_signals(_stop)
    for name in ("stdout", "stderr"):
        # Python gives None for a stream that was closed, as by `>&-`.
        setattr(sys, name, getattr(sys, name) or Path(os.devnull).open("w"))  # noqa: SIM115
        stream = getattr(sys, name)
        # Windows would give a pipe or a file its legacy code page, which has no σ.
        stream.reconfigure(encoding=None if stream.isatty() else "utf-8", errors="replace")
    log = logging.getLogger("noisesweep")
    log.addHandler(logging.StreamHandler())
    log.setLevel(logging.INFO)
    try:
        dispatch(sys.argv[1:] if arguments is None else arguments)
        sys.stdout.flush()
    except KeyboardInterrupt as interrupt:
        _stop(*interrupt.args)
    except BrokenPipeError:
        os._exit(1)
    except (NoisesweepError, OSError) as error:
        _leave(1, f"error: {error}")


def _leave(code: int, message: str) -> NoReturn:
    """Without waiting for worker threads, one of which may be compiling. The store is safe at any moment."""
    for stream, text in ((sys.stdout, ""), (sys.stderr, f"{message}\n")):
        with suppress(OSError, RuntimeError):  # it is full, or a signal came in the middle of a write
            print(text, end="", file=stream, flush=True)
    os._exit(code)
