"""Configs that look as if they mean one thing give that, or are refused."""

import itertools
import json

import pytest
from harness import cells, plan, refusal, write


def worlds(words):
    return [(cell.map_name, cell.world.source.text) for cell in cells(words)]


def test_a_new_world_drops_the_old_ones_options():
    write("conf/env/lake.yaml", "defaults: [frozenlake, _self_]\ngym_options: {map_name: 8x8}")
    write("conf/env/cab.yaml", "defaults: [lake, _self_]\ngym: Taxi-v4")
    write("conf/env/drawn.yaml", "defaults: [lake, _self_]\nmap: grid1d")
    write("conf/study/s.yaml", "settings: {env.gym: FrozenLake-v1, env.gym_options: {map_name: 8x8}}")
    write("conf/study/b.yaml", "defaults: [s, _self_]\nblocks: [{env.gym: Taxi-v4}]")
    for words, expected in {
        "env=lake": {"is_slippery": True, "map_name": "8x8"},
        "env=lake env.gym=FrozenLake-v1": {"is_slippery": True, "map_name": "8x8"},
        "env=lake env.gym_options={is_slippery:false}": {"is_slippery": False},
        "env=lake env.gym=Taxi-v4": {},
        "env=frozenlake env.gym=CliffWalking-v1": {},
        "env=frozenlake env.gym=FrozenLake8x8-v1": {"is_slippery": True},  # its own default
        "env=cab": {},
        "study=b": {},
        "study=s env.gym=Taxi-v4": {},
    }.items():
        assert json.loads(cells(words)[0].world.source.options) == expected
    assert cells("env=drawn")[0].map_name == "grid1d"


def test_a_studys_own_map_goes_by_its_name():
    write("conf/study/detour.yaml", "map: S.G")
    write("conf/study/mine.txt", "S..G")
    write("conf/study/s.yaml", "settings: {env.map: [detour.yaml, mine.txt]}")
    write("conf/env/e.yaml", "map: ../study/detour.yaml")
    for words in ("study=s env.map=detour", "study=s env.map=conf/study/detour.yaml", "env=e env.map=detour"):
        assert worlds(words) == [("detour.yaml", "S.G")]
    assert worlds("study=s env.map=mine") == [("mine", "S..G")]


def test_a_name_that_could_be_ours_or_theirs_is_refused():
    write("conf/study/detour.yaml", "map: S.G")
    write("conf/study/s.yaml", "settings: {env.map: detour}")
    write("conf/study/shortcut.yaml", "settings: {env.map: shortcut}")
    write("u_maze.txt", "S.G")
    assert "could be our map or" in refusal("study=s")
    assert "could be our map or u_maze.txt" in refusal("env.map=u_maze")
    assert cells("study=shortcut")[0].map_name == "shortcut"


def test_maps_of_one_name_are_told_apart_in_any_order():
    maps = {"a/m.txt": "a/m.txt", "a/m.yaml": "m.yaml", "b/m.txt": "b/m", "grid1d.txt": "grid1d.txt"}
    for length, file in enumerate(maps):
        write(file, "map: " * file.endswith("yaml") + f"S{'.' * length}G")
    maps["grid1d"] = "grid1d"
    for files in (list(maps), list(reversed(maps))):
        assert [cell.map_name for cell in cells(f"env.map={','.join(files)}")] == [maps[f] for f in files]


def test_a_later_file_wins_however_each_spells_the_key():
    write("conf/study/a.yml", "settings: {agent.alpha: 0.2, agent: {gamma: 0.2}, env.max_steps: 0100}")
    write("conf/study/b.YAML", "defaults: [a, _self_]\nsettings: {agent: {alpha: 0.3}, agent.gamma: 0.3}")
    (cell,) = cells("study=b")
    assert (cell["agent.alpha"], cell["agent.gamma"], cell["env.max_steps"]) == (0.3, 0.3, 100)
    write("conf/study/a.yaml", "")
    assert "have one name" in refusal("study=b")


