"""From overrides, studies and the user's files to cells."""

import shutil
from pathlib import Path

import pytest
from harness import cells, plan, refusal, write, write_plugin

from noisesweep.config.compose import compose
from noisesweep.config.folders import SHIPPED, options
from noisesweep.config.groups import GROUPS
from noisesweep.config.naming import label
from noisesweep.config.plan import varying


def values(words, *keys):
    return {tuple(cell[key] for key in keys) for cell in cells(words)}


def test_a_setting_comes_from_the_first_source_that_has_it():
    write("conf/env/e.yaml", "map: grid1d\npresets: {agent: {alpha: 0.2}}")
    write("conf/protocol/p.yaml", "agent: {alpha: 0.3}")
    write("conf/agent/a.yaml", "code: q\nalpha: 0.4")
    write("conf/study/s.yaml", "settings: {agent.alpha: 0.5}")
    sources = ["", "env=e", "protocol=p", "agent=a", "study=s", "agent.alpha=0.6"]
    for count, alpha in enumerate([0.1, 0.2, 0.3, 0.4, 0.5, 0.6], 1):
        for words in (sources[:count], reversed(sources[:count])):
            assert values(" ".join(words), "agent.alpha") == {(alpha,)}


def test_an_env_brings_its_papers_defaults():
    keys = "agent.gamma", "noise.T", "train.episodes", "train.steps"
    assert values("env=grid1d,heated1d", *keys) == {(0.95, 0, 3000, None), (0.9, 3, None, 50_000)}
    assert plan("env=heated1d").jobs[0].seeds == (range(10_000),)


def test_either_budget_replaces_the_envs():
    assert values("env=grid1d,heated1d train.steps=7", "train.episodes", "train.steps") == {(None, 7)}
    assert values("env=grid1d,heated1d train.episodes=7", "train.episodes", "train.steps") == {(7, None)}


def test_zero_is_not_taken_for_unset():
    write("conf/study/s.yaml", "settings: {seeds.start: 50, seeds.count: 2, env: heated1d}")
    assert plan("study=s").jobs[0].seeds == (range(50, 52),)
    job = plan("study=s seeds.start=0 noise.T=0").jobs[0]
    assert (job.seeds, job.cell["noise.T"]) == ((range(2),), 0)


def test_an_axis_that_a_cell_lacks_collapses():
    assert len(cells("agent=q,sf,q_lambda,pf agent.lambda=0.7,0.9 noise.sigma=0.1,0.3")) == 12
    drifts = [(c["env"], c["noise.drift"]) for c in cells("env=grid1d,heated1d noise.drift=0.1,0.2")]
    assert drifts == [("grid1d", None), ("heated1d", 0.1), ("heated1d", 0.2)]


@pytest.mark.parametrize(
    ("words", "count"),
    [
        ("", 48),
        ("agent=pf", 18),
        ("agent=pf env=grid1d noise.sigma=0.05,0.5", 6),
        ("agent.lambda=0.7", 24),
        ("noise=high", 16),
        ("agent=sarsa", 6),
        ("hydra/launcher=joblib", 48),
    ],
)
def test_a_value_for_an_axis_narrows_a_study(words, count):
    assert len(cells(f"study=lee {words}")) == count


def test_narrowing_picks_among_blocks():
    narrowed = {cell.id for cell in cells("study=larchenko noise.T=3")}
    assert narrowed == {cell.id for cell in cells("study=larchenko") if cell["noise.T"] == 3}


def test_any_other_override_applies_to_every_cell_of_a_study():
    jobs = plan("study=lee agent.gamma=0.5 seeds=quick").jobs
    assert [(job.cell["agent.gamma"], job.seeds) for job in jobs] == [(0.5, (range(10),))] * 48


@pytest.mark.parametrize("group", [*GROUPS, "study"])
def test_every_shipped_config_composes(group):
    for name in options(group, []):
        assert plan(f"{group}={name}" + f" encoding.file={write('x.csv', '1')}" * (name == "matrix")).jobs


def test_only_what_changes_the_runs_renames_a_report():
    assert plan("study=lee").name == plan("study=lee workers=1 output=x hydra/launcher=joblib").name == "lee"
    assert plan("agent=pf study=lee seeds=one").name == plan("study=lee +seeds=one agent=pf").name
    others = ["study=lee", "study=lee agent=pf", "study=lee agent=q", "agent=pf", ""]
    others += ["env.step_reward=1", "env.step_reward=-1"]
    assert len({plan(words).name for words in others}) == len(others)


@pytest.mark.parametrize(
    "words",
    ["env.map=a/map.txt,b/map.txt", "env=frozenlake env.gym_options={is_slippery:true},{is_slippery:false}"],
)
def test_different_worlds_get_different_labels(words):
    write("a/map.txt", "S.G")
    write("b/map.txt", "S..G")
    both = cells(words)
    assert len({label(cell, varying(both)) for cell in both}) == 2


def test_hydras_grammar():
    assert values("agent.alpha=range(0.1,0.35,0.1)", "agent.alpha") == {(0.1,), (0.2,), (0.3,)}
    assert values("agent=glob(q*)", "agent") == {("q",), ("q_lambda",)}
    assert values("agent=sf agent.alpha=0.2,0.3 agent.alpha_r=${agent.alpha}", "agent.alpha_r") == {
        (0.2,),
        (0.3,),
    }


