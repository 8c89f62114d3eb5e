"""What a user wrote in or about a map is never dropped in silence."""

from pathlib import Path

import pytest
from harness import sweep

import noisesweep
from noisesweep.sweep import run

SMALL = "agent=random train.episodes=2 seeds.count=2"
OWN = "map: S.2.G\nlegend: {2: {temperature: 2}}\n"


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (OWN, "noise.T=0,3"),
        (OWN, "noise=none,hot"),
        (OWN, "test.episodes=1 test.noise.T=0,3"),
        ("map: S.HG\nlegend: {H: {temperature: 2}}", "noise.T=1,2"),
    ],
)
@pytest.mark.parametrize("option", ["", "--dry-run"])
def test_a_temperature_that_heats_no_square_is_refused(text, words, option, printed):
    Path("own.yaml").write_text(text)
    with pytest.raises(noisesweep.NoisesweepError, match=r"noise\.T would do nothing on own"):
        printed(f"env.map=own.yaml {SMALL} {words} {option}")


def test_it_is_enough_that_one_world_or_square_takes_it():
    Path("own.yaml").write_text(OWN)
    Path("mended.yaml").write_text(OWN.replace("legend: {", "legend: {'.': {heated: true}, "))
    for words in ("own.yaml noise.T=1", "own.yaml,grid1d noise.T=0,3", "mended.yaml noise.T=0,3"):
        assert sweep(f"env.map={words} {SMALL}").computed


def test_runs_stored_under_such_a_temperature_still_load(monkeypatch):
    Path("own.yaml").write_text(OWN)
    words = f"env.map=own.yaml noise.T=0,3 {SMALL}"
    with monkeypatch.context() as earlier:
        earlier.setattr(run, "refuse_idle_heat", lambda jobs: None)
        sweep(words)
    assert list(noisesweep.load_runs(*words.split())["T"]) == [0, 0, 3, 3]


def test_maps_that_differ_only_in_regions_are_refused_unless_a_test_tells_them_apart():
    for name in "SG":
        Path(f"{name}.yaml").write_text(f"map: S..G\nregions: {{end: {name}}}\n")
    words = f"env.map=S.yaml,G.yaml {SMALL}"
    with pytest.raises(noisesweep.NoisesweepError, match="S and G differ only in their regions"):
        sweep(words)
    assert sweep(f"{words} test.episodes=1").computed == 4
