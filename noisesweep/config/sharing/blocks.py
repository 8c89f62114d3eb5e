"""A sweep's points as a study would give them: shared settings, and few blocks, in the same order."""

from noisesweep.config.layers import RIVALS, Axes, Values, twin

WORLD = {"env.gym", "env.gym_options"}


def factored(points: list[Values]) -> tuple[Values, list[Values]]:
    """No blocks, if the points are all alike."""
    points = list({repr(point): point for point in points}.values())
    shared = _shared(points)
    blocks: list[Axes] = [{k: [v] for k, v in point.items() if k not in shared} for point in points]
    while len(fewer := _joined(blocks)) < len(blocks):
        blocks = fewer
    plain = [{key: axis if len(axis) > 1 else axis[0] for key, axis in block.items()} for block in blocks]
    return shared, plain if any(plain) else []


def _shared(points: list[Values]) -> Values:
    """The keys that have one value. A point that lacks a part's key does not mind it."""
    values = {key: value for point in points for key, value in point.items()}

    def is_shared(key: str) -> bool:
        minded = (
            key.startswith(("tune.", "test.")) or key in (*WORLD, *sum(RIVALS, ())) or twin(key) in values
        )
        return all(point[key] == values[key] if key in point else not minded for point in points)

    shared = {key: value for key, value in values.items() if is_shared(key)}
    # Options go with their world, and the order of tuned keys is that of a search's candidates.
    together = (WORLD & values.keys(), {key for key in values if key.startswith("tune.")})
    apart = {key for keys in together if keys - shared.keys() for key in keys}
    return {key: value for key, value in shared.items() if key not in apart}


def _joined(blocks: list[Axes]) -> list[Axes]:
    """Neighbours that differ in one key become one, if that key can be its slowest axis."""
    found = [blocks[0]]
    for block in blocks[1:]:
        last = found[-1]
        differing = [key for key in last if last[key] != block.get(key)]
        if last.keys() == block.keys() and len(differing) == 1 and not differing[0].startswith("tune."):
            key = differing[0]
            axes = [[name for name in each if len(each[name]) > 1] for each in (last, block)]
            first, second = (names[names[:1] == [key] :] for names in axes)
            if first == second and key not in first:
                found[-1] = {key: []} | last | {key: last[key] + block[key]}
                continue
        found.append(block)
    return found
