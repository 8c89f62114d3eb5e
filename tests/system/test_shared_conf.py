"""A report's conf/, copied alone to an empty folder, gives the same runs."""

import os
import shutil
from pathlib import Path

import numpy as np
import pytest
import yaml
from harness import PLUGIN, TINY, assert_same_rows, write, write_plugin

from noisesweep.config.compose import compose
from noisesweep.config.expansion import product
from noisesweep.config.folders import SHIPPED, options
from noisesweep.config.sharing.blocks import factored
from noisesweep.config.sharing.folder import conf_files
from noisesweep.config.study import as_axes

IMPORTING = PLUGIN.replace(
    "SETTINGS =",
    "from pathlib import Path\nfrom toolkit.scale import SCALE\nfrom near import twice\n\nSETTINGS =",
).replace("r + me.bonus", "twice(r) * SCALE + me.bonus")
READING = PLUGIN.replace(
    "np.zeros((sizes.actions, sizes.features))", "np.full((sizes.actions, sizes.features), {})"
)


@pytest.fixture(autouse=True)
def author(tmp_path, monkeypatch, in_a_folder_of_its_own):
    monkeypatch.chdir(write("author/notes.txt", "").parent)
    monkeypatch.setenv("SIGMA", "0.3")
    write_plugin()
    for name, text in {
        "a/maze.txt": "S.G",
        "b/maze.txt": "S..G",
        "maze.yaml": "map: S...G",
        "u_maze.txt": "S....G",
        "c/cliff.txt": "G.S",
        "é x.txt": "S.\n.G",
        "own.POMDP": (SHIPPED / "maps/tiger.pomdp").read_text("utf-8"),
        "graph.yaml": (SHIPPED / "maps/two_step.yaml").read_text("utf-8"),
        "a/m.csv": "1,0\n0,1\n1,1\n",
        "b/m.csv": "1,0\n0,1\n2,1\n",
        "conf/env/lab.yaml": "map: ../../a/maze.txt\nmax_steps: 9\npresets: {train.steps: 50}",
        "conf/env/lake.yaml": "defaults: [frozenlake, _self_]\ngym_options: {is_slippery: false}",
        "conf/protocol/ours.yaml": "agent: {alpha: 0.25}\nby_env: {grid1d: {noise: {sigma: 0.2}}}",
        "conf/noise/loud.yaml": "sigma: 0.7\nslip: 0.1",
        "conf/seeds/late.yaml": "start: 50\ncount: 3",
        "conf/policy/warm.yaml": "code: softmax\nbeta: 0.5",
        "conf/agent/quick.yaml": "defaults: [sf, _self_]\nalpha: 0.4\nalpha_r: ${agent.alpha}",
        "conf/agent/importing.yaml": "code: ../../elsewhere/mine.py\nbonus: 1",
        "elsewhere/mine.py": IMPORTING,
        "elsewhere/near.py": "from noisesweep.plugin import jit\n\n@jit\ndef twice(x):\n    return 2 * x\n",
        "toolkit/__init__.py": "",
        "toolkit/scale.py": "SCALE = 3.0",
        "conf/experiment/one.yaml": "# @package _global_\nagent: {alpha: 0.3}\nworkers: 3",
        "conf/experiment/two.yaml": "# @package _global_\ndefaults: [{override /env: grid1d}]\nworkers: 3",
        "conf/own.yaml": "defaults: [config, _self_]\neverywhere: {agent: {gamma: 0.8}}\nnoise: {slip: 0.2}",
    }.items():
        write(name, text)


def jobs(plan):
    return [
        (job.seeds, [(c.id, c.columns) for c in (job.search.candidates if job.search else [job.cell])])
        + ((job.search.written, job.search.ranges, job.search.budget, job.search.widen) if job.search else ())
        for job in plan.jobs
    ]


def hand_over(plan):
    """The author's folder is gone afterwards."""
    home, files = Path.cwd(), conf_files(plan)
    for name, data in files.items():
        assert str(home.parent).encode() not in data
        write(home.parent / "colleague" / name, "").write_bytes(data)
    os.chdir(home.parent / "colleague")
    shutil.rmtree(home)
    return files


