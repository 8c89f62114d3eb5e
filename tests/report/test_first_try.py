"""The revaluation study's tests of the first try."""


def test_a_planner_passes_and_a_habit_fails(reported):
    findings, tables, _ = reported(
        "study=revaluation env.map=policy_revaluation agent=q,model_based agent.alpha=0.3 noise.sigma=0"
        " seeds.count=4"
    )
    passed = tables["first_try"].set_index("agent")["passed_percent"]
    assert passed.to_dict() == {"Q": 0, "Model-based": 100}  # Q is as quick, but to the lesser goal
    assert "Model-based passes up to σ=0; Q fails (0 % of runs pass at σ=0)." in findings
    assert "in 1 of 1 tests for Model-based, and in 0 of 1 tests for Q." in findings
    assert "recovery" not in tables