def test_paths_with_tildes_spaces_and_accents(monkeypatch, tmp_path):
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(tmp_path))
    write("mes cartes/allée, n°1.txt", "S..G")
    write("mes réglages/agent/élève.yaml", "code: q\nalpha: 1e-3")
    made = compose(["env.map=~/mes cartes/allée, n°1.txt", "output=~/été 1", "agent=élève"], "~/mes réglages")
    assert made.output == tmp_path / "été 1"
    assert (made.jobs[0].cell.world.source.text, made.jobs[0].cell["agent.alpha"]) == ("S..G", 0.001)
    assert [plan(f"output={text}").output.name for text in ("'a,b'", '"a,b"', "a,b")] == ["a,b"] * 3
    many = [str(write(f"a-long-name-for-map-{n}.txt", f"S{'.' * n}G")) for n in range(20)]
    assert len(cells(f"env.map={','.join(many)}")) == 20
    assert plan("output=~no-such-user/x").output.name == "x"


@pytest.mark.parametrize("name", ["agent/q.yaml", "agent/q.yml", "study/lee.yaml", "maps/grid2d.txt"])
def test_a_users_config_named_like_a_shipped_one_is_refused(name):
    path = write(f"conf/{name}", "alpha: 0.5")
    assert f"{path} is named like a config that noisesweep ships" in refusal("")


def test_an_unchanged_copy_of_the_shipped_configs_is_fine():
    before = cells("")[0].id
    shutil.copytree(SHIPPED, "conf")
    assert cells("")[0].id == before


def test_a_users_file_builds_on_a_shipped_one():
    write("conf/env/short.yaml", "defaults: [grid1d, _self_]\nmax_steps: 30")
    write("conf/study/few.yaml", "defaults: [lee, _self_]\nsettings: {agent: pf}")
    write("conf/hydra/launcher/ours.yaml", "defaults: [submitit_slurm, _self_]\npartition: long")
    assert values("env=short", "env.map", "env.max_steps") == {("grid1d", 30)}
    assert len(cells("study=few")) == 18
    slurm = plan("hydra/launcher=ours hydra.launcher.shards=3").slurm
    assert (slurm["partition"], slurm["shards"], slurm["timeout_min"]) == ("long", 3, 60)


def test_the_joblib_launchers_n_jobs_is_workers():
    made = plan("hydra/launcher=joblib hydra.launcher.n_jobs=3")
    assert (made.workers, made.slurm) == (3, None)


def test_a_plugins_key_is_an_axis_of_its_cells_alone():
    write_plugin()
    assert [cell.params for cell in cells("agent=q,mine agent.bonus=0,1")] == [
        {},
        {"agent.bonus": 0},
        {"agent.bonus": 1},
    ]


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        ("agent.alhpa=0.1", "did you mean agent.alpha?"),
        ("sigma=0.1", "noise.sigma"),
        ("agnet=q", "did you mean agent?"),
        ("agent=ppf", "q_lambda"),
        ("agent=glob(zz*)", "empty value"),
        ("agent=q,", "empty value"),
        ('output=""', "empty value"),
        ("agent", "key=value"),
        ("noise.sigma=-1", "from 0 to"),
        ("noise.sigma=nan", "finite"),
        ("env.step_reward=-inf", "finite"),
        ("noise.sigma=true", "number"),
        ("noise.sigma=range(0,1,0)", "cannot be read"),
        ("agent=q_lambda agent.lambda=1.5", "from 0 to 1"),
        ("agent=q agent.lambda=0.5", "used by no condition"),
        ("study=lee agent=q agent.lambda=0.7", "used by no condition"),
        ("agent.alpha=${nope}", "not found"),
        ("seeds.count=0", "from 1 to"),
        ("seeds.start=-1", "from 0 to"),
        ("env.max_steps=1.5", "whole number"),
        ("noise.T=-1", "from 0 to"),
        ("env=heated1d noise.drift=1.1", "from 0 to 1"),
        ("noise.drift=0.1", "a map with a D"),
        ("train.episodes=5 train.steps=5", "both set"),
        ("env.map=~no-such-user/map.txt", "neither a file"),
        ("workers=0", "from 1 to"),
        ("workers=1,2", "one value"),
        ("hydra/launcher=basic", "submitit_slurm"),
        ("hydra/launcher=submitit_slurm hydra.launcher.shards=0", "from 1 to"),
        ("hydra/launcher=submitit_slurm hydra.launcher.shard=2", "did you mean shards?"),
        ("tune.alpha=[]", "empty value"),
        ("tune.lambda=0.1,0.2", "used by no condition"),
        ("tune.alpha=0.1,0.2 tuning.runs=3", "at least 4"),
        ("tune.alpha=0.1,0.2 tuning.runs=10,20", "one value"),
        ("tune.alpha=0.1,0.2 tuning.start=50", "seeds that the search uses"),
    ],
)
def test_bad_input_is_refused_by_key_and_value_before_any_work(words, expected):
    message = refusal(words)
    assert words.split()[-1] in message
    assert expected in message
    assert not Path("outputs").exists()


def test_a_file_saved_on_windows_is_read():
    write("conf/agent/mine.yaml", "").write_bytes("code: q\r\nalpha: 0.5 # é\r\n".encode("utf-8-sig"))
    assert values("agent=mine", "agent.alpha") == {(0.5,)}


@pytest.mark.parametrize(
    ("words", "advice"),
    [
        ("env.map=201.txt", "draw a smaller one"),
        ("env.map=200.txt agent=pf", "draw a smaller map"),
        ("agent.alpha=range(0,1,0.001) agent.gamma=range(0,1,0.001)", "fewer values"),
        ("noise.T=shuffle(range(0,1000000000000))", "fewer values"),
        ("seeds.count=10000000 train.episodes=10000", "lower seeds.count or train.episodes"),
    ],
)
def test_past_a_limit_the_refusal_says_what_to_lower(words, advice):
    for side in (200, 201):
        write(f"{side}.txt", "\n".join(["SG".ljust(side, "."), *["." * side] * (side - 1)]))
    assert advice in refusal(words)
    assert not Path("outputs").exists()
