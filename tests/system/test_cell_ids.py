from functools import cache

from harness import PLUGIN, cells, write, write_plugin
from hypothesis import given, settings
from hypothesis import strategies as st

from noisesweep import engine
from noisesweep.config.library import Library
from noisesweep.config.resolve import Resolver

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=100)
KEYS = ["agent.alpha", "agent.gamma", "agent.lambda", "noise.sigma", "noise.slip", "env.step_reward"]
tenths = st.fixed_dictionaries(dict.fromkeys(KEYS, st.integers(0, 10)))


@cache
def resolver():
    return Resolver(Library([]))


def id_of(values):
    return resolver().resolve({"agent": "q_lambda"}, values).cell.id


@seeded
@given(tenths, st.permutations(KEYS), st.integers(0, 2**62), st.integers(1, 1000))
def test_spelling_order_and_seeds_are_not_in_an_id(point, order, start, count):
    plain = {key: point[key] / 10 for key in KEYS}
    summed = {key: 1 if point[key] == 10 else sum([0.1] * point[key]) or -0.0 for key in order}
    assert id_of(summed | {"seeds.start": start, "seeds.count": count}) == id_of(plain)


@seeded
@given(tenths, st.sampled_from(KEYS), st.floats(1e-9, 0.5))
def test_every_setting_is_in_an_id(point, key, change):
    values = {name: tenth / 20 for name, tenth in point.items()}
    assert id_of(values | {key: values[key] + change}) != id_of(values)


def test_group_names_are_in_an_id():
    write("conf/agent/twin.yaml", "code: q")
    assert len(cells("agent=q,twin protocol=text,published")) == 4


def test_a_noise_preset_is_only_its_values():
    assert cells("noise=medium")[0].id == cells("noise.sigma=0.25")[0].id


def test_a_map_counts_by_what_is_drawn():
    write("a.txt", "S..G")
    write("b.txt", "").write_bytes(b"S..G\r\n")
    write("c.txt", "S.G.")
    assert [cell.world.source.text for cell in cells("env.map=a.txt,b.txt,c.txt")] == ["S..G", "S.G."]


def test_a_plugins_source_and_the_engine_change_an_id_but_not_its_lineage(monkeypatch):
    def ids():
        (cell,) = cells("agent=mine")
        return cell.lineage, cell.id

    write_plugin()
    first = ids()
    write_plugin(source=PLUGIN.replace("r + me.bonus", "r - me.bonus"))
    edited = ids()
    monkeypatch.setattr(engine, "VERSION", engine.VERSION + 1)
    assert [len(set(column)) for column in zip(first, edited, ids(), strict=True)] == [1, 3]
