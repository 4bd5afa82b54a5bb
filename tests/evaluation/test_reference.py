"""Values from R wevid 0.6.2 and pROC, and from a separate prototype of the default estimator."""

import json

import pytest

import woelib
from woelib import datasets

NAMES = ["cleveland", "pima", "fitonly"]


def run(name, method, prior=True):
    data = datasets.wevid(name)
    return woelib.evaluate(
        data["y"], data["posterior.p"], data["prior.p"] if prior else None, method
    )


WEVID = [
    (lambda r: r.cases, (137, 268, 101), 0),
    (lambda r: r.controls, (160, 500, 141), 0),
    (lambda r: r.crude_c.value, (0.8954835766, 0.8366343284, 0.8925988344), 1e-8),
    (lambda r: r.crude_lambda_bits, (2.4933860551, 1.3278450316, 3.0841147650), 1e-8),
    (lambda r: r.log_likelihood, (-119.18, -364.32, -73.26), 0.006),
    (lambda r: r.recalibrated_log_likelihood, (-118.69, -364.25, -73.19), 0.006),
    (lambda r: r.fit.steps.bic_gain, (1.95, 15.93, 34.95), 0.05),
    (lambda r: len(set(r.fit.steps.pooled.variances)), (1, 1, 2), 0),
    (lambda r: r.model_c, (0.8991409, 0.8317848, 0.9242600), 0.001),
    (lambda r: r.lambda_bits.value, (2.2637960, 1.2915792, 2.8954771), 0.005),
    (lambda r: r.thresholds[0].controls_below, (0.956, 0.952, 0.961), 0.002),
    (lambda r: r.thresholds[0].cases_below, (0.413, 0.597, 0.227), 0.002),
]
FIRTH = [
    (lambda r: r.calibration_slope, (0.89066, 0.96953, 0.94302), 1e-5),
    (lambda r: r.lambda_bits.value, (2.19333, 1.26607, 2.80621), 1e-5),
    (lambda r: r.lambda_se_bits, (0.34515, 0.15522, 0.41031), 1e-5),
    (lambda r: r.lambda_bits.low, (1.56902, 0.98013, 2.05964), 1e-5),
    (lambda r: r.lambda_bits.high, (2.92196, 1.58857, 3.66801), 1e-5),
    (lambda r: r.lambda_cases_bits.value, (2.44456, 1.34619, 3.40571), 1e-5),
    (lambda r: r.lambda_controls_bits.value, (1.97821, 1.22313, 2.37678), 1e-5),
    (lambda r: r.model_c, (0.89627, 0.82966, 0.92099), 1e-5),
    (lambda r: r.thresholds[0].cases_below, (0.39392, 0.59005, 0.22481), 1e-5),
    (lambda r: r.thresholds[0].controls_below, (0.94964, 0.94965, 0.95893), 1e-5),
    (lambda r: r.crude_c.low, (0.8593469, 0.8083496, 0.8382429), 1e-7),
    (lambda r: r.crude_c.high, (0.9316202, 0.8649191, 0.9469547), 1e-7),
]


@pytest.mark.parametrize(("method", "table"), [("wevid", WEVID), ("firth", FIRTH)])
@pytest.mark.parametrize("name", NAMES)
def test_the_three_data_sets(wevid_data, name, method, table):
    result = run(name, method)
    assert result.form == "linear"
    for read, expected, tolerance in table:
        assert read(result) == pytest.approx(expected[NAMES.index(name)], abs=tolerance, rel=0)


def test_with_no_prior(wevid_data):
    found = [run(name, "firth", prior=False).lambda_bits.value for name in NAMES]
    assert found == pytest.approx([2.16845, 1.25701, 2.78031], abs=1e-5)


def test_the_cleveland_steps(wevid_data):
    result = run("cleveland", "wevid")
    steps = result.fit.steps
    assert result.fit.line[:2] == pytest.approx((-0.01169844, 0.89992718), abs=1e-8)
    assert (*steps.bic_one, *steps.bic_two) == pytest.approx(
        (-572.020, -572.806, -574.648, -568.226), abs=0.001
    )
    assert [*steps.pooled.means, steps.pooled.variances[0]] == pytest.approx(
        [-1.3687, 2.5351, 1.5847], abs=1e-4
    )
    found = [x for kernels in steps.kernels for kernel in kernels for x in kernel]
    assert found == pytest.approx([41, 0.3537, 96, 0.4197, 149, 0.4974, 11, 0.4160], abs=0.001)
    assert (result.cllr, result.min_cllr) == pytest.approx((0.5802656, 0.5262587), abs=1e-7)


def test_cllr_of_constant_ratios():
    result = woelib.evaluate([1, 1, 0, 0], [0.75, 0.75, 0.25, 0.25])
    assert (result.cllr, result.min_cllr) == pytest.approx((0.4150375, 0), abs=1e-7)


def test_two_scores_compared(woelib_command, asah):
    options = "--outcome outcome --case Poor --score wfns --score s100b --json"
    found = json.loads(woelib_command("evaluate", asah, *options.split()).stdout)
    wfns, s100b = found["models"].values()
    (change,) = found["comparisons"]
    assert (wfns["form"], s100b["form"]) == ("ranks", "linear")
    for estimate, expected, tolerance in [
        (wfns["lambda_bits"], (1.17447, 0.57849, 1.97928), 1e-5),
        (s100b["lambda_bits"], (0.71980, 0.26138, 1.40556), 1e-5),
        (s100b["crude_c"], (0.7313686, 0.6301182, 0.8326189), 1e-7),
        (change["crude_c"], (-0.0923103, -0.1742144, -0.0104062), 1e-7),
    ]:
        assert list(estimate.values()) == pytest.approx(expected, abs=tolerance)
    assert change["crude_c_p_value"] == pytest.approx(0.02717578, abs=1e-8)
