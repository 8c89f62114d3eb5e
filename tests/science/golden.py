"""Digests of a few runs. `python tests/science/golden.py` stores them, once the version has risen."""

import hashlib
import json
import sys
from pathlib import Path

from lab import AGENTS, cell_of, results

from noisesweep import engine
from noisesweep.engine.simulate import simulate

FILE = Path(__file__).with_suffix(".json")
EVERY_NOISE = "noise.T=1 noise.slip=0.1 noise.reward=0.1 noise.correlation=0.5 noise.dropout=0.1"
PORTABLE = [
    "env=grid2d agent=pf noise.sigma=0.25 protocol=published",
    f"env=u_maze agent=q_lambda perception=belief noise.sigma=0.5 {EVERY_NOISE}",
    "env=heated1d agent=q noise.drift=0.2",
]
CELLS = [
    *PORTABLE,
    *(f"env=grid1d agent={agent} noise.sigma={sigma} noise.T=3" for agent in AGENTS for sigma in (0, 0.1)),
    "env=grid1d agent=sf perception=constant noise.sigma=0.5 protocol=published",
    "env=frozenlake agent=dyna_q perception=softmax noise.sigma=0.3 noise.reward=0.1",
    "env=taxi agent=double_q perception=true_model noise.sigma=0.3",
]


def digest(overrides):
    batch = simulate(cell_of(f"{overrides} train.steps=2000").setup, range(1), traced=2000)
    # Adding 0 makes -0 and 0 alike.
    return hashlib.sha256(results(batch) + (batch.traced_values + 0.0).tobytes()).hexdigest()[:16]


def stored():
    return json.loads(FILE.read_text()) if FILE.exists() else {"version": None, "digests": {}}


if __name__ == "__main__":
    old, digests = stored(), {overrides: digest(overrides) for overrides in CELLS}
    changed = [key for key, value in digests.items() if old["digests"].get(key, value) != value]
    if changed and old["version"] == engine.VERSION:
        sys.exit(f"Results changed, so raise noisesweep.engine.VERSION first: {'; '.join(changed)}")
    FILE.write_text(json.dumps({"version": engine.VERSION, "digests": digests}, indent=2) + "\n")
