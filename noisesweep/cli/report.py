"""Write a sweep's report and print its findings or, if no sweep is named, list the store's."""

from noisesweep.cli import stored_sweeps
from noisesweep.config.layers import is_launch
from noisesweep.config.plan import Plan
from noisesweep.config.reporting.words import key_of
from noisesweep.store.log import logged
from noisesweep.studies import build_report
from noisesweep.sweep.run import is_stored


def run(plan: Plan, seed: int | None = None) -> None:
    is_bare = all(map(is_launch, map(key_of, plan.overrides))) and not plan.config_name and seed is None
    if is_bare and (lines := stored_sweeps.lines(plan)):
        print(*lines, sep="\n")
        # No keys also name a sweep, the default one. If it was run here, the report says what it lacks.
        if not (any(not (s.overrides or s.config_name) for s in logged(plan.output)) or is_stored(plan)):
            return
        print("\nThe report of the sweep with no keys:")
    from noisesweep.report.publish import publish  # Matplotlib is slow to import

    report = build_report(plan, seed)
    page = publish(report, plan)
    for finding in report.findings:
        print(f"- {finding}")
    print(f"Report: {page}")
