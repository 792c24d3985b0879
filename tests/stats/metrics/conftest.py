import numpy as np
import pytest
from scipy.special import expit


@pytest.fixture
def patients():
    """Makes labels, and the true risks from which they were drawn."""

    def make(count, seed=0):
        rng = np.random.default_rng(seed)
        risk = expit(rng.normal(-1.8, 1.1, count))
        return (rng.random(count) < risk).astype(int), risk

    return make


@pytest.fixture
def follow_up():
    """Makes times with many ties, their status, and sampling weights."""

    def make(count, seed=0):
        rng = np.random.default_rng(seed)
        return rng.integers(0, 12, count).astype(float), rng.integers(0, 3, count), rng.uniform(0.2, 3, count)

    return make
