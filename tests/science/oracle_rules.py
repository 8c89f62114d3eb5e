"""The learning rules of docs/models.md in plain NumPy, with no thought for speed."""

import itertools
from types import MappingProxyType

import numpy as np
from draws import below
from scipy.special import softmax


def greedy_actions(q):
    return np.arange(len(q)) if np.isnan(q).any() else np.flatnonzero(q == q.max())


def greedy(q, draw):
    tied = greedy_actions(q)
    return int(tied[below(len(tied), draw)])


class Agent:
    errors = MappingProxyType({})

    def __init__(self, cell, features, random):
        self.name, self.random, self.actions = cell["agent"], random, cell.world.source.actions
        for key in "alpha alpha_r gamma normalize reset_traces terminal_target planning_steps".split():  # noqa: SIM905
            setattr(self, key, cell[f"agent.{key}"])
        self.decay = (self.gamma or 0) * (cell["agent.lambda"] or 0)
        self.epsilon = 1.0 if self.name == "random" else cell["agent.epsilon"]
        self.beta, self.optimism = cell["policy.beta"], cell["agent.optimism"] or 0
        if self.beta is not None:
            self.epsilon = np.nan
        self.kappa = cell["agent.kappa"] or 0
        self.noisy = bool(cell.setup.noises) and cell["perception"] in ("raw", "constant", "history")
        self.allocate(features)

    def begin(self):
        self.decided = None
        if self.reset_traces:
            self.e[:] = 0

    def notice(self, o):
        pass

    def note(self, **errors):
        """For a replay. Planning comes later in a step, and does not count."""
        self.errors = errors | self.errors

    def greedy(self, q, draw):
        return int(self.offered[greedy(q[self.offered], draw)])

    def choose(self, q, chance, draw):
        """`offered` lists the actions that the newest state has. The policy meets no others."""
        return int(self.offered[self.policy(q[self.offered], chance, draw)])

    def policy(self, q, chance, draw):
        if self.beta is not None:
            return int(np.searchsorted(softmax(self.beta * q).cumsum(), chance, side="right"))
        q = q + self.optimism  # which rounds the smallest differences away
        return below(len(q), draw) if chance < self.epsilon else greedy(q, draw)

    def act(self, q, luck):
        a = self.decided if self.decided in self.offered else self.choose(q, *luck)
        self.decided = None
        if self.name == "watkins_q_lambda" and a not in self.offered[greedy_actions(q[self.offered])]:
            self.e[:] = 0
        return a

    def rate(self, alpha, direction):
        return alpha / max(1, (direction**2).sum()) if self.normalize else alpha

    def fade(self):
        self.e *= self.decay
        self.e[np.abs(self.e) < 1e-100] = 0


class ActionValues(Agent):
    def allocate(self, features):
        self.w, self.e = np.zeros((2, self.actions, features))
        self.model, self.tried, self.now = {}, {}, 0
        self.met, self.places = set(), itertools.cycle(range(10 * self.w.size))

    def remember(self, o, a, *rest):
        self.met.add(pair := (a, o.argmax()))
        self.model[next(self.places) if self.noisy else pair] = o, a, *rest, self.offered

    def values(self, o):
        return self.w @ o

    def learn(self, o, a, r, o2, done):
        if self.name != "random":
            self.update(o, a, r, o2, done, self.offered)
        if "dyna" in self.name:
            self.remember(o, a, r, o2, done)
            self.now = self.tried[a, o.argmax()] = self.now + 1
            for _ in range(self.planning_steps):
                o, a, r, *rest = list(self.model.values())[below(len(self.model), self.random.bits())]
                untried = self.now - self.tried.get((a, o.argmax()), 0)
                self.update(o, a, r + self.kappa * np.sqrt(untried), *rest)

    def notice(self, o):
        for a in self.offered if self.name == "dyna_q_plus" else ():
            if (a, o.argmax()) not in self.met:
                self.remember(o, a, -self.optimism * (1 - self.gamma), o, False)

    def ahead(self, q, offered):
        if self.name in ("sarsa", "sarsa_lambda"):
            self.decided = self.choose(q, self.random.uniform(), self.random.bits())
            return q[self.decided]
        q = q[offered]
        if self.name == "expected_sarsa" and self.beta is not None:
            return softmax(self.beta * q) @ q
        if self.name == "expected_sarsa":
            return (1 - self.epsilon) * q.max() + self.epsilon * q.mean()
        return q.max()

    def update(self, o, a, r, o2, done, offered):
        ahead = self.ahead(self.values(o2), offered)
        delta = r + (0 if done else self.gamma * ahead) - self.w[a] @ o
        self.note(td_error=delta)
        if "lambda" in self.name:
            self.fade()
            self.e[a] += o
            self.w += self.rate(self.alpha, self.e) * delta * self.e
        else:
            self.w[a] += self.rate(self.alpha, o) * delta * o


class DoubleQ(Agent):
    def allocate(self, features):
        self.w = np.zeros((2, self.actions, features))

    def values(self, o):
        return self.w.sum(axis=0) @ o / (1 if self.beta is None and not self.optimism else 2)

    def learn(self, o, a, r, o2, done):
        mine, other = self.w[::-1] if below(2, self.random.bits()) else self.w
        b = self.greedy(mine @ o2, self.random.bits())
        delta = r + (0 if done else self.gamma * (other[b] @ o2)) - mine[a] @ o
        self.note(td_error=delta)
        mine[a] += self.rate(self.alpha, o) * delta * o


class Successor(Agent):
    def allocate(self, features):
        self.W = np.array([np.eye(features)] * self.actions)
        self.v, self.e = np.zeros((2, features))

    def values(self, o):
        return np.array([self.v @ (matrix @ o) for matrix in self.W])

    def learn(self, o, a, r, o2, done):
        self.fade()
        self.e += o
        if not done:
            target = o + self.gamma * (self.W[self.greedy(self.values(o2), self.random.bits())] @ o2)
        else:
            target = o + self.gamma * o2 if self.terminal_target == "successor" else o2
        missed = target - self.W[a] @ o
        self.note(feature_error=missed, td_error=self.v @ missed, reward_error=r - self.v @ o2)
        self.W[a] += np.outer(self.rate(self.alpha, self.e) * missed, self.e)
        self.v += self.rate(self.alpha_r, o2) * (r - self.v @ o2) * o2


def make_agent(cell, features, random):
    kind = {"sf": Successor, "pf": Successor, "double_q": DoubleQ}.get(cell["agent"], ActionValues)
    return kind(cell, features, random)