@pytest.mark.parametrize(
    ("group", "text", "expected"),
    [
        ("study", "settings: {noise.sigma: 1, noise: {sigma: 2}}", "noise.sigma is set twice"),
        ("study", "blocks: [{noise.sigma: 1, noise: {sigma: 2}}]", "noise.sigma is set twice"),
        ("env", "map: grid1d\npresets: {noise.T: 1}\npresets.noise.T: 2", "noise.T is set twice"),
        ("study", "report: lea\nsettings: {agent: q}", "did you mean lee?"),
        ("study", "settings: {noise.drift: 0.1}", "used by no condition"),
        ("study", "settings: {study: lee}", "defaults:"),
        ("study", "blocks: [{output: a}, {output: b}]", "one value"),
        ("study", "settings:\n  noise.sigma: 0,25", "with a point"),
        ("protocol", "by_env: {grid1D: {noise.fold: true}}", "did you mean grid1d?"),
        ("protocol", "by_env: {cliff: {noise.flod: true}}", "did you mean noise.fold?"),
        ("env", "map: grid1d\ngym_options: {a: 1}", "needs gym"),
        ("agent", "# @package _global_\nagent: {code: q}\nhydra: {verbose: true}", "outside agent"),
        ("agent", "defaults: [mine]", "build on itself"),
        ("agent", "code: q\nalhpa: 1", "did you mean agent.alpha?"),
        ("agent", "code: q\nlambda: 0.5", "agent.lambda=0.5 is not allowed"),
        ("agent", 'code: q\nalpha: "0.5"', "not text"),
        ("agent", "code: q\nalpha: 1\nalpha: 2", "line 3"),
        ("agent", "code: q\nalpha: 2020-13-45", "not text"),
        ("agent", "- q", "keys and their values"),
        ("agent", "defaults: [nothing]", "agent/nothing"),
        ("env", "map: grid1d\npresets: 3", "a mapping"),
        ("protocol", "by_env: [grid1d]", "a mapping"),
        ("study", "", "needs settings"),
        ("study", "setings: {}", "did you mean settings?"),
        ("study", "settings:\n\tagent: q", "line 2"),
        ("study", "settings: {agent: []}", "no values"),
        ("study", "settings: {noise.sigma: [0, .nan]}", "finite"),
    ],
)
def test_a_slip_in_a_file_is_named(group, text, expected):
    write(f"conf/{group}/mine.yaml", text)
    message = refusal(f"{group}=mine seeds=one")
    assert "mine.yaml" in message
    assert expected in message


def test_leading_zeros_are_decimal():
    (cell,) = cells("env.max_steps=0100 agent.alpha=1e-05 noise.sigma=00.05")
    assert (cell["env.max_steps"], cell["agent.alpha"], cell["noise.sigma"]) == (100, 1e-5, 0.05)
    assert [cell["noise.T"] for cell in cells("noise.T=008,010")] == [8, 10]


@pytest.mark.parametrize(
    ("words", "meant"),
    [
        ("noise.sigma=0,25", "0.25"),
        ("noise.sigma=0,1,0,2", "0.1,0.2"),
        ("noise.sigma=1,5", "1.5"),
        ("tune.alpha=0,1", "0.1"),
        *(
            (words, None)
            for words in ("noise.T=0,3", "noise.sigma=0,1", "noise.sigma=0,0.25", "noise.sigma=1,2")
        ),
        *((words, None) for words in ("env.goal_reward=0,100", "env.goal_reward=3,30", "agent.gamma=0,1")),
    ],
)
def test_a_decimal_comma_gets_a_word(words, meant, caplog):
    plan(words)
    assert [text.rpartition("=")[2] for text in caplog.messages] == [meant] * bool(meant)


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        ("agent.gamma=0,95", "write agent.gamma=0.95"),
        ("noise.sigma=0,05", "point"),
        ("train.steps=10,000", "no comma"),
    ],
)
def test_a_comma_that_gives_no_sweep_is_refused(words, expected):
    assert expected in refusal(words)


def test_configs_that_blow_up_are_refused():
    aliases = ["a0: &a0 [x, x]", *(f"a{n + 1}: &a{n + 1} [{', '.join([f'*a{n}'] * 9)}]" for n in range(12))]
    write("conf/agent/aliases.yaml", "\n".join(aliases))
    write("conf/agent/through.yaml", "defaults: [aliases]")
    assert "aliases written out" in refusal("agent=through")
    for level in range(40):
        write(f"conf/agent/d{level}.yaml", f"defaults: [d{level + 1}, d{level + 1}]" * (level < 39))
    assert "over 100 configs" in refusal("agent=d0")
    keys = [
        "output",
        *(f"hydra.launcher.{key}" for key in ("name", "partition", "account", "qos", "constraint")),
    ]
    chain = [f"{key}=" + f"${{{then}}}" * 50 for key, then in itertools.pairwise(keys)]
    assert "over 4,096 characters" in refusal(" ".join([*chain, f"{keys[-1]}=x"]))
    assert "refers to itself" in refusal("agent.alpha=${agent.gamma} agent.gamma=${agent.alpha}")
    for opening, closing in (("[", "]"), ("{a:", "}"), ("${", "}"), ("float(", ")")):
        assert "nested over 8" in refusal(f"agent.alpha={opening * 3000}1{closing * 3000}")
    write("conf/agent/deep.yaml", f"code: q\nalpha: {'${' * 900}a{'}' * 900}")
    assert "nested over 8" in refusal("agent=deep")
