import re
from pathlib import Path

import pytest
import yaml
from harness import PLUGIN, assert_same_rows, files, plan, rows, sweep, write_plugin

from noisesweep import NoisesweepError
from noisesweep.config.compose import compose
from noisesweep.sweep import run
from noisesweep.sweep.run import open_sweep, run_sweep

BASE = "env=grid1d train.episodes=60 seeds.count=5"
SEARCH = f"{BASE} agent=q,q_lambda tune.alpha=0,0.1,0.5 tune.lambda=0.2,0.8 tuning.runs=61"
FIRST_TRIAL = 1_000_000_000
TRIALS = "outputs/trials"


def test_agents_get_equal_budgets_and_losers_drop_early():
    sweep(SEARCH)
    trials = rows(TRIALS)
    assert set(trials.groupby("agent").size()) <= {60, 61}
    for _, runs in trials.groupby("agent"):
        counts = runs.groupby(["alpha", "cell"]).size()
        assert counts[0.0].max() == counts.min() < counts.max()  # α = 0 learns nothing


def test_the_winner_is_best_in_the_last_round_and_is_reported_on_unseen_seeds():
    done = sweep(SEARCH)
    reported = done.results.frame("runs", done.jobs)
    assert list(reported["seed"]) == [*range(5)] * 2
    assert len(rows()) == 10
    assert len(done.tuning) == 2
    for outcome in done.tuning:
        assert all(each.seeds.start == FIRST_TRIAL for each in outcome.rounds)
        finalists = rows(TRIALS)[rows(TRIALS)["cell"].isin([cell.id for cell in outcome.rounds[-1].cells])]
        means = finalists.groupby("cell")["final_length"].mean()
        assert means[outcome.job.cell.id] == means.min()
        assert outcome.rounds[0].scores[0] < outcome.rounds[0].scores[-1]


def test_the_reward_is_maximised():
    (job,) = sweep(f"{BASE} tune.alpha=0,0.1 tuning.runs=8 tuning.metric=cumulative_reward").jobs
    assert job.cell["agent.alpha"] == 0.1


def test_a_search_resumes_and_can_be_retraced(printed):
    whole = sweep(f"{SEARCH} output=whole")
    estimate = int(re.search(r"(\d+) runs to compute", printed(f"{SEARCH} --dry-run"))[1])
    assert 0 <= estimate - whole.computed <= 2  # each search may leave an odd run unspent
    sweep(SEARCH)
    for file in files(TRIALS)[::3]:
        file.unlink()
    with pytest.raises(NoisesweepError, match="missing"):
        open_sweep(plan(SEARCH))
    kept = len(rows()) + len(rows(TRIALS))
    assert sweep(SEARCH).computed == whole.computed - kept
    assert_same_rows("whole", "outputs")
    assert_same_rows("whole/trials", TRIALS)
    assert [job.cell.id for job in open_sweep(plan(SEARCH)).jobs] == [job.cell.id for job in whole.jobs]
    assert " 0 runs to compute" in printed(f"{SEARCH} --dry-run")


def test_trials_become_results_when_a_sweep_asks_for_their_seeds(printed):
    search = f"{BASE} tune.alpha=0,0.1 tuning.runs=8 tuning.start=100"
    sweep(search)
    assert "trials" in printed("status").splitlines()[0]
    assert sweep(f"{BASE} agent.alpha=0 seeds.start=102").computed == 3
    assert list(rows().query("alpha == 0")["seed"]) == [*range(102, 107)]
    assert list(rows(TRIALS).query("alpha == 0")["seed"]) == [100, 101]
    assert sweep(search).computed == 0
    assert len(rows()) == 10


def test_a_failing_search_stops_no_other():
    write_plugin(source=PLUGIN.replace('{"w": np', '{"x": 1 / 0, "w": np'))
    done = run_sweep(plan(f"{BASE} agent=mine,q tune.alpha=0,0.1 tuning.runs=8"))
    assert [job.cell["agent"] for job in done.jobs] == ["q"]
    assert ["ZeroDivisionError" in failure for failure in done.failures] == [True]


def test_a_search_whose_trials_were_lost_names_no_winner(monkeypatch):
    sweep(f"{BASE} agent.alpha=0,0.1")
    monkeypatch.setattr(run, "run_jobs", lambda jobs, *_: {job.cell.id: "lost" for job in jobs})
    done = run_sweep(plan(f"{BASE} tune.alpha=0,0.1 tuning.runs=8"))
    assert (done.jobs, len(done.failures)) == ([], 1)


def test_a_value_on_the_command_line_takes_a_key_out_of_a_studys_search(printed):
    words = "study=resilience env.map=u_maze agent=q_lambda perception=belief noise.sigma=1 agent.alpha=0.2"
    settings = yaml.safe_load(printed(f"{words} --cfg job"))
    assert (settings["agent.alpha"], settings["tune.lambda"]) == (0.2, [0.3, 0.6, 0.9])


CLEAN = "env=grid1d noise.sigma=0.05 train.episodes=60 seeds.count=2 tuning.per_candidate=12"


def test_the_budget_grows_with_the_candidates():
    few, many = (
        sweep(f"{CLEAN} tuning.widen=false tune.alpha=range(0.1,{end},0.1)").tuning[0] for end in (0.45, 1.65)
    )
    assert [len(each.rounds[0].cells) for each in (few, many)] == [4, 16]
    assert (few.runs, many.runs) == (4 * 12, 16 * 12)


