"""What a store remembers of its sweeps, and what it says when runs are missing."""

import shlex
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from harness import PLUGIN, TINY, plan, sweep, write, write_plugin

import noisesweep
from noisesweep import NoisesweepError
from noisesweep.config.folders import SHIPPED
from noisesweep.store.log import logged
from noisesweep.sweep import run


@pytest.fixture
def reported(monkeypatch):
    """The plans that get a report, which is not drawn."""
    from noisesweep.report.document import Report

    plans = []
    monkeypatch.setattr("noisesweep.cli.report.build_report", lambda p, _: run.open_sweep(p) and Report())
    monkeypatch.setattr("noisesweep.report.publish.publish", lambda _, p: plans.append(p))
    return plans


def test_each_sweep_is_logged_once_with_its_counts():
    noisesweep.run(*TINY.split(), {"noise.sigma": [0, 0.1], "workers": 1})
    sweep(f"{TINY} noise.sigma=0.1 report.name=less")
    first, second = logged(Path("outputs"))
    assert first.command == f"python -m noisesweep {TINY} noise.sigma=0,0.1 workers=1"
    assert (first.conditions, first.runs, first.computed) == (2, 8, 8)
    assert (second.name, second.runs, second.computed) == ("less", 4, 0)
    sweep(f"{TINY} noise.sigma=0,0.1 workers=2")
    assert logged(Path("outputs")) == [first, second]


def test_rivals_lose_no_entry_and_a_damaged_one_costs_no_other():
    plans = [plan(f"{TINY} seeds.start={n} workers=1") for n in range(4)]
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(run.run_sweep, plans))
    next(Path("outputs/sweeps").iterdir()).write_text('{"name": 1')
    assert len(logged(Path("outputs"))) == 3


def test_a_log_that_cannot_be_written_stops_no_sweep(caplog):
    write("outputs/sweeps", "mine")
    assert sweep(TINY).computed == 4
    assert "not in the store's log" in caplog.text


def test_a_bare_report_lists_commands_that_work_after_a_move(printed, reported, monkeypatch):
    write("work/my maze.txt", "S.G")
    monkeypatch.chdir("work")
    printed(f"{TINY} workers=1", "env.map=my maze.txt", "report.title=Mine, all mine")
    monkeypatch.chdir("..")
    shutil.move("work/outputs", "moved")
    *_, heading, folder, command = printed("report output=moved").splitlines()
    assert heading.endswith("1 condition, 4 runs")
    assert not reported
    monkeypatch.chdir(folder.removeprefix("  From the folder ").removesuffix(":"))
    printed("report", *shlex.split(command)[3:])
    assert reported[0].report.title == "Mine, all mine"


def test_a_stopped_sweep_is_listed_with_the_command_that_goes_on(printed, monkeypatch):
    sweep(TINY)
    monkeypatch.setattr(run, "_launch", lambda *_: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        sweep(f"{TINY} noise.sigma=0,0.1")
    assert f"2 conditions, 4 of 8 runs\n  python -m noisesweep {TINY} noise.sigma=0,0.1\n" in printed(
        "report"
    )


def test_a_bare_report_is_still_the_default_sweeps(printed, reported):
    with pytest.raises(NoisesweepError, match="runs are missing"):
        printed("report")
    write("conf/config.yaml", "defaults: [config, _self_]\ntrain.episodes: 8\nseeds.count: 4")
    sweep("env=grid1d,grid2d workers=1")
    shutil.rmtree("outputs/sweeps")
    listing = printed("report")
    assert "holds 8 runs of 2 conditions from sweeps that it has no log of" in listing
    assert "train.episodes=8" in listing
    assert [each.name for each in reported] == ["default"]


def test_a_store_with_no_log_names_the_studies_that_it_holds(printed):
    write("conf/study/mine.yaml", "settings: {env: grid1d, train.episodes: 8, seeds.count: 4}")
    sweep("study=mine output=old")
    shutil.rmtree("old/sweeps")
    assert printed("report output=old").endswith(":\n  python -m noisesweep.report study=mine output=old\n")


def shipped(name):
    return (SHIPPED / "maps" / name).read_text("utf-8")


HELPED = PLUGIN.replace("SETTINGS", "from helper import half\n\nSETTINGS").replace("r + me", "half(r) + me")
HELPER = "from noisesweep.plugin import jit\n\n@jit\ndef half(x):\n    return 0.5 * x\n"
DECLARING = PLUGIN.replace('"bonus"]', '"bonus", Setting("own", 1.0, "")]').replace(
    "best, ", "Setting, best, ", 1
)
MATRIX = "env.map=line.txt encoding=matrix encoding.file=m.csv"


@pytest.mark.parametrize(
    ("words", "file", "text", "old", "new"),
    [
        ("env.map=maze.txt", "maze.txt", "S.G", ".", ".."),
        ("env.map=maze.txt agent=mine", "maze.txt", "S.G", ".", ".."),
        ("env.map=./u_maze.txt", "u_maze.txt", shipped("u_maze.txt"), ".", "#"),
        ("env.map=m.yaml", "m.yaml", "map: S.A\nlegend: {A: {reward: 1, terminal: true}}", "1", "2"),
        ("env.map=own.pomdp", "own.pomdp", shipped("tiger.pomdp"), "discount: 0.9", "discount: 0.8"),
        (MATRIX, "m.csv", "1,0\n0,1\n1,1", "1,1", "2,1"),
        ("agent=mine", "conf/agent/mine.py", DECLARING, '"own", 1.0', '"own", 2.0'),
        ("agent=helped", "conf/agent/helper.py", HELPER, "0.5", "0.25"),
    ],
    ids=lambda value: value if len(value) < 30 else "",
)
def test_missing_runs_are_put_down_to_the_file_that_was_edited(words, file, text, old, new):
    write_plugin()
    write_plugin("helped", HELPED)
    write("line.txt", "S.G")
    write(file, text)
    sweep(f"{TINY} {words} workers=1")

    def causes(more=""):
        with pytest.raises(NoisesweepError, match="missing") as caught:
            run.open_sweep(plan(f"{TINY} {words} {more}"))
        return [line for line in str(caught.value).splitlines() if "edited" in line]

    assert causes("seeds.start=2") == causes("agent.alpha=0.7") == []
    assert old in text
    write(file, text.replace(old, new, 1))
    (cause,) = causes()
    assert Path(file).name in cause
    assert causes("agent.alpha=0.7") == []
