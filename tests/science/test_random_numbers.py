"""The generators against NumPy's, and their numbers against theory."""

import itertools

import numpy as np
import pytest
from draws import Stream, normal_vectors, split_mix
from lab import Compiled, assert_mean
from numpy.testing import assert_array_equal
from scipy import stats

from noisesweep.kernels.random import Purpose, bits, fill_bits, fill_uniform, normal, reseed, stream, uniform

UNLIKELY = 1e-5


def normals(count, seed=0, purpose=Purpose.OBSERVATION, size=49, stage=0):
    return np.array(list(itertools.islice(normal_vectors(seed, purpose, size, stage), count)))


def draw_each_kind(me):
    reseed(me.source, me.seed, me.stage)
    fill_bits(me.source, me.words)
    fill_uniform(me.source, me.vector)
    for i in range(len(me.singles)):
        me.singles[i] = uniform(me.source)
        me.halves[i] = bits(me.source)
    for i in range(len(me.normals)):
        me.normals[i] = normal(me.source)


def drawn(seed, purpose=Purpose.AGENT, stage=0):
    sizes = {"vector": 13, "singles": 50, "halves": 50, "normals": 2000}
    arrays = {name: np.zeros(size) for name, size in sizes.items()} | {"words": np.zeros(64, np.uint64)}
    return Compiled(draw_each_kind, source=stream(purpose), seed=seed, stage=stage, **arrays)()


def test_the_seeding_hash_is_splitmix64():
    assert split_mix(0) == 0xE220A8397B1DCDAF


def test_purposes_keep_their_numbers():
    names = "EXPLORATION CHOICE TRANSITION START AGENT OBSERVATION DROPOUT REWARD NOISE_PLUGIN PERCEPTION"
    assert [Purpose[name] for name in names.split()] == list(range(10))


@pytest.mark.parametrize(("seed", "purpose", "stage"), [(0, 0, 0), (1, 5, 0), (2**62, 9, 1)])
def test_a_stream_is_eight_of_numpys_sfc64(seed, purpose, stage):
    ours, numpys = drawn(seed, purpose, stage), Stream(seed, purpose, stage)
    assert_array_equal(ours["words"], numpys.words(64))
    assert_array_equal(ours["vector"], numpys.uniforms(13))
    pairs = [(numpys.uniform(), numpys.bits()) for _ in range(50)]
    assert list(zip(ours["singles"], ours["halves"], strict=True)) == pairs


def test_the_first_draws_of_successive_seeds_are_uniform_and_unrelated():
    first = np.array([drawn(seed)["vector"] for seed in range(1000)])
    assert stats.kstest(first.ravel(), "uniform").pvalue > UNLIKELY
    assert_mean((first[1:] - 0.5) * (first[:-1] - 0.5), 0)


def test_single_normals_are_normal():
    samples = np.concatenate([drawn(seed)["normals"] for seed in range(50)])
    assert stats.kstest(samples, "norm").pvalue > UNLIKELY


def test_moments_and_tails():
    x = normals(100_000).ravel()
    for power, moment in enumerate([0, 1, 0, 3, 0, 15], 1):
        assert_mean(x**power, moment)
    edges = np.array([-np.inf, *np.arange(-4.25, 4.3, 0.25), np.inf])
    assert (
        stats.chisquare(np.histogram(x, edges)[0], len(x) * np.diff(stats.norm.cdf(edges))).pvalue > UNLIKELY
    )
    assert stats.binomtest(int((abs(x) > 4).sum()), len(x), 2 * stats.norm.sf(4)).pvalue > UNLIKELY


def assert_uncorrelated(*blocks):
    """No two columns are correlated, nor are their squares."""
    columns = np.hstack(blocks)
    for x in (columns, columns**2):
        r = np.corrcoef(x.T)[np.triu_indices(x.shape[1], 1)]
        assert abs(r).max() * np.sqrt(len(x)) < stats.norm.isf(UNLIKELY / len(r) / 2)


@pytest.mark.parametrize("size", [20, 49, 130])
def test_features_and_steps_are_independent(size):
    x = normals(60_000, size=size)
    assert_uncorrelated(x[0::3], x[1::3], x[2::3])
    assert abs(x.std(axis=0) - 1).max() < 5 / np.sqrt(2 * len(x))


def test_seeds_purposes_and_stages_are_independent():
    others = {"seed": 1}, {"seed": 2**32}, {"purpose": Purpose.REWARD}, {"stage": 1}
    assert_uncorrelated(normals(20_000), *(normals(20_000, **other) for other in others))
