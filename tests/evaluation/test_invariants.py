import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import expit, logit
from sklearn.metrics import log_loss, roc_auc_score

from woelib import compare, evaluate
from woelib.evaluation import curves, tally

seeds = st.integers(0, 10_000)


def study(seed, rows=300, bits=2.0, varying=False):
    rng = np.random.default_rng(seed)
    prior = rng.uniform(0.2, 0.6, rows) if varying else np.full(rows, 0.4)
    y = rng.random(rows) < prior
    nats = bits * np.log(2)
    return y, expit(logit(prior) + rng.normal((2 * y - 1) * nats, np.sqrt(2 * nats))), prior


@pytest.mark.parametrize("method", ["firth", "wevid"])
@given(seeds, st.booleans())
def test_the_identity_and_a_concave_roc_curve(method, seed, varying):
    model = evaluate(*study(seed, 600, varying=varying), method).distribution
    assert model.sizes == pytest.approx((1, 1))
    np.testing.assert_allclose(model.cases, np.exp(model.values) * model.controls, 1e-7, 1e-300)
    assert np.diff(model.sensitivity(np.linspace(0, 1, 200)), 2).max() < 1e-9


@given(seeds, st.booleans(), st.floats(0.001, 0.99), st.floats(0.3, 3))
def test_what_cannot_change_lambda(seed, varying, other_prior, stretch):
    y, p, prior = study(seed, varying=varying)
    expected = pytest.approx(evaluate(y, p, prior).lambda_bits.to_dict(), abs=1e-6)
    order = np.random.default_rng(seed).permutation(len(y))
    moved = expit(logit(prior) + logit(other_prior) - logit(0.4))
    x = logit(p) - logit(prior)
    for result in (
        evaluate(y[order], p[order], prior[order]),
        evaluate(y, expit(x + logit(moved)), moved),
        evaluate(y, expit(stretch * x + logit(prior)), prior),
        evaluate(~y, 1 - p, 1 - prior),
    ):
        assert result.lambda_bits.to_dict() == expected


@given(seeds, st.integers(1, 6))
def test_crude_measures_agree_with_scikit_learn(seed, decimals):
    y, p, prior = study(seed, varying=True)
    p = p.round(decimals).clip(0.01, 0.99)
    result = evaluate(y, p, prior)
    assert result.crude_c.value == pytest.approx(roc_auc_score(y, p))
    assert result.log_likelihood == pytest.approx(-log_loss(y, p, normalize=False))
    assert 0 <= result.min_cllr <= result.cllr


@given(seeds)
def test_the_observed_table_is_a_count_at_the_cut(seed):
    y, p, _ = study(seed)
    (threshold,) = evaluate(y, p, risk=0.3, prevalence=0.1).thresholds
    assert threshold.bayes_factor == pytest.approx(27 / 7)
    assert threshold.observed.counts[:2] == (sum(p[y] > threshold.cut), sum(p[~y] > threshold.cut))
    tp, fp = 0.1 * threshold.model.sensitivity, 0.9 * (1 - threshold.model.specificity)
    assert threshold.to_dict()["ppv"] == pytest.approx(tp / (tp + fp))


@pytest.mark.parametrize("varying", [False, True])
def test_comparing_with_no_information_gives_lambda_and_its_error(varying):
    y, p, prior = study(1, varying=varying)
    result = evaluate(y, p, prior)
    change = compare(evaluate(y, prior, prior), result).lambda_bits
    assert change.value == result.lambda_bits.value
    assert (change.high - change.value) / 1.959964 == pytest.approx(result.lambda_se_bits)
    assert compare(result, result).lambda_bits.to_dict() == {"value": 0, "low": 0, "high": 0}


@pytest.mark.parametrize("kind", ["one prior", "a prior per row", "skewed score", "wevid"])
def test_large_samples_lose_nothing_to_binning(kind, monkeypatch):
    y, p, prior = study(2, 40_000, varying=kind == "a prior per row")
    given = {"score": p / (1 - p)} if kind == "skewed score" else {"probability": p, "prior": prior}
    given["method"] = "wevid" if kind == "wevid" else "firth"
    quick = evaluate(y, **given).lambda_bits
    monkeypatch.setattr(tally, "COARSE_BINS", 10**6)
    assert quick.to_dict() == pytest.approx(evaluate(y, **given).lambda_bits.to_dict(), abs=2e-4)
    assert quick.value == pytest.approx(2, abs=0.1)


def test_drawn_densities_keep_the_identity():
    found = curves.densities(evaluate(*study(3)))
    np.testing.assert_allclose(found.model[0], 2**found.bits * found.model[1])
    assert np.trapezoid(found.model[0], found.bits) == pytest.approx(1, abs=0.02)


def test_calibration_groups_and_net_benefit():
    y, p = [1] * 30 + [0] * 10 + [1] * 10 + [0] * 50, [0.6] * 40 + [0.3] * 60
    result = evaluate(y, p)
    groups = [x for risk, share in curves.calibration(result) for x in (risk, share.value)]
    assert groups == pytest.approx([0.3, 1 / 6, 0.6, 0.75])
    # Only the upper group is treated: 30 true and 10 false positives in 100, at even odds.
    assert curves.decision_curve(result, np.array([0.5])) == pytest.approx([0.2], abs=0.01)
