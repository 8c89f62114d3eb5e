"""The training loop and the evaluation loop.

Several runs advance abreast, on one clock, so that the CPU can overlap their latencies.
"""

import math
from typing import Any

from noisesweep.engine.recording import arrive, record, summarise, trace
from noisesweep.engine.run import BLOCK, NEVER, WINDOW, Run
from noisesweep.engine.sampling import sample
from noisesweep.kernels.choice import greedy
from noisesweep.kernels.language import copy, is_raised, jit, jit_apart, region_at, repeat
from noisesweep.kernels.random import bits, fill_bits, fill_normal, fill_uniform, reseed
from noisesweep.plugin import action_mask, any_action, masked

TRAINING, EVALUATION = range(2)


def train(blank: Run, arena: int, stride: int, abreast: int, count: int) -> None:
    """Train and evaluate `count` runs, in an arena of `abreast` places `stride` bytes apart."""
    end, started, now = arena + abreast * stride, 0, 0
    while not is_raised(blank.stop):
        place = arena
        while place != end:
            run = region_at(place, 0, blank)
            if run.active:
                _draw_block(run)
                place += stride
            elif started < count:
                _start(run, blank, started, now)
                started += 1
            else:
                end -= stride
                copy(run, region_at(end, 0, blank))
        if end == arena:
            return
        # A run that ends within the block steps on unrecorded, which is cheaper than asking each time.
        for slot in range(BLOCK):
            now += 1
            # Three short sweeps overlap better than one, and know an outcome before branching on it.
            place = arena
            while place != end:
                _act(region_at(place, 0, blank), slot)
                place += stride
            place = arena
            while place != end:
                _observe(region_at(place, 0, blank))
                place += stride
            place = arena
            while place != end:
                run = region_at(place, 0, blank)
                if run.outcome.terminated or now == run.deadline:
                    _learn_at_boundary(run, slot, now)
                else:
                    _learn(run, slot, False)
                place += stride


def evaluate(run: Run, count: int) -> None:
    """Put the results of one policy's rollouts in `run.values`."""
    seed_streams(run, EVALUATION)
    change_task(run)
    for rollout in range(count):
        run.values[rollout] = _roll_out(run)


@jit_apart
def _start(run: Run, blank: Run, index: int, now: int) -> None:
    copy(run, blank)
    run.index, run.origin, run.began, run.recorded_steps = index, now, now, now
    run.row_step += now
    seed_streams(run, TRAINING)
    change_task(run)
    _begin_episode(run, now)
    _set_deadline(run, now)


@jit_apart
def seed_streams(run: Run, stage: int) -> None:
    reseed(run, run.first_seed + run.index, stage)


@jit
def _draw_block(run: Run) -> None:
    fill_uniform(run.exploration, run.exploration_draws)
    fill_bits(run.choice, run.choice_draws)
    fill_bits(run.transition, run.transition_draws)
    if run.reward_noise > 0:
        fill_normal(run.rewards, run.reward_draws)
        run.reward_draws *= run.reward_noise


@jit
def move(run: Run, action: int, draw: int) -> Any:
    actions = len(run.actions)
    outcome = sample(run.moves, run.width, len(run.states) * actions, run.state * actions + action, draw)
    run.payout.draw(outcome)
    return outcome


@jit
def _act(run: Run, slot: int) -> None:
    luck = run.exploration_draws[slot], run.choice_draws[slot] + 0
    arrive(run, run.state)
    if run.senses.is_lost():  # all actions tie from here on, so skip the arithmetic
        action = any_action(run.agent, masked(run.agent, repeat(0.0, run.actions)), luck[1])
    else:
        o = run.senses.current(run.state)
        action = run.agent.act(o, masked(run.agent, run.agent.values(o)), luck)
        if not 0 <= action < len(run.actions):
            raise IndexError("act returned an action that the world does not have")
        if not action_mask(run.agent) >> action & 1:
            raise IndexError("act returned an action that this state lacks; use choose or any_action")
    run.outcome, run.action = move(run, action, run.transition_draws[slot]), action


@jit
def _observe(run: Run) -> None:
    if not run.senses.is_lost():
        run.senses.observe(run.outcome.next, run.action)


@jit
def _learn(run: Run, slot: int, done: bool) -> None:
    action, reward, after = run.action, run.outcome.reward + run.payout.deviation(), run.outcome.next + 0
    arrive(run, after)
    if run.course.learns(run.phase) and not run.senses.is_lost():
        o, o2 = run.senses.previous(run.state), run.senses.current(after)
        noise = run.course.reward_scale(run.phase) * run.reward_draws[slot]
        run.agent.learn(o, action, reward + noise - run.agent._toll(done), o2, done)
    run.state = after
    run.reward += reward


