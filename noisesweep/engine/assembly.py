"""Laying out one run: its parts, its world's tables, and where its results go."""

from typing import Any

import numpy as np

from noisesweep.engine import recording
from noisesweep.engine.acting import agent_record
from noisesweep.engine.masking import masks_of
from noisesweep.engine.phases import course_record, phase_ends, table_fields
from noisesweep.engine.run import NEVER, Run
from noisesweep.engine.sampling import sampler_of
from noisesweep.engine.senses import is_foreseeable, raw_features, seen_features, senses_record
from noisesweep.engine.setup import Budget, Setup
from noisesweep.engine.testing import NO_TEST, tester_record
from noisesweep.engine.watching import UNWATCHED
from noisesweep.kernels.layout import Alias, Record, Shared
from noisesweep.kernels.packing import Plan

DIVERGED = 1e6  # times the largest reward

Outputs = dict[str, np.ndarray]


def part_records(setup: Setup) -> dict[str, Any]:
    if setup.agent_perceives:
        return {"senses": senses_record(setup), "agent": Alias(("senses", "stages", "perception"))}
    agent = agent_record(setup, seen_features(setup), is_foreseeable(setup))
    foresee = any(isinstance(v, Record) and "forecast" in v.fields for v in agent.fields.values())
    return {"senses": senses_record(setup, foresee), "agent": agent}


def plan_of(setup: Setup, record: Record) -> Plan:
    source = setup.world.source
    return Plan(record, {source.states, raw_features(setup), seen_features(setup)}, {source.actions})


def allocate_outputs(setup: Budget, runs: int, traced: int = 0) -> Outputs:
    source = setup.world.source
    return {
        "summaries": np.zeros(runs, recording.SUMMARY),
        "scores": np.full(runs, np.nan, recording.SCORE),
        "tallies": np.zeros((runs, source.states + len(setup.world.regions) if setup.test else 0), np.int32),
        "curves": np.empty((runs, setup.curve_rows), recording.CURVE),
        "checkpoints": np.empty((runs, setup.checkpoint_rows), recording.CHECKPOINT),
        "greedy": np.empty((runs, setup.checkpoint_rows, source.states), np.int32),
        "paths": np.empty((runs, setup.rollout_steps + 1), np.int32),
        "trace": np.empty(traced, recording.STEP),
        "values": np.empty((source.states if traced else 0, source.actions)),
        "traced_values": np.empty((traced, source.actions)),
    }


def run_plan(
    setup: Setup, first_seed: int, outputs: Outputs, stop: np.ndarray, watcher: Record = UNWATCHED
) -> Plan:
    parts = part_records(setup) | {"watcher": watcher}
    return plan_of(setup, Record(vars(new_run(setup, parts, first_seed, outputs, stop))))


def new_run(
    setup: Budget, parts: dict[str, Record], first_seed: int, outputs: Outputs, stop: np.ndarray
) -> Run:
    """A run before its first step."""
    task = setup.world.task
    sampler = sampler_of(task)
    scale = max(sampler.largest_reward, setup.reward_noise, *setup.reward_noises, abs(setup.optimism))
    return Run(
        outcome=Shared(sampler.moves.ravel()[:1].reshape(())),
        **table_fields(setup.world),
        phase_ends=phase_ends(task, "episode"),
        phase_steps=phase_ends(task, "step"),
        course=course_record(setup),
        cut=setup.cut or NEVER,
        last_step=setup.steps or NEVER,
        largest_value=DIVERGED * scale,
        reward_noise=1.0 if setup.reward_noises else setup.reward_noise,
        rows=setup.curve_rows,
        row_step=setup.steps // setup.curve_rows if setup.steps else NEVER,
        row_episode=NEVER if setup.steps else 1,
        checkpoint_rows=setup.checkpoint_rows,
        rollout_steps=setup.rollout_steps,
        tracing=len(outputs["trace"]),
        first_seed=first_seed,
        stop=Shared(stop),
        masks=Shared(masks_of(setup.world)),
        tester=tester_record(setup) if isinstance(setup, Setup) else NO_TEST,
        **{name: Shared(array.ravel()) for name, array in outputs.items()},  # type: ignore[arg-type]
        **parts,  # type: ignore[arg-type]
    )
