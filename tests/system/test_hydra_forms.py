"""Primary configs, experiments, resolvers and flags, as a user of Hydra writes them."""

import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import yaml
from harness import COMMAND, TINY, posix_only, write, write_plugin

import noisesweep
from noisesweep import NoisesweepError
from noisesweep.cli.completion import candidates
from noisesweep.config import defaults, library
from noisesweep.config.compose import compose
from noisesweep.config.folders import SHIPPED

GLOBAL = "# @package _global_\n"
BUILDS = "defaults: [config, _self_]\n"
OLDER = """\
defaults: [env: grid2d, agent: q, noise: default, protocol: text, seeds: default, _self_]
everywhere:
  agent: {alpha: 0.2, gamma: 0.95, lambda: 0.7}
  noise: {sigma: 0, T: 0}
  train: {episodes: 3000}
  output: outputs
"""


def made(words="", name=None, **more):
    return compose(words.split(), config_name=name, **more)


def values(plan, *keys):
    return sorted(tuple(job.cell[key] for key in keys) for job in plan.jobs)


def runs(plan):
    tried = ((job.search.candidates if job.search else [job.cell], job) for job in plan.jobs)
    return sorted(([cell.id for cell in cells], str(job.seeds), bool(job.search)) for cells, job in tried)


@pytest.mark.parametrize("name", ["mine", "config"])
@pytest.mark.parametrize("start", ["", BUILDS, "defaults: [config]\n", (SHIPPED / "config.yaml").read_text()])
def test_top_level_settings_are_like_typed_ones(name, start):
    expected = runs(made("env=cliff agent.alpha=0.4 train.steps=9"))
    write(f"conf/{name}.yaml", f"{start}\nagent: {{alpha: 0.4}}\ntrain.steps: 9")
    assert runs(made("env=cliff", name)) == expected
    assert values(made("agent.alpha=0.3 train.episodes=2", name), "agent.alpha", "train.episodes") == [
        (0.3, 2)
    ]


def test_edits_to_our_own_config_count(tmp_path, monkeypatch):
    ours = shutil.copytree(SHIPPED, tmp_path / "checkout")
    for module in (noisesweep.config.folders, defaults, library):
        monkeypatch.setattr(module, "SHIPPED", ours)
    edits = "agent: {alpha: 0.4}\nhydra: {sweeper: {params: {noise.sigma: '0,0.5'}}}"
    write(ours / "config.yaml", (SHIPPED / "config.yaml").read_text().replace("grid2d", "cliff") + edits)
    assert values(made(), "env", "agent.alpha", "noise.sigma") == [("cliff", 0.4, 0), ("cliff", 0.4, 0.5)]


def test_a_copy_that_lacks_later_groups_and_keys_works():
    expected = runs(made("agent.alpha=0.2"))
    write("conf/config.yaml", OLDER)
    assert runs(made()) == expected
    assert values(made("env=cliff"), "agent.alpha") == [(0.5,)]


def test_a_group_after_self_wins():
    write("conf/agent/slow.yaml", "code: q\nalpha: 0.01")
    write("conf/first.yaml", "defaults: [_self_, config]\nagent: {alpha: 0.4, gamma: 0.5}")
    write("conf/last.yaml", "defaults: [config, _self_, {override agent: slow}]\nagent: {alpha: 0.4}")
    assert values(made("agent=slow", "first"), "agent.alpha", "agent.gamma") == [(0.01, 0.5)]
    assert values(made("", "last"), "agent", "agent.alpha") == [("slow", 0.4)]


def test_a_primary_config_gives_a_study_defaults_and_an_experiment_narrows_it():
    write("conf/config.yaml", "defaults: [{agent: sf}]\nnoise: {sigma: 0.3}\nagent: {gamma: 0.5}")
    write("conf/experiment/x.yaml", GLOBAL + "defaults: [{override /agent: q}]\nnoise: {sigma: 0.5}")
    write("conf/own.yaml", "defaults: [{study: lee}, _self_]\nnoise: {sigma: 0.5}")
    assert values(made("study=lee"), "agent.gamma") == [(0.5,)] * 48
    assert values(made("study=lee +experiment=x"), "agent", "noise.sigma") == [("q", 0.5)] * 2
    assert values(made("", "own"), "noise.sigma") == [(0.5,)] * 16


