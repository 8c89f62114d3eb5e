"""A map's exact table against a move-by-move simulation, and the engine's draws against the table."""

import random
from collections import Counter

import numpy as np
import pytest
from lab import cell_of, table_of
from scipy import stats

from noisesweep.engine.simulate import simulate

ROWS = ["S.H~..G", ".#DM.#.", "CCH~X.S", ".......", "..###..", ".......", "G..M..."]
LEGEND = """
legend:
  "~": {drift: down, drift_probability: 0.5, temperature: 1}
  M: {reward: -0.5}
  X: {terminal: true, reward: -3}
  C: {restart: true, reward: -9}
"""
NOISE = "noise.T=3 noise.drift=0.3 noise.slip=0.2 env.step_reward=-1 env.goal_reward=7"
STEPS = [(0, -1), (0, 1), (1, 0), (-1, 0)]


def yaml_of(rows):
    return "map: |\n" + "".join(f"  {row}\n" for row in rows) + LEGEND


def step(rows, state, action, rng):
    """The next state, reward, termination and success under `NOISE`, one move at a time."""
    cells, width, actions = "".join(rows), len(rows[0]), 4 if len(rows) > 1 else 2
    here = cells[state]
    heated = here in "HD" or not {"H", "D"} & set(cells)
    moves = [rng.randrange(actions) if rng.random() < 0.2 else action]
    moves += [rng.randrange(actions) for _ in range(1 if here == "~" else 3 * heated)]
    if rng.random() < {"D": 0.3, "~": 0.5}.get(here, 0):
        moves.append(0 if here == "D" else 2)
    for number, move in enumerate(moves):
        y, x = state // width + STEPS[move][0], state % width + STEPS[move][1]
        if 0 <= y < len(rows) and 0 <= x < width and rows[y][x] != "#":
            state = y * width + x
        if cells[state] == "C":
            return rng.choice([i for i, symbol in enumerate(cells) if symbol == "S"]), -9, False, False
        if cells[state] in "GX":
            return state, {"G": 7, "X": -3}[cells[state]], True, cells[state] == "G"
        if number == 0:
            reward = -0.5 if cells[state] == "M" else -1
    return state, reward, False, False


def assert_follows(table, samples, columns):
    """Each sample is a state, an action and `columns`. One χ² test covers all the rows."""
    counts, visits, expected = Counter(samples), Counter(sample[:2] for sample in samples), Counter()
    for *key, probability in table.outcomes[["state", "action", *columns, "probability"]].tolist():
        expected[tuple(key)] += probability * visits[tuple(key[:2])]
    assert counts.keys() <= expected.keys()
    seen, due = np.array([(counts[key], mean) for key, mean in expected.items() if mean >= 5]).T
    assert due.sum() > 0.9 * len(samples)
    assert stats.chi2.sf(((seen - due) ** 2 / due).sum(), len(due) - len(visits)) > 1e-5


@pytest.mark.parametrize("rows", [ROWS, ["G..S.HHDDDM.X"], ["S.#", "M.G"]], ids=["2d", "1d", "all heated"])
def test_the_table_matches_a_simulation(rows, draw_map):
    noise = NOISE if "D" in "".join(rows) else NOISE.replace("noise.drift=0.3", "")
    table, rng = table_of(noise, draw_map(yaml_of(rows))), random.Random(0)
    np.testing.assert_allclose(table.expected(1.0), 1)
    floor = [state for state, symbol in enumerate("".join(rows)) if symbol not in "#GXC"]
    pairs = [(state, action) for state in floor for action in range(table.actions)] * 1500
    samples = [(*pair, *step(rows, *pair, rng)) for pair in pairs]
    assert_follows(table, samples, ["next", "reward", "terminated", "success"])


def test_sampled_transitions_and_starts_match_the_table(draw_map):
    cell = cell_of(f"{NOISE} agent.epsilon_decay=1 train.steps=400000", draw_map(yaml_of(ROWS)))
    trace = simulate(cell.setup, range(1), traced=400_000).trace
    samples = trace[["state", "action", "next", "reward"]].tolist()
    assert_follows(cell.world.task.tables[0], samples, ["next", "reward"])
    starts = trace["state"][np.unique(trace["episode"], return_index=True)[1]]
    assert set(starts) == {0, 20}
    assert stats.binomtest(int((starts == 0).sum()), len(starts)).pvalue > 1e-5


def test_a_slip_may_pick_the_chosen_action_again():
    outcomes = table_of("env=grid1d noise.slip=0.2").outcomes
    row = outcomes[(outcomes["state"] == 5) & (outcomes["action"] == 1)]
    assert dict(row[["next", "probability"]].tolist()) == pytest.approx({4: 0.1, 6: 0.9})
