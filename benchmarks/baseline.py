"""The alternative to beat: the same learning steps in JAX, as jit over vmap over scan, in float64.

`python -m benchmarks.baseline NAME` prints CPU nanoseconds a step on one core, without compilation.
It is given every favour: it records nothing, breaks no ties on the grids, and reuses an episode's
last observation as the next one's first.
"""

import os
import sys
import time
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

if hasattr(os, "sched_setaffinity"):  # before JAX sizes its thread pool
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})

import jax
import jax.numpy as jnp
import numpy as np

jax.config.update("jax_enable_x64", True)

Array = Any
DRAWN_AHEAD = 100  # steps
RATE, DISCOUNT, DECAY, SIGMA = 0.1, 0.95, 0.95 * 0.7, 0.25


class Maze(NamedTuple):
    successors: np.ndarray
    start: int
    goal: int
    cut: int


def _grid1d() -> Maze:
    return Maze((np.arange(20)[:, None] + [-1, 1]).clip(0, 19), 0, 19, 100)


def _grid2d() -> Maze:
    places = np.indices((7, 7)).reshape(2, 49, 1) + np.array([[[0, 0, 1, -1]], [[-1, 1, 0, 0]]])
    return Maze(np.ravel_multi_index(tuple(places.clip(1, 5)), (7, 7)), 40, 8, 200)


class QLambda(NamedTuple):
    w: Array
    e: Array

    @classmethod
    def fresh(cls, o: Array, actions: int) -> "QLambda":
        return cls(jnp.zeros((actions, len(o))), jnp.zeros((actions, len(o))))

    def values(self, o: Array) -> Array:
        return self.w @ o

    def learn(self, o: Array, q: Array, a: Array, o2: Array, done: Array) -> "QLambda":
        delta = jnp.where(done, 1, DISCOUNT * self.values(o2).max()) - q[a]
        e = (DECAY * self.e).at[a].add(o)
        return QLambda(self.w + RATE * delta * e, e)


class PF(NamedTuple):
    w: Array
    v: Array
    e: Array
    psi: Array  # of the present observation, so that a step takes one product

    @classmethod
    def fresh(cls, o: Array, actions: int) -> "PF":
        return cls(jnp.stack([jnp.eye(len(o))] * actions), 0 * o, 0 * o, jnp.stack([o] * actions))

    def values(self, o: Array) -> Array:
        return self.psi @ self.v

    def learn(self, o: Array, q: Array, a: Array, o2: Array, done: Array) -> "PF":
        psi, e = self.w @ o2, DECAY * self.e + o
        change = RATE * (jnp.where(done, o2, o + DISCOUNT * psi[(psi @ self.v).argmax()]) - self.psi[a])
        v = self.v + RATE * (done - self.v @ o2) * o2
        return PF(self.w.at[a].add(change[:, None] * e), v, e, psi.at[a].add(change * (e @ o2)))


def _repeat(step: Callable[..., Any], carry: Any, draw: Callable[..., Any], steps: int, key: Array) -> Any:
    def stretch(carry: Any, key: Array) -> Any:
        return jax.lax.scan(lambda held, luck: (step(held, luck), None), carry, draw(key))

    return jax.lax.scan(stretch, carry, jax.random.split(key, steps // DRAWN_AHEAD))[0]


def _noisy(maze: Maze, learner: type[QLambda] | type[PF], steps: int, key: Array) -> Array:
    features, actions = maze.successors.shape
    successors = jnp.asarray(maze.successors)

    def draw(key: Array) -> Any:
        for_noise, for_choice = jax.random.split(key)
        normal = jax.random.normal(for_noise, (DRAWN_AHEAD, features), jnp.float32)
        return SIGMA * normal, jax.random.uniform(for_choice, (DRAWN_AHEAD, 2), jnp.float32)

    def step(carry: Any, luck: Any) -> Any:
        (agent, o, state, age, epsilon), (noise, coins) = carry, luck
        q = agent.values(o)
        a = jnp.where(coins[0] < epsilon, (actions * coins[1]).astype(int), q.argmax())
        state, age = successors[state, a], age + 1
        o2, done = noise.astype(float).at[state].add(1), state == maze.goal
        reset = done | (age >= maze.cut)
        epsilon = jnp.where(reset, jnp.maximum(0.01, 0.99 * epsilon), epsilon)
        agent = agent.learn(o, q, a, o2, done)
        return agent, o2, jnp.where(reset, maze.start, state), jnp.where(reset, 0, age), epsilon

    o = jax.nn.one_hot(maze.start, features)
    return _repeat(step, (learner.fresh(o, actions), o, maze.start, 0, 1.0), draw, steps, key)[0].w.sum()


def _heated(steps: int, key: Array) -> Array:
    def step(carry: Any, word: Array) -> Any:
        table, state = carry
        q = table[state]
        coins = [((word >> bit) & 1).astype(int) for bit in range(24, 28)]
        by_chance = (q[0] == q[1]) | ((word & (2**24 - 1)) < 2**24 // 10)
        a = jnp.where(by_chance, coins[0], q.argmax())
        after = state + 2 * a - 1
        for coin in coins[1:]:
            after = jnp.where((state > 20) & (after > 0) & (after < 40), after + 2 * coin - 1, after)
        done = (after == 0) | (after == 40)
        delta = jnp.where(done, 0, -1.0) + 0.9 * table[after].max() - q[a]
        return table.at[state, a].add(RATE * delta), jnp.where(done, 20, after)

    draw = partial(jax.random.bits, shape=(DRAWN_AHEAD,), dtype=jnp.uint32)
    return _repeat(step, (jnp.zeros((41, 2)), 20), draw, steps, key)[0].sum()


# A run, and the numbers of runs and steps to time it at.
WORKLOADS: dict[str, tuple[Callable[..., Any], int, int]] = {
    "heated1d-q": (_heated, 100, 100_000),
    "grid1d-q_lambda": (partial(_noisy, _grid1d(), QLambda), 100, 10_000),
    "grid1d-pf": (partial(_noisy, _grid1d(), PF), 100, 3000),
    "grid2d-q_lambda": (partial(_noisy, _grid2d(), QLambda), 100, 5000),
    "grid2d-pf": (partial(_noisy, _grid2d(), PF), 8, 10_000),
}


def measure(name: str) -> float:
    run, runs, steps = WORKLOADS[name]
    compiled, keys = jax.jit(jax.vmap(partial(run, steps))), jax.random.split(jax.random.key(0), runs)
    clock = []
    for _ in range(5):
        compiled(keys).block_until_ready()
        clock.append(time.process_time())
    return float(np.diff(clock).min() / (runs * steps) * 1e9)


if __name__ == "__main__":
    print(measure(sys.argv[1]))