@pytest.mark.parametrize(
    "words", ["+experiment=a,b", "experiment=glob(*)", "+hydra.sweeper.params.experiment=a,b"]
)
@pytest.mark.parametrize("place", ["", "defaults: [config, _self_, {experiment: null}]"])
def test_experiments_are_swept(words, place):
    write("conf/config.yaml", place)
    write("conf/experiment/a.yaml", GLOBAL + "defaults: [{override /agent: sf}]\nagent: {alpha: 0.2}")
    write(
        "conf/experiment/b.yml",
        "# Mine\n" + GLOBAL + "defaults: [a, {override /agent: pf}]\nenv.max_steps: 7",
    )
    assert values(made(words), "agent", "agent.alpha", "env.max_steps") == [("pf", 0.2, 7), ("sf", 0.2, 200)]
    assert values(made("+experiment=a agent=q"), "agent", "agent.alpha") == [("q", 0.2)]


def test_sweeper_params():
    write("conf/experiment/a.yaml", GLOBAL + "agent: {gamma: 0.5}")
    params = "{agent: 'q,sf', +experiment: a, noise: {sigma: 'range(0,0.15,0.1)'}, noise.slip: 0.5}"
    write("conf/mine.yaml", f"{BUILDS}noise: {{slip: 0.1}}\nhydra: {{sweeper: {{params: {params}}}}}")
    assert runs(made("", "mine")) == runs(made("agent=q,sf noise.sigma=0,0.1 noise.slip=0.5 agent.gamma=0.5"))
    assert values(made("agent=pf", "mine"), "agent", "noise.sigma") == [("pf", 0), ("pf", 0.1)]


def test_hydras_folders_are_the_store():
    write(
        "conf/mine.yaml", "hydra: {run: {dir: one}, sweep: {dir: '${hydra.run.dir}s'}, job: {chdir: false}}"
    )
    stores = [made(words, "mine") for words in ("", "agent=q,sf", "output=x", "hydra.sweep.dir=y")]
    stores += [made("", "mine", multirun=True), made("hydra.run.dir=z agent=q,sf")]
    assert [str(plan.output) for plan in stores] == ["one", "ones", "x", "y", "ones", "z"]


def test_a_launcher_in_a_primary_config():
    write(
        "conf/mine.yaml",
        "defaults: [config, {override hydra/launcher: submitit_slurm}]\nhydra.launcher.setup: [a, b]",
    )
    assert made("", "mine").slurm["setup"] == ["a", "b"]
    assert made("hydra/launcher=joblib", "mine").slurm is None


def test_resolvers_in_every_key(monkeypatch, tmp_path):
    for name, value in {"SCRATCH": str(tmp_path / "é 1"), "N": "3", "AGENT": "sf"}.items():
        monkeypatch.setenv(name, value)
    write("é 1/m.txt", "S..G")
    plan = made(
        "output=${oc.env:SCRATCH}/${hydra:runtime.choices.agent}-${seeds.count}-${now:%Y} workers=${oc.env:N}"
        " env.map=${oc.env:SCRATCH,a}/m.txt,${oc.env:UNSET,grid1d}"
        " agent=${oc.env:AGENT} seeds.count=${oc.env:N}"
        " agent.alpha=0.2 agent.alpha_r=${.alpha} agent.gamma=${oc.select:agent.none,0.5}"
        " hydra/launcher=submitit_slurm hydra.launcher.name=${hydra:job.name}-${hydra:job.config_name}"
    )
    assert plan.output.parent == tmp_path / "é 1"
    assert re.fullmatch(r"sf-3-\d{4}", plan.output.name)
    assert (plan.workers, plan.slurm["name"], plan.jobs[0].seeds) == (3, "noisesweep-config", (range(3),))
    assert values(plan, "env.map", "agent.alpha_r", "agent.gamma") == [("grid1d", 0.2, 0.5), ("m", 0.2, 0.5)]
    assert f"output={plan.output}" in shlex.split(plan.command())


def test_an_overridden_resolver_is_never_asked():
    write("conf/config.yaml", "output: ${oc.env:UNSET}\nagent: {alpha: '???'}")
    assert made("output=x agent.alpha=0.5").output == Path("x")
    with pytest.raises(NoisesweepError, match=r"add agent\.alpha="):
        made("output=x")