@pytest.mark.parametrize(
    "words",
    [
        "",
        *(f"study={name}" for name in options("study", []) if name != "resilience"),
        "study=resilience|env.map=spiral_maze|noise.sigma=0.5|agent=sf,belief_planner",
        "study=lee|agent=q,pf|report.name=lee",
        "env=grid1d|report.name=textbook",
        "agent=sf,q|noise.sigma=0.3,0|report.name=F. 2 (σ)|report.contrasts=sf vs q|report.title=a: \\${b}",
        "env.map=a/maze.txt,b/maze.txt,maze.yaml,./u_maze.txt,c/cliff.txt,é x.txt,grid1d",
        "env.map=own.POMDP,graph.yaml,tiger|agent.gamma=0.95,0.9",
        "env.map=own.POMDP|agent.gamma=0.9|env.max_steps=null",
        "env=lab,lake,grid1d,frozenlake|protocol=ours,published",
        "env=frozenlake|env.gym_options={success_rate:0.5},{success_rate:0.8}",
        "env=heated1d,grid1d|train.episodes=3000|noise.T=0",
        "env=lab|encoding=matrix|encoding.file=a/m.csv,b/m.csv",
        "noise=loud,high|seeds=late|policy=warm|agent=random,quick",
        "policy=warm|agent=random",
        "agent=mine,importing,q|agent.bonus=1,2",
        "noise.sigma=${oc.env:SIGMA},0|test.episodes=0,3|test.noise.sigma=null,0.5",
        "experiment=one,two|hydra/launcher=submitit_slurm|output=/scratch/me",
        "agent=q,sf,random|tune.alpha=0.1,0.2|agent.alpha_r=${agent.alpha}|tuning.runs=20",
        "agent=quick|tune.alpha=0.1,0.2",
        "policy=softmax|tune.policy.beta=tag(log, interval(1, 10))|tune.alpha=interval(0.1,0.5)",
        "tune.alpha=0.1,0.2,0.3|tuning.widen=false",
        "noise.fold=true|tune.noise.sigma=0,0.1|agent=mine|tune.bonus=1,2,3|tuning.per_candidate=5",
        "agent=q,pf|agent.lambda=0.5,1|report.contrasts=[{compare: pf vs q, where: {lambda: 1}}]",
        "-cn own",
    ],
)
def test_the_study_gives_the_same_runs_in_the_same_order(words):
    plan = (
        compose([], config_name="own") if words == "-cn own" else compose(words.split("|") if words else [])
    )
    expected = jobs(plan)
    files = hand_over(plan)
    again = compose([f"study={plan.name}"])
    assert jobs(again) == expected
    assert (again.name, again.study.report) == (plan.name, plan.study.report)
    assert vars(again.report) == vars(plan.report) | {"name": None}
    assert (again.output, again.workers, again.slurm) == (Path("outputs"), None, None)
    assert conf_files(again) == files


@pytest.mark.parametrize("place", ["Path(__file__).parent / 'data' / 'w.npy'", "'conf/agent/data/w.npy'"])
def test_a_plugins_data_comes_along(place):
    write_plugin(source="from pathlib import Path\n" + READING.replace("{}", f"np.load({place})"))
    np.save(write("conf/agent/data/w.npy", ""), 0.5)
    plan = compose(["agent=mine"])
    expected = jobs(plan)
    assert "conf/agent/data/w.npy" in hand_over(plan)
    assert jobs(compose([f"study={plan.name}"])) == expected


def test_blocks_give_any_points_back_in_order():
    generator = np.random.default_rng(0)
    for _ in range(200):
        every = list(product({str(key): [0, 1, 2] for key in generator.permutation(["a", "b", "c"])}))
        points = [point for point in every if generator.random() < generator.choice([0.5, 1, 1])]
        shared, blocks = factored(points)
        assert [shared | point for block in blocks for point in product(as_axes(Path(), block))] == points
    assert len(factored(every)[1]) == 1


def test_data_that_cannot_come_along_is_named(caplog):
    write_plugin(source=READING.replace("{}", "np.load('w.npy')"))
    np.save("w.npy", 0.5)
    conf_files(compose(["agent=mine"]))
    assert "lacks w.npy, which mine.py reads" in caplog.text


def test_the_study_says_only_what_was_chosen():
    files = conf_files(
        compose(["env=lab", "agent=q,sf", "noise.sigma=0,0.1", "report.name=a", "report.x=sigma"])
    )
    assert sorted(files) == ["conf/env/lab.yaml", "conf/maps/maze.txt", "conf/study/a.yaml"]
    assert yaml.safe_load(
        conf_files(compose(["agent=q,sf", "noise.sigma=0,0.1", "report.name=a"]))["conf/study/a.yaml"]
    ) == {
        "settings": {"env": "grid2d"},
        "blocks": [{"agent": ["q", "sf"], "noise.sigma": [0, 0.1]}],
    }


def test_a_report_holds_it(printed, tmp_path, monkeypatch):
    words = f"{TINY} env.map=a/maze.txt report.name=mine workers=1"
    printed(words)
    printed(f"report {words}")
    shutil.copytree("outputs/reports/mine/conf", tmp_path / "colleague/conf")
    monkeypatch.chdir(tmp_path / "colleague")
    printed("study=mine workers=1")
    assert_same_rows("outputs", "../author/outputs")