@jit
def _learn_at_boundary(run: Run, slot: int, now: int) -> None:
    """A step after which something falls due: an episode's end, a row of the curve, a change, the end."""
    done = run.outcome.terminated != 0
    changing = run.course.is_timed() and now == run.change_at and now - run.origin != run.last_step
    over = done or now == run.cut_at or (changing and is_stranded(run, run.outcome.next))
    lost = run.senses.is_lost()
    q = repeat(math.nan, run.actions) if lost else run.agent.values(run.senses.previous(run.state))
    before = run.state + 0
    if run.tracing:
        trace(run, now, q)
    _learn(run, slot, done)
    if run.tracing:
        run.watcher.step(run, now, before, slot)
    for value in q:
        if not abs(value) <= run.largest_value and (over or now - run.origin == run.last_step):
            run.diverged_at = run.diverged_at or run.episodes + 1
            run.senses.lost |= value != value
    if over:
        _end_episode(run, now, done)
    if (now == run.row_step or run.episodes == run.row_episode) and record(run, now):
        _finish(run)
    if (changing or run.episodes == run.until) and run.active:
        change_task(run)
    if over:
        _begin_episode(run, now)
    _set_deadline(run, now)


@jit
def _set_deadline(run: Run, now: int) -> None:
    run.deadline = now + 1 if run.tracing else min(run.cut_at, run.row_step)
    if run.course.is_timed():
        run.deadline = min(run.deadline, run.change_at)


@jit
def is_stranded(run: Run, state: int) -> bool:
    """Whether the next phase has no way to this state."""
    return run.course.strands((run.phase + 1) * len(run.states) + state)


@jit
def _begin_episode(run: Run, now: int) -> None:
    run.cut_at = now + run.cut
    run.agent.begin()
    place_agent(run)


@jit
def _end_episode(run: Run, now: int, done: bool) -> None:
    run.lengths[run.episodes & (WINDOW - 1)] = now - run.began
    run.earnings[run.episodes & (WINDOW - 1)] = run.earned + run.reward
    run.earned = -run.reward
    run.episodes += 1
    run.cut_episodes += not done
    run.began = now
    run.agent._policy.end()


@jit_apart
def change_task(run: Run) -> None:
    run.phase += 1
    run.until, run.change_at = run.phase_ends[run.phase], run.origin + run.phase_steps[run.phase]
    enter_phase(run)
    run.senses.set_learning(run.course.learns(run.phase))


@jit
def enter_phase(run: Run) -> None:
    entries = 2 * run.width * len(run.states) * len(run.actions)
    run.moves = region_at(run.all_moves[run.phase * entries], 0, run.moves)
    run.starts = region_at(run.all_starts[2 * run.phase * run.start_width], 0, run.starts)
    run.senses.enter(run.phase)


@jit
def place_agent(run: Run) -> None:
    draw = bits(run.start) if run.start_width > 1 else 0
    run.state = sample(run.starts, run.start_width, 1, 0, draw).next
    run.senses.open(run.state)


@jit_apart
def _finish(run: Run) -> None:
    if run.tracing:
        copy(region_at(run.snapshot, 0, run), run)
    seed_streams(run, EVALUATION)
    summarise(run, _roll_out(run))
    run.tester.test(run)
    run.active, run.row_step, run.row_episode, run.tracing = False, NEVER, NEVER, 0


@jit_apart
def _roll_out(run: Run) -> int:
    """Act greedily, with training's noise and no learning. Return the steps, negated if no goal came."""
    run.senses.set_learning(False)
    place_agent(run)
    first, steps = run.index * (run.rollout_steps + 1), 0
    run.paths[first] = run.state
    while steps < run.rollout_steps and not is_raised(run.stop):
        outcome = greedy_step(run, run, run.senses.current(run.state))
        steps += 1
        run.paths[first + steps] = run.state
        if outcome.terminated:
            return steps if outcome.success else -steps
    return -steps


@jit
def greedy_step(run: Run, walker: Any, o: Any) -> Any:
    """`walker` has the state, the tables and the senses: it is the run itself, or its tester."""
    arrive(run, walker.state)
    action = greedy(masked(run.agent, run.agent.values(o)), bits(run.choice))
    outcome = move(walker, action, bits(run.transition))
    walker.state = outcome.next
    if not outcome.terminated:
        walker.senses.observe(walker.state, action)
    return outcome