@pytest.mark.parametrize(
    "words",
    [
        "",
        "study=larchenko",
        "study=resilience env.map=spiral_maze agent=q,sf,belief_planner",
        "study=revaluation agent=q",
        "noise=high noise.sigma=0,1e-7 agent=q,mine agent.bonus=1,2 env.map=é.txt,cliff seeds.start=0,500",
        "agent=sf tune.alpha=0.1,0.2 agent.alpha_r=${agent.alpha} hydra/launcher=submitit_slurm output=1e3",
        "env=frozenlake env.gym=FrozenLake8x8-v1 env.gym_options={success_rate:0.5},{success_rate:0.8}",
        "env=frozenlake env.gym_options={success_rate:0.5}",
    ],
)
def test_the_resolved_config_runs_again(words, printed):
    write_plugin()
    write("é.txt", "S.G")
    plan = made(words)
    write("conf/again.yaml", printed(f"{words} -c job --resolve"))
    write("conf/config.yaml", "noise: {slip: 0.5}")
    again = made("", "again")
    assert runs(again) == runs(plan)
    assert (again.output, again.slurm, again.study.report) == (plan.output, plan.slurm, plan.study.report)


def test_the_resolved_config_is_nested_and_short(printed):
    config = yaml.safe_load(
        printed("agent.alpha=0.1,0.2 noise.sigma=0.1,0.2 agent.gamma=0.5 --cfg job --resolve")
    )
    assert (config["agent"]["gamma"], config["env"]["map"]) == (0.5, "grid2d")
    assert config["study"] == {"blocks": [{"agent.alpha": [0.1, 0.2], "noise.sigma": [0.1, 0.2]}]}


def test_a_primary_config_is_in_the_name_and_the_command(printed):
    write("own/mine.yaml", BUILDS + "agent: {alpha: 0.4}\noutput: there")
    plans = [compose(words.split(), "own", "mine.yaml") for words in ("", "study=lee", "agent=sf")]
    assert [plan.name[:13] for plan in plans] == ["mine", "mine-lee", "mine-agent-sf"]
    assert printed(" ".join(plans[2].command().split()[3:]), "-c", "job") == printed(
        "-cp own -cn mine agent=sf -c job"
    )
    assert printed("status -cd own --config-name=mine").startswith("there holds no runs")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("agent: {alhpa: 1}", "did you mean agent.alpha?"),
        ("", "is empty"),
        ("agent: alpha 1", "must be one of"),
        ("agnet: {}", "did you mean agent?"),
        ("agent: {lambda: 0.5}", "used by no condition"),
        ("agent: {alpha: 1}\nagent.alpha: 2", "agent.alpha is set twice"),
        ("everywhere: {agent: {alhpa: 1}}", "did you mean agent.alpha?"),
        ("everywhere: {agent: {lambda: 7}}", "from 0 to 1"),
        ("everywhere: {agent: sf}", "defaults list"),
        ("everywhere: {hydra: {verbose: true}}", "stderr"),
        ("hydra: {swep: {dir: x}}", "did you mean hydra.sweep.dir?"),
        ("hydra: {sweep: {subdir: x}}", "one store"),
        ("hydra: {job: {chdir: true}}", "never changes"),
        ("hydra: {sweeper: {params: {agent.alhpa: '1,2'}}}", "did you mean agent.alpha?"),
        ("hydra: {sweeper: {params: {agent.alpha: 'interval(0,1)'}}}", "range("),
        ("defaults: [{override hydra/sweeper: optuna}]", "tune.<key>"),
        ("defaults: [{agent: [q, sf]}]", "hydra.sweeper.params"),
        ("defaults: [{agent@other: q}]", "override /agent"),
        ("defaults: [{agent: qq}]", "did you mean q?"),
        ("defaults: [{agnet: q}]", "agnet/q"),
        ("defaults: [{env: '${agent}'}]", "name the option"),
        ("defaults: [mine]", "build on itself"),
        ("study: {setings: 1}", "did you mean settings?"),
    ],
)
def test_no_key_of_a_primary_config_is_ignored(text, expected):
    write("conf/mine.yaml", text)
    with pytest.raises(NoisesweepError, match=rf"\A.*mine\.yaml.*{re.escape(expected)}.*\Z"):
        made("seeds.count=2", "mine")


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        ("+experiment=headless", "# @package _global_"),
        ("+experiment=nothing", "headless"),
        ("+experiment=a,b", "one at a time"),
        ("-cn nothing", "config"),
        ("-cn conf/mine.yaml", "-cp conf -cn mine"),
        ("-cp conf -cd .", "give one"),
        ("~agent.alpha", "null"),
        ("agent@x=q", "without the @"),
        ("agent=[q,sf]", "agent=one,another"),
        ("noise.sigma=[0.1,0.2]", "write noise.sigma=0.1,0.2"),
        ("hydra.searchpath=[x]", "--config-dir"),
        ("hydra/job_logging=disabled", "stderr"),
        ("hydra.launcher.shard=2", "n_jobs"),
        ("output=a hydra.run.dir=b", "set one"),
        ("agent.alpha=0.1,0.2 output=${agent.alpha}x", "differs between conditions"),
        ("output=${hydra:job.num}", "hydra.job.name"),
        ("output=${oc.env:UNSET}", "'UNSET' not found"),
        ("--info defaults", "-c job --resolve"),
        ("-c hydra", "-c job"),
        ("--resolve", "-c job --resolve"),
        ("-sc install=csh", "install=bash"),
    ],
)
def test_other_forms_are_refused_with_what_to_write(words, expected, printed):
    for name, text in {"headless": "agent: {alpha: 1}", "a": GLOBAL + "output: a", "b": GLOBAL}.items():
        write(f"conf/experiment/{name}.yaml", text)
    with pytest.raises(NoisesweepError, match=rf"\A.*{re.escape(expected)}.*\Z"):
        printed(words, "--dry-run")


