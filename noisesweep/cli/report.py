"""Write a sweep's report, and print its findings."""

from noisesweep.config.plan import Plan
from noisesweep.report.build import build
from noisesweep.report.publish import publish


def run(plan: Plan, seed: int | None = None) -> None:
    report = build(plan, seed)
    page = publish(report, plan)
    for finding in report.findings:
        print(f"- {finding}")
    print(f"Report: {page}")
