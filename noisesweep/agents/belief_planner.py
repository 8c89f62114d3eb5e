"""It learns a hidden Markov model of the world by online EM, and acts on that model's values by QMDP.

Q(b, a) = Σ b(s) Q(s, a) (Littman et al. 1995), where b is the belief of `perception=belief`'s filter
and Q(s, a) comes from value iteration, raised where `a` has seldom been tried. See docs/planner.md.
"""

import numpy as np

from noisesweep.agents import q
from noisesweep.errors import NoisesweepError
from noisesweep.perceptions import belief, softmax
from noisesweep.plugin import (
    Setting,
    Sizes,
    State,
    Values,
    Vector,
    action_mask,
    flush,
    jit,
    jit_apart,
    largest,
)

WINDOW = 64  # steps that one backward pass covers at most
PRIOR = 0.3  # steps imagined from each state and action: half stay put, and half go anywhere
ENDING = 0.01  # the share of one imagined arrival at each state that ends the episode
SETTLING = 50  # endings after which forgetting has halved
SPAN = 200  # steps without an ending over which as much is forgotten as at one
SWEEPS = 3  # of value iteration, after each pass

PERCEIVES = POSTERIOR = True
SETTINGS = [
    *(setting for setting in q.SETTINGS if setting.name == "gamma"),
    Setting("curiosity", 0.25, "how far an untried action's value is raised towards the best", 0, 1),
    Setting("forgetting", 0.03, "the share of the model's counts that an early episode loses", 0, 1),
]


def features(sizes: Sizes) -> int:
    if not sizes.one_hot:
        raise NoisesweepError(
            "agent=belief_planner takes each feature to be one state, so it needs encoding=one_hot"
        )
    return sizes.features


def state(sizes: Sizes) -> dict[str, object]:
    n, actions = sizes.features, sizes.actions
    return belief.state(sizes) | {
        # The steps that wait for a backward pass.
        "held": 0,
        "from_start": False,
        **{name: np.zeros((WINDOW, n)) for name in ("beliefs", "evidences")},
        "taken": np.zeros(WINDOW, int),
        "rewards": np.zeros(WINDOW),
        # Expected counts. The filter's `starts`, `counts` and `totals` are these with their priors.
        "moves": np.broadcast_to(0.0, (actions, n, n)),
        **{name: np.zeros((actions, n)) for name in ("visits", "paid", "offered")},
        **{name: np.zeros(n) for name in ("firsts", "endings", "departures")},
        "ended": 0,
        "richest": 0.0,
        "was_paid": False,
        "goes_on": np.full(n, 1 - ENDING),
        "Q": np.zeros((actions, n)),
        **{name: np.zeros(n) for name in ("V", "ahead", "later")},
    }


@jit
def perceive(me: State, o: Vector, a: int, out: Vector) -> None:
    softmax.likelihood(o, softmax.estimate_variance(me, o), me.evidence)
    me.evidence *= me.goes_on  # a belief is acted on only if the episode does
    belief.advance(me, a, out)
    if not me.learning:  # a pass cannot bridge the steps that it is not shown
        me.held, me.from_start = 0, False


@jit
def values(me: State, o: Vector) -> Values:
    return me.Q @ o


@jit
def begin(me: State) -> None:
    if me.held and me.learning:  # the last episode met the time limit
        _revise(me, False)
    me.from_start = True


@jit
def learn(me: State, o: Vector, a: int, r: float, o2: Vector, done: bool) -> None:
    t = me.held
    me.beliefs[t], me.evidences[t], me.taken[t], me.rewards[t] = o, me.evidence, a, r
    me.held += 1
    me.richest = max(me.richest, r)
    me.was_paid = me.was_paid or r != 0
    for b in range(len(me.offered)):
        if action_mask(me) >> b & 1:
            me.offered[b] += o2
    if done or me.held == WINDOW:
        _revise(me, done)


@jit_apart
def _revise(me: State, done: bool) -> None:
    me.ended += done
    _forget(me, 1 - me.forgetting * (1.0 if done else me.held / SPAN) / (1 + me.ended / SETTLING))
    _count(me, done)
    _add_priors(me)
    for _ in range(SWEEPS):
        _sweep(me)
    me.held, me.from_start = 0, False


@jit
def _forget(me: State, kept: float) -> None:
    """Early counts rest on a poor model, and would otherwise hold it in place."""
    for a in range(len(me.moves)):
        _shrink(me.moves[a], kept)
    _shrink(me.visits, kept)
    _shrink(me.paid, kept)
    _shrink(me.offered, kept)
    _shrink(me.firsts, kept)
    _shrink(me.endings, kept)
    _shrink(me.departures, kept)


@jit
def _shrink(counts: Vector, kept: float) -> None:
    counts[:] = flush(kept * counts)


@jit
def _count(me: State, done: bool) -> None:
    """The backward pass. `later` is the likelihood of what followed a state, scaled to a mean of 1."""
    me.later[:] = 1.0
    if done:
        me.later[:] = (1 - me.goes_on) / me.goes_on
        me.ahead[:] = me.belief * me.later
        me.endings += me.ahead / (me.belief @ me.later)
    for t in range(me.held - 1, -1, -1):
        a, count = me.taken[t], belief.list_likely(me.beliefs[t], me.likely)
        me.ahead[:] = me.evidences[t] * me.later
        me.later[:] = 0.0
        for k in range(count):
            i = me.likely[k]
            me.later[i] = me.counts[a][i] @ me.ahead / me.totals[a, i]
        scale = 1 / (me.beliefs[t] @ me.later)
        me.later *= scale
        for k in range(count):
            i = me.likely[k]
            me.moves[a][i] += scale * me.beliefs[t, i] / me.totals[a, i] * me.counts[a][i] * me.ahead
        me.shares[:] = me.beliefs[t] * me.later
        me.visits[a] += me.shares
        me.paid[a] += me.rewards[t] * me.shares
        me.departures += me.shares
    if me.from_start:
        me.firsts += me.shares


@jit
def _add_priors(me: State) -> None:
    n = len(me.V)
    for a in range(len(me.moves)):
        me.counts[a] = me.moves[a] + PRIOR / 2 / n
        for i in range(n):
            me.counts[a][i, i] += PRIOR / 2
    me.totals[:] = me.visits + PRIOR
    me.starts[:] = me.firsts + belief.PRIOR / n
    me.goes_on[:] = (me.departures + 1 - ENDING) / (me.departures + me.endings + 1)


@jit
def _sweep(me: State) -> None:
    hope = max(me.richest if me.was_paid else 1.0, largest(me.V))
    me.ahead[:] = me.gamma * me.goes_on * me.V
    for i in range(len(me.V)):
        usual = 0.0
        for a in range(len(me.Q)):
            expected = (me.paid[a, i] + me.counts[a][i] @ me.ahead) / me.totals[a, i]
            tries = 1 + me.visits[a, i]
            me.Q[a, i] = expected + me.curiosity / (tries * tries) * (hope - expected)
            usual = max(usual, me.offered[a, i])
        me.V[i] = -np.inf
        for a in range(len(me.Q)):
            if 2 * me.offered[a, i] >= usual:
                me.V[i] = max(me.V[i], me.Q[a, i])