def test_version(printed):
    assert re.fullmatch(r"noisesweep \d+\.\d+\S*\n", printed("--version"))


def test_completion_offers_keys_options_and_the_users_files():
    write("conf/experiment/mine.yaml", "")
    write("conf/main.yml", "")
    for typed, expected in {
        "noise.sig": ["noise.sigma="],
        "rep": ["report"],
        "agent=sf,q_": ["agent=sf,q_lambda"],
        "+exp": ["+experiment="],
        "+experiment=": ["+experiment=mine"],
        "noise.fold=t": ["noise.fold=true"],
        "-cn m": ["main"],
    }.items():
        assert candidates(f"noisesweep {typed}", ["report"]) == expected


@posix_only
def test_completion_in_bash():
    script = f"""
        noisesweep() {{ {shlex.join(COMMAND)} "$@"; }}
        eval "$(noisesweep -sc install=bash)"
        COMP_LINE='noisesweep env=heat' COMP_POINT=19 COMP_WORDS=(noisesweep env = heat) COMP_WORDBREAKS=' ='
        _noisesweep; echo "${{COMPREPLY[@]}}"
    """
    assert subprocess.check_output(["bash", "-c", script], text=True) == "heated1d heated2d\n"


@posix_only
@pytest.mark.parametrize(("words", "code"), [("--help >&-", 0), ("--dry 2>&-", 1), ("--dry >&- 2>&-", 1)])
def test_a_closed_stream_gives_no_traceback(words, code):
    done = subprocess.run(
        f"{shlex.quote(sys.executable)} -m noisesweep {words}", shell=True, capture_output=True
    )
    assert (done.returncode, done.stdout + done.stderr) == (code, b"")


def test_a_mapping_is_like_its_words():
    maps = [write("a, b.txt", "S.G"), write("it's.txt", "S..G")]
    mapping = {
        "agent": ("q", "sf"),
        "env": {"map": maps, "max_steps": None},
        "noise.sigma": np.array([0, 1e-7]),
        "noise.T": range(2),
        "agent.normalize": np.True_,
        "tune.alpha": [np.float64(0.1), 0.2],
        "output": Path("x, y"),
        "hydra/launcher": "submitit_slurm",
        "hydra.launcher.setup": ["module load a/1.0", 'echo "é\\"'],
    }
    plan = compose([mapping, "seeds=one"])
    words = (
        "agent=q,sf env.max_steps=null noise.sigma=0,1e-7 noise.T=0,1 agent.normalize=true tune.alpha=0.1,0.2"
    )
    assert runs(plan) == runs(compose([*words.split(), "seeds=one", 'env.map="a, b.txt",it\'s.txt']))
    assert (plan.output, plan.slurm["setup"]) == (mapping["output"], mapping["hydra.launcher.setup"])
    assert runs(compose(shlex.split(plan.command())[3:])) == runs(plan)


def test_the_api_takes_mappings_and_a_primary_config():
    write("conf/mine.yaml", "agent: {gamma: 0.5}")
    table = noisesweep.run({"agent.alpha": [0.1, 0.2]}, *TINY.split(), config_name="mine")
    assert table.groupby(["alpha", "gamma"]).size().to_dict() == {(0.1, 0.5): 4, (0.2, 0.5): 4}
    options = {"map_name": "8x8", "is_slippery": False}
    assert (
        noisesweep.load_world({"env": "frozenlake", "env.gym_options": options}).source.text
        == "FrozenLake-v1"
    )
