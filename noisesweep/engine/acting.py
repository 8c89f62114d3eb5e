"""The agent's record, with its policy inside it and its optimism around it.

Optimism c is a shift of the rewards that the agent learns from: r − (1 − γ)c, and r − c on termination.
Its values, which start at 0, then stand c below those of an agent whose values started at c.
"""

import math
from dataclasses import replace
from typing import Any

from noisesweep.engine.masking import masking_agent, masking_policy, require_masking
from noisesweep.engine.notes import noting_agent
from noisesweep.engine.parts import compiled_hooks, record_of, sizes_for
from noisesweep.engine.setup import Setup
from noisesweep.kernels.algebra import either
from noisesweep.kernels.layout import Record
from noisesweep.kernels.matrices import looking_ahead


def agent_record(setup: Setup, features: int, foreseeable: bool = False) -> Record:
    """If the noise is `foreseeable`, large matrices get room to multiply it in advance."""
    actions = setup.world.source.actions
    if setup.world.restricts_actions:
        require_masking(setup.agent)
    policy = record_of(setup.policy, sizes_for(setup.policy, setup, features))
    policy.fields = {"epsilon": math.nan, **policy.fields}  # for the checkpoints
    policy.returns = {"probabilities": actions, "choose": int, "expectation": float}
    policy = masking_policy(policy, setup.policy, setup.world)
    given: dict[str, Any] = dict.fromkeys(setup.policy.lent) | {"_policy": policy}
    hooks: dict[str, Any] = {"_optimism": _no_optimism, "_toll": _no_toll}
    if setup.optimism:
        given |= {
            "_start": setup.optimism,
            "_step_toll": (1 - setup.agent.settings["gamma"]) * setup.optimism,
        }
        hooks = {"_optimism": _optimism, "_toll": _toll}
    agent = record_of(setup.agent, sizes_for(setup.agent, setup, features), given)
    fields = {
        name: looking_ahead(value) if foreseeable else value
        for name, value in agent.fields.items()
        if name not in setup.policy.lent
    }
    returns = {"values": actions, "act": int}
    aliases = dict.fromkeys(setup.policy.lent, "_policy")
    agent = Record(fields, {**agent.hooks, **hooks}, returns=returns, aliases=aliases)
    return noting_agent(masking_agent(agent, setup.world), features, setup.watched)


def perceiving_agent(setup: Setup, features: int) -> Record:
    """With what the senses need of a perception, whose place among them it takes."""
    agent = agent_record(setup, features)
    hooks = {**agent.hooks, **compiled_hooks(setup.perception)}
    return replace(agent, fields={**agent.fields, "learning": True}, hooks=hooks)


def _optimism(me: Any) -> float:
    return me._start


def _toll(me: Any, done: bool) -> float:
    return either(done, me._start, me._step_toll)


def _no_optimism(me: Any) -> float:
    return -0.0  # adding it changes no bit, so the compiler drops the addition


def _no_toll(me: Any, done: bool) -> float:
    return 0.0
