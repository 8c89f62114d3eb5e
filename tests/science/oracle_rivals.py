"""The rivals of docs/models.md in plain NumPy: dense tables, and nothing carried over to save work."""

import numpy as np
from draws import below
from oracle_rules import Agent, greedy_actions, make_agent
from scipy.special import softmax


class Rival(Agent):
    def __init__(self, cell, features, random):
        for key in ("alpha_actor", "alpha_pi", "alpha_z", "eta"):
            setattr(self, key, cell[f"agent.{key}"])
        super().__init__(cell, features, random)

    def act(self, q, luck):
        self.had, self.chances, there = self.offered, np.zeros(len(q)), q[self.offered]
        if self.beta is None:
            top = self.offered[greedy_actions(there + self.optimism)]
            self.chances[self.offered] = self.epsilon / len(there)
            self.chances[top] += (1 - self.epsilon) / len(top)
        else:
            self.chances[self.offered] = softmax(self.beta * there)
        return super().act(q, luck)


class ActorCritic(Rival):
    def allocate(self, features):
        self.w, self.v = np.zeros((self.actions, features)), np.zeros(features)

    def values(self, o):
        return self.w @ o

    def learn(self, o, a, r, o2, done):
        delta = r + (0 if done else self.gamma * (self.v @ o2)) - self.v @ o
        self.note(td_error=delta)
        self.v += self.rate(self.alpha, o) * delta * o
        self.w += np.outer(
            self.rate(self.alpha_actor, o) * delta * (np.eye(self.actions)[a] - self.chances), o
        )


class ExpectedTraces(Rival):
    def allocate(self, features):
        self.w, self.e = np.zeros((2, self.actions, features))
        self.Z = np.zeros((self.actions, features, features))

    def values(self, o):
        return self.w @ o

    def learn(self, o, a, r, o2, done):
        delta = r + (0 if done else self.gamma * self.values(o2)[self.offered].max()) - self.w[a] @ o
        self.note(td_error=delta)
        self.fade()
        self.Z += self.rate(self.alpha_z, o) * np.multiply.outer(self.e - self.Z @ o, o)
        self.e = (1 - self.eta) * self.Z @ o + self.eta * self.e
        self.e[a] += o
        self.w += self.rate(self.alpha, self.e) * delta * self.e


class Counting(Rival):
    def allocate(self, features):
        self.tries, self.R, self.pi = np.zeros((3, features, self.actions))
        self.P, self.w = np.zeros((features, self.actions, features)), np.zeros((self.actions, features))
        self.pairs, self.waiting, self.offers, self.V = [], [], {}, np.zeros(features)

    def count(self, s, a, r, s2, done):
        self.tries[s, a] += 1
        rate = min(1, max(1 / self.tries[s, a], self.alpha))
        self.note(reward_error=r - self.R[s, a])
        self.R[s, a] += rate * (r - self.R[s, a])
        self.P[s, a] += rate * (np.eye(len(self.P))[s2] * (not done) - self.P[s, a])


class ModelBased(Counting):
    def values(self, o):
        return self.w[:, o.argmax()].copy()

    def back_up(self, s, a):
        self.w[a, s] = self.R[s, a] + self.gamma * (self.P[s, a] @ self.V)
        self.V[s] = self.w[self.offers[s], s].max()

    def learn(self, o, a, r, o2, done):
        s = o.argmax()
        self.offers[s] = self.had
        self.pairs += [(s, a)] * ((s, a) not in self.pairs)
        self.count(s, a, r, o2.argmax(), done)
        self.back_up(s, a)
        for _ in range(self.planning_steps):
            self.waiting = self.waiting or self.pairs.copy()
            self.back_up(*self.waiting.pop())


class SrMb(Counting):
    def values(self, o):
        return self.R[o.argmax()] + self.gamma * (self.P[o.argmax()] @ self.V)

    def learn(self, o, a, r, o2, done):
        s = o.argmax()
        if not self.pi[s].any():
            self.pi[s, self.had] = 1 / len(self.had)
        self.count(s, a, r, o2.argmax(), done)
        self.pi[s] += self.alpha_pi * (np.eye(self.actions)[a] - self.pi[s])
        # The series I + γT + (γT)² + …, which unlike an inversion leaves zeros exact.
        occupancy, power = np.eye(len(self.P)), self.gamma * np.einsum("sa,saj->sj", self.pi, self.P)
        for _ in range(10):
            occupancy, power = occupancy + occupancy @ power, power @ power
        self.V = occupancy @ (self.pi * self.R).sum(axis=1)


class SrDyna(Rival):
    def allocate(self, features):
        self.R, self.model = np.zeros((self.actions, features)), {}
        self.H = np.eye(self.R.size).reshape(2 * self.R.shape)

    @property
    def w(self):
        return np.tensordot(self.H, self.R)

    def values(self, o):
        return np.tensordot(self.H[:, o.argmax()], self.R)

    def replay(self, a, s):
        o2, done, offered = self.model[a, s]
        tied = offered[greedy_actions(self.values(o2)[offered])]
        b = tied[below(len(tied), self.random.bits())]
        target = (not done) * self.gamma * self.H[b, o2.argmax()]
        target[a, s] += 1
        self.note(td_error=np.tensordot(target - self.H[a, s], self.R))
        self.H[a, s] += self.alpha * (target - self.H[a, s])

    def learn(self, o, a, r, o2, done):
        pair = a, o.argmax()
        self.model[pair] = o2, done, self.offered
        self.note(reward_error=r - self.R[pair])
        self.R[pair] += self.alpha_r * (r - self.R[pair])
        self.replay(*pair)
        for _ in range(self.planning_steps):
            self.replay(*list(self.model)[below(len(self.model), self.random.bits())])


RULES = {
    "actor_critic": ActorCritic,
    "expected_traces": ExpectedTraces,
    "model_based": ModelBased,
    "sr_mb": SrMb,
    "sr_dyna": SrDyna,
}


def any_agent(cell, features, random):
    return RULES.get(cell["agent"], make_agent)(cell, features, random)
