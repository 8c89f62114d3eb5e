"""The command line, end to end."""

import subprocess
import sys
from pathlib import Path

import pytest
import yaml
from harness import TINY, command, rows, sweep, write

from noisesweep import NoisesweepError, limits
from noisesweep.config.folders import SHIPPED
from noisesweep.config.groups import GROUPS
from noisesweep.config.settings import LAUNCHER_RULES, RULES
from noisesweep.store.tables import schemas

DOCS = SHIPPED.parent / "docs"


def test_a_sweep_ends_with_a_table_and_a_second_trains_nothing():
    first = command(f"-m {TINY} agent.alpha=0.1,0.5", "output=mes résultats")
    assert first.returncode == 0
    assert "8/8 runs" in first.stderr
    assert "Computed 8 runs. The store is mes résultats" in first.stdout
    for line, (_, runs) in zip(
        first.stdout.splitlines()[1:3], rows("mes résultats").groupby("alpha"), strict=True
    ):
        for metric in ("cumulative_reward", "final_length"):
            assert f"{runs[metric].mean():.2f} ± {runs[metric].sem():.2f}" in line
        assert "97.38 19.00 0%" in " ".join(line.split())
    second = command(f"{TINY} agent.alpha=0.1,0.5", "output=mes résultats")
    assert (second.stdout, second.stderr) == (first.stdout.replace("Computed 8", "Computed 0"), "")


@pytest.mark.parametrize("words", ["noise.sigma=-1", "--dry"])
def test_bad_input_gives_one_line_and_a_nonzero_exit(words):
    done = command(words)
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (1, "", 1)
    assert words in done.stderr


def test_multirun_may_stand_anywhere_or_nowhere(printed):
    forms = ["{} {}", "-m {} {}", "{} -m {}", "{} {} --multirun"]
    (output,) = {printed(form.format("env=grid1d", "noise.sigma=0,1") + " --cfg job") for form in forms}
    assert [cell["noise.sigma"] for cell in yaml.safe_load_all(output)] == [0, 1]


def test_help_shows_the_groups_and_three_examples(printed):
    write("conf/agent/my_own.yaml", "code: q")
    text = printed("--help")
    assert all(f"\n  {group} " in text for group in (*GROUPS, "study"))
    assert "my_own" in text
    assert text.partition("examples:")[2].count("\n  python -m noisesweep") == 3


def test_help_imports_nothing_heavy():
    words = [sys.executable, "-X", "importtime", "-m", "noisesweep", "--help"]
    lines = subprocess.run(words, capture_output=True, text=True, check=True).stderr.splitlines()
    imported = {line.split()[-1] for line in lines}
    assert "argparse" in imported
    assert not imported & {"numba", "hydra", "pyarrow", "pandas", "scipy.sparse"}


def test_a_papers_cell_is_shown_beside_its_published_value(printed):
    cell = "env=grid1d noise.sigma=0.25 seeds.count=2"
    faithful, other = printed(f"{cell} protocol=published"), printed(cell)
    assert "published reward" in faithful
    assert "add protocol=published" not in faithful
    assert "published reward" in other
    assert "add protocol=published" in other and "absolute value of the noise" in other
    assert "leave out noise.fold" in printed(f"{cell} protocol=published noise.fold=false")
    assert "published" not in printed(f"{cell} agent.alpha=0.05")


def test_diverged_runs_are_counted(printed):
    table = printed("env=grid1d noise.sigma=1 agent.alpha=100 train.episodes=50 seeds.count=3")
    assert rows()["diverged_at"].notna().all()
    assert " 100%" in table.partition("diverged")[2].splitlines()[1]


def test_an_agent_that_never_arrives_meets_the_safety_cut(printed):
    # Paid for each step and never exploring, it keeps walking into the wall.
    stuck = "env.max_steps=null env.step_reward=1 agent.epsilon=0 agent.epsilon_min=0"
    table = printed(f"env=grid1d {stuck} train.episodes=3 seeds.count=4")
    runs = rows()
    assert runs["safety_cut"].all()
    assert (runs["max_steps"] == limits.SAFETY_CUT).all()
    assert runs["cut_episodes"].sum() > 0
    assert "safety limit at 100,000" in table
    assert f"{runs['cut_episodes'].sum()} of 12 episodes" in table


def test_a_dry_run_counts_and_estimates_but_writes_nothing(printed):
    assert "4 runs to compute" in printed(f"{TINY} --dry-run")
    assert not Path("outputs").exists()
    sweep(TINY)
    text = printed("env=grid1d train.episodes=8 seeds.count=10 agent.alpha=0.1,0.2 --dry-run")
    assert [line.split()[2:] for line in text.splitlines()[1:3]] == [
        ["0.1", "10", "4", "6"],
        ["0.2", "10", "0", "10"],
    ]
    assert all(f"\n{name}:" in text for name in ("Time", "Memory", "Disk"))
    assert len(rows()) == 4


def test_status_lists_cells_with_their_settings_and_runs(printed):
    assert printed("status") == "outputs holds no runs.\n"
    sweep(f"{TINY} agent.alpha=0.1,0.2")
    sweep(f"{TINY} seeds.start=10")
    heading, first, second, _, common, total = printed("status").splitlines()
    assert heading.split() == ["env", "agent", "alpha", "runs", "seeds", "cell"]
    assert " ".join(first.split()[:-1]) == "grid1d q 0.1 8 0 to 3, 10 to 13"
    assert " ".join(second.split()[:-1]) == "grid1d q 0.2 4 0 to 3"
    assert "train.episodes=8" in common
    assert total == "2 conditions in outputs."
    with pytest.raises(NoisesweepError, match="--dry-run"):
        printed("status agent=q")


def test_preview_draws_the_best_policy(printed):
    write("map.txt", "G.S....G")
    assert "G<<<>>>G" in printed("preview env.map=map.txt")


def test_the_docs_name_every_key_limit_and_column():
    reference, store = ((DOCS / name).read_text(encoding="utf-8") for name in ("reference.md", "store.md"))
    assert [key for key in [*RULES, *LAUNCHER_RULES["slurm"]] if f"`{key}`" not in reference] == []
    assert [name for schema in schemas().values() for name in schema.names if f"`{name}`" not in store] == []
    sizes = limits.STATES, limits.CELLS, limits.RUNS_PER_CELL, limits.CURVE_ROWS, limits.SAFETY_CUT
    assert [size for size in sizes if f" {size:,} " not in reference] == []
