"""List what a store holds."""

from noisesweep import engine, seeds
from noisesweep.cli.text import counted, print_table
from noisesweep.config.plan import Plan, show
from noisesweep.config.settings import column
from noisesweep.errors import NoisesweepError
from noisesweep.store.store import Store


def run(plan: Plan) -> None:
    if plan.name != "default":
        raise NoisesweepError(
            "status takes only output=; to see what a sweep has stored, add --dry-run to it"
        )
    store, configs, rows = Store(plan.output), [], []
    for cell, parts in store.parts().items():
        intact = []
        for part in parts:
            if damage := store.damage(part):
                print(f"Damaged: {damage}; the sweep that made it will compute its runs again.")
            else:
                intact.append(part)
        if intact:
            provenance = store.provenance(store.root / "runs" / intact[0].name)
            stored = seeds.union(part.seeds for part in intact)
            configs.append(provenance["config"])
            old = "" if provenance["engine"] == engine.VERSION else str(provenance["engine"])
            rows.append(
                {
                    "runs": f"{seeds.count(stored):,}",
                    "seeds": seeds.describe(stored),
                    "old engine": old,
                    "cell": cell,
                }
            )
    if not rows:
        return print(f"{plan.output} holds no runs.")
    keys = dict.fromkeys(key for config in configs for key in config)
    values = {key: {show(config[key]) for config in configs if key in config} for key in keys}
    differing = [key for key in keys if len(values[key]) > 1 or key in ("env", "agent")]
    rows = [
        {column(key): show(config.get(key)) for key in differing} | row
        for config, row in zip(configs, rows, strict=True)
    ]
    print_table(sorted(rows, key=lambda row: list(row.values())))
    common = " ".join(
        f"{key}={min(values[key])}" for key in keys if key not in differing and values[key] != {"-"}
    )
    print(f"\nWherever they apply: {common}\n{counted(len(rows), 'cell')} in {plan.output}.")