@pytest.mark.parametrize("values", ["30,100,300", "tag(log,interval(30,300))"])
def test_a_winner_at_an_edge_moves_the_edge(values):
    """At such a β the agent stops exploring before it has found the goal, so less is better."""
    words = f"{CLEAN} policy=softmax tuning.metric=mean_length tune.policy.beta={values}"
    (wide,) = sweep(words).tuning
    assert wide.tried("policy.beta")[0] < wide.job.cell["policy.beta"] < 30
    assert wide.edges == {}
    assert open_sweep(plan(words)).jobs[0].cell.id == wide.job.cell.id
    (held,) = sweep(f"{words} tuning.widen=false").tuning
    assert (held.job.cell["policy.beta"], held.edges) == (30, {"policy.beta": True})


def test_widening_stops_at_the_settings_bound_and_at_a_given_budget():
    words = f"{BASE} noise.sigma=0 agent.epsilon_decay=1 tuning.metric=mean_length"
    (outcome,) = sweep(f"{words} agent.alpha=0.5 tune.epsilon=0.7,0.85,1 tuning.runs=12").tuning
    assert (outcome.runs, outcome.edges) in [(11, {"agent.epsilon": True}), (12, {"agent.epsilon": True})]
    (outcome,) = sweep(f"{words} tune.epsilon=0.7,0.85,1").tuning
    assert outcome.job.cell["agent.epsilon"] < 0.7
    assert outcome.tried("agent.epsilon")[0] >= 0


@pytest.mark.parametrize(
    ("word", "key", "values"),
    [
        ("tune.alpha=tag(log,interval(0.001,1))", "agent.alpha", [0.001, 0.003, 0.01, 0.03, 0.1, 0.3, 1]),
        ("tune.agent.gamma=interval(0.9,1)", "agent.gamma", [0.9, 0.925, 0.95, 0.975, 1]),
        ("tune.encoding.count=tag(log,interval(1,16))", "encoding.count", [1, 2, 4, 8, 16]),
        ("tune.encoding.count=int(interval(2,4))", "encoding.count", [2, 3, 4]),
    ],
)
def test_an_interval_is_searched_from_even_steps(word, key, values):
    (job,) = plan(f"encoding=place_cells {word}").jobs
    assert [cell[key] for cell in job.search.candidates] == values


def test_a_file_and_a_mapping_write_an_interval_as_the_command_line_does(printed):
    text = "tag(log, interval(1, 100))"
    Path("conf/study").mkdir(parents=True)
    Path("conf/study/mine.yaml").write_text(f"settings:\n  policy: softmax\n  tune.policy.beta: {text}\n")
    Path("conf/again.yaml").write_text(printed("study=mine --cfg job --resolve"))
    plans = [
        compose(["policy=softmax", f"tune.policy.beta={text}"]),
        compose([{"policy": "softmax", "tune": {"policy": {"beta": text}}}]),
        compose(["study=mine"]),
        compose([], config_name="again"),
    ]
    for each in plans:
        assert [cell["policy.beta"] for cell in each.jobs[0].search.candidates] == [1, 3, 10, 30, 100]
        assert each.jobs[0].search.ranges["policy.beta"].dense


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("tune.alpha=tag(log,interval(0,1))", "above 0"),
        ("tune.alpha=interval(1,0.1)", "rising"),
        ("tune.alpha=tag(lin,interval(0.1,1))", "cannot be read"),
        ("tune.gamma=interval(0.5,2)", "from 0 to 1"),
        ("tune.normalize=interval(0,1)", "true or false"),
        ("policy=softmax tune.beta=1,3", "write tune.policy.beta"),
        ("tune.policy.beta=1,3", "needs policy=softmax"),
        ("tune.env.max_steps=10,20", "only a setting of"),
        ("tune.perception=raw,belief", "only a setting of"),
        ("tune.alpha=0.1,0.2 tune.agent.alpha=0.3,0.4", "tuned twice"),
        ("tune.alpha=0.1,0.2 tuning.runs=10 tuning.per_candidate=5", "both set"),
        ("policy=softmax policy.beta=1 tune.policy.beta=1,3", "both set and tuned"),
    ],
)
def test_a_search_that_cannot_be_meant_is_refused(words, cause):
    with pytest.raises(NoisesweepError, match=cause):
        plan(words)


def test_a_search_of_the_first_release_still_opens_marked_as_older():
    words = f"{BASE} tune.alpha=range(0,0.85,0.1)"
    stored = sweep(f"{words} tuning.runs=200 tuning.widen=false")  # that release's search
    opened = open_sweep(plan(words))
    assert [cell.id for cell in opened.outdated] == [stored.jobs[0].cell.id]


def test_widening_leaves_out_a_value_that_a_plugin_refuses():
    write_plugin(
        source=PLUGIN.replace('    return {"w"', '    assert sizes.settings.alpha <= 0.3\n    return {"w"')
    )
    (outcome,) = sweep(f"{BASE} agent=mine tuning.per_candidate=8 tune.alpha=0,0.15,0.3").tuning
    assert outcome.tried("agent.alpha") == [0, 0.15, 0.3]
