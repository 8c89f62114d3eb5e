"""The one judge of the papers' qualitative claims. A claim is a list of comparisons."""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import pandas as pd
from numpy.typing import ArrayLike

from noisesweep.report.document import Report, Table
from noisesweep.report.lineup import joined
from noisesweep.report.statistics import present, sem
from noisesweep.studies.papers import Mean

HOLDS, FAILS, UNRESOLVED, UNTESTED = "holds", "does not hold", "unresolved", "not tested"
COUNTED = {  # after one, and after more
    HOLDS: ("holds", "hold"),
    FAILS: ("does not hold", "do not hold"),
    UNRESOLVED: ("is unresolved", "are unresolved"),
    UNTESTED: ("lacks the runs for a test", "lack the runs for a test"),
}
FEWEST_RUNS = 50  # fewer can easily miss a failure of one run in ten, and then the SEM is far too small


class Comparison(NamedTuple):
    lead: float = math.nan  # in standard errors, for the claim; NaN if runs are lacking
    evidence: str = ""
    strict: bool = True  # if not, one side is only claimed to be no worse


class Judgement(NamedTuple):
    verdict: str
    evidence: str


def mean_of(values: ArrayLike) -> Mean:
    numbers = present(values)
    error = float(sem(numbers)) if len(numbers) >= FEWEST_RUNS else math.nan
    return Mean(float(numbers.mean()) if len(numbers) else math.nan, error)


def lead(greater: Mean, lesser: Mean) -> float:
    """By how many standard errors the first exceeds the second."""
    error = math.hypot(greater.error, lesser.error)
    if not math.isnan(error) and math.isclose(greater.value, lesser.value):
        return 0.0
    return (greater.value - lesser.value) * (1 / error if error else math.inf)


def fact(true: bool, evidence: str) -> Comparison:
    """One that has no sampling error."""
    return Comparison(math.inf if true else -math.inf, evidence)


def rule(margin: float) -> str:
    return (
        f"One side of a comparison beats the other if it is better by over {margin:g} standard errors of"
        f" their difference, on at least {FEWEST_RUNS} runs. A claim holds if all its comparisons do, does"
        " not hold if one is clearly reversed, and is otherwise unresolved."
    )


def judge(comparisons: Sequence[Comparison], margin: float) -> Judgement:
    """The evidence is the count, and the comparison that is least kind to the claim."""
    if not (made := [each for each in comparisons if not math.isnan(each.lead)]):
        return Judgement(UNTESTED, "")
    met = sum(each.lead > (margin if each.strict else -margin) for each in made)
    weakest, lacking = min(made, key=lambda each: each.lead), len(comparisons) - len(made)
    if weakest.lead < -margin:
        verdict = FAILS
    else:
        verdict = UNTESTED if lacking else HOLDS if met == len(made) else UNRESOLVED
    missing = f", and {lacking} lack runs" if lacking else ""
    count = f"{met} of {len(made)} comparisons agree{missing}."
    return Judgement(verdict, f"{count} The weakest is {weakest.evidence}.")


def report(
    claims: Mapping[str, Sequence[Comparison]], margin: float, caption: str, **columns: Sequence[str]
) -> Report:
    verdicts, evidence = zip(*(judge(each, margin) for each in claims.values()), strict=True)
    data = pd.DataFrame({"claim": list(claims), "verdict": verdicts, **columns, "evidence": evidence})
    totals = joined(
        f"{count} {wordings[count > 1]}"
        for name, wordings in COUNTED.items()
        if (count := verdicts.count(name))
    )
    failed = data[data["verdict"] == FAILS].to_dict("records")
    findings = [
        f"Of {len(claims)} qualitative claims, {totals}.",
        *(f"“{row['claim'].rstrip('.')}” does not hold. {row['evidence']}" for row in failed),
    ]
    return Report(findings, [Table("claims", "Claims", f"{caption} {rule(margin)}", data)])
