"""One run as docs/models.md tells it, a step at a time, on the same draws as the engine."""

import itertools
import math

import numpy as np
from draws import Draws
from oracle_planner import Planner
from oracle_rivals import any_agent
from oracle_rules import greedy_actions
from oracle_senses import Perception, encode
from scipy import stats


def mean(values):
    return np.mean(values) if len(values) else math.nan


class Run:
    def __init__(self, cell, seed):
        self.cell, self.phase, self.features = cell, 0, encode(cell)
        self.draws = Draws(seed, cell.world, self.features.shape[2])
        self.perception = Perception(cell, self.features, self.strength)
        self.agent = any_agent(cell, len(self.clean[0]), self.draws.agent)
        if cell["agent"] == "belief_planner":
            self.agent = self.perception = Planner(cell, self.features.shape[2])
        self.steps, self.values, self.lengths = [], [], []
        self.signals = []  # for each step, what a replay also keeps
        self.curve, self.policies, self.weights = [], [], []  # for each row of the curve
        self.cut_episodes = self.diverged_at = self.recorded = 0
        self.testing = False
        self.lost = False
        with np.errstate(all="ignore"):
            self.train()
            self.draws = Draws(seed, cell.world, self.features.shape[2], stage=1)
            self.perception.learning = False
            self.path, self.arrived, _ = self.roll_out(cell["train.rollout_steps"])
            self.tests = self.test(seed) if cell["test.episodes"] else []

    def strength(self, name):
        """The test's, or else that of the latest change to set it, or else the cell's."""
        cell = self.cell
        if self.testing and cell[f"test.noise.{name}"] is not None:
            return cell[f"test.noise.{name}"]
        return dict(cell.world.conditions[self.phase].noise).get(name, cell[f"noise.{name}"])

    def draws_for(self, name):
        """A noise that is on in some phase spends its random numbers in all of them."""
        cell = self.cell.as_tested if self.testing else self.cell
        return any(cell.by_phase(f"noise.{name}"))

    def enter_phase(self):
        world = self.cell.world
        clock = len(self.steps if world.task.unit == "step" else self.lengths)
        self.phase = sum(start <= clock for start in world.task.starts) - 1
        self.learning = self.perception.learning = world.conditions[self.phase].learning

    def is_stranded(self, state):
        """Whether a change falls due, to a map that has no way to this state."""
        task = self.cell.world.task
        if task.unit != "step" or len(self.steps) not in task.starts:
            return False
        table = task.table_after(len(self.steps))
        going, reached = table.outcomes[~table.outcomes["terminated"]], np.flatnonzero(table.start)
        for _ in range(table.states):
            reached = np.union1d(reached, going["next"][np.isin(going["state"], reached)])
        return state not in reached

    @property
    def clean(self):
        return self.perception.clean(self.phase)

    def offered(self, state):
        outcomes = self.cell.world.task.tables[self.phase].outcomes
        return np.unique(outcomes["action"][outcomes["state"] == state])

    def reported(self, q, state):
        return np.where(np.isin(np.arange(len(q)), self.offered(state)), q + self.agent.optimism, np.nan)

    def observe(self, state, action=None):
        self.agent.offered = self.offered(state)
        o, first = self.features[self.phase, state].copy(), action is None
        if spikes := self.strength("spikes"):
            rates = spikes * o[o > 0]
            assert (rates < 20).all(), "larger counts are drawn by rejection, and tested by their statistics"
            o[o > 0] = stats.poisson.ppf([self.draws.spike() for _ in rates], rates) / spikes
        if self.draws_for("sigma"):
            rho, fresh = self.strength("correlation"), next(self.draws.gaussian)
            self.noise = fresh if first or not self.rho else rho * self.noise + math.sqrt(1 - rho**2) * fresh
            self.rho = rho
            o = o + self.strength("sigma") * (abs(self.noise) if self.strength("fold") else self.noise)
        if self.draws_for("dropout"):
            o = o * (self.draws.dropout() >= self.strength("dropout"))
        self.sensed = o.copy()
        return self.perception.perceive(o, action, self.phase)

    def train(self):
        cell = self.cell
        budget = cell["train.steps"]
        self.bin_ends = {budget * (k + 1) // 100 for k in range(100)} if budget else set()
        rewards = [(abs(t.outcomes["reward"]) + t.outcomes["spread"]).max() for t in cell.world.task.tables]
        self.limit = 1e6 * max(*rewards, *cell.by_phase("noise.reward"), abs(self.agent.optimism))
        while len(self.lengths) != cell["train.episodes"] and len(self.steps) != budget:
            self.episode()

    def episode(self):
        cell, agent, number = self.cell, self.agent, len(self.lengths) + 1
        self.enter_phase()
        agent.begin()
        state = self.draws.start(self.phase)
        o = self.observe(state)
        for length in itertools.count(1):
            q, luck = agent.values(o), self.draws.luck()
            if self.lost:
                q = np.full_like(q, math.nan)
            agent.offered = self.offered(state)  # which a change of the task may have altered
            agent.notice(o)
            a = agent.greedy(q, luck[1]) if self.lost else agent.act(q, luck)
            outcome = self.draws.outcome(self.phase, state, a)
            after, r, done = int(outcome["next"]), self.draws.reward(outcome), bool(outcome["terminated"])
            self.steps.append((number, state, a, after, r))
            self.values.append(self.reported(q, state))
            sensed, agent.errors = self.sensed, {}
            o2 = self.observe(after, a)
            if self.draws_for("reward"):
                r += self.strength("reward") * next(self.draws.reward_noise)
            if self.learning and not self.lost:
                agent.learn(o, a, r - agent.optimism * (1 if done else 1 - (agent.gamma or 0)), o2, done)
            seen = {"sensed": sensed, "next_sensed": self.sensed, "observations": o, "next_observations": o2}
            self.signals.append(
                {name: x.copy() for name, x in seen.items()} | agent.errors | {"noisy_reward": r}
            )
            state, o = after, o2
            last = len(self.steps) == cell["train.steps"]
            over = done or length == cell.cut or (not last and self.is_stranded(state))
            if (over or last) and not (abs(q) <= self.limit).all():
                self.diverged_at = self.diverged_at or number
                self.lost = np.isnan(q).any() and not cell.setup.tabular
            if over:
                self.end_episode(length, done)
            if len(self.steps) in self.bin_ends or (over and not self.bin_ends):
                self.record()
            if over or last:
                return
            self.enter_phase()

    def end_episode(self, length, done):
        cell, agent = self.cell, self.agent
        self.lengths.append(length)
        self.cut_episodes += not done
        if cell["policy"] == "epsilon_greedy":
            floor = min(cell["agent.epsilon"], cell["agent.epsilon_min"])
            agent.epsilon = max(cell["agent.epsilon_decay"] * agent.epsilon, floor)

    def record(self):
        episodes, steps, *_ = self.curve[-1] if self.curve else (0, 0)
        reward = sum(step[-1] for step in self.steps[steps:])
        self.curve.append((len(self.lengths), len(self.steps), mean(self.lengths[episodes:]), reward))
        offers = zip(map(self.offered, itertools.count()), self.clean, strict=False)
        masks = [(1 << there[greedy_actions(self.agent.values(o)[there])]).sum() for there, o in offers]
        self.policies.append((self.agent.epsilon, masks))
        held = vars(self.agent)
        self.weights.append({name: held[name].copy() for name in held.keys() & {"w", "W", "v", "R", "Q"}})

    def test(self, seed):
        cell, self.testing = self.cell, True
        self.draws = Draws(seed, cell.as_tested.world, self.features.shape[2], stage=3)
        self.perception.cell = cell.as_tested
        cut = cell["env.max_steps"] or cell["train.rollout_steps"]
        return [self.roll_out(cut) for _ in range(cell["test.episodes"])]

    def roll_out(self, cut):
        path, a, reward = [self.draws.start(self.phase)], None, 0.0
        for _ in range(cut):
            a = self.agent.greedy(self.agent.values(self.observe(path[-1], a)), self.draws.luck()[1])
            outcome = self.draws.outcome(self.phase, path[-1], a)
            path.append(int(outcome["next"]))
            reward += self.draws.reward(outcome)
            if outcome["terminated"]:
                return path, bool(outcome["success"]), reward
        if self.testing:
            self.observe(path[-1], a)  # which the engine draws before it sees the cut
        return path, False, reward

    def scores(self):
        earned = np.bincount([step[0] - 1 for step in self.steps], [step[-1] for step in self.steps])
        return {
            "final_reward": mean(earned[: len(self.lengths)][-20:]),
            "test_length": mean([len(path) - 1 for path, _, _ in self.tests]),
            "test_success": mean([arrived for _, arrived, _ in self.tests]),
            "test_reward": mean([reward for _, _, reward in self.tests]),
        }

    def summary(self):
        return {
            "steps": len(self.steps),
            "episodes": len(self.lengths),
            "cut_episodes": self.cut_episodes,
            "diverged_at": self.diverged_at,
            "rollout": (len(self.path) - 1) * (1 if self.arrived else -1),
            "cumulative_reward": sum(step[-1] for step in self.steps),
            "final_length": mean(self.lengths[-20:]),
            "mean_length": mean(self.lengths),
        }
