"""Bias and coverage of both estimators, on simulated studies whose true Λ is known.

    python benchmarks/simulation.py [--studies 1000]

Prints Markdown tables, and exits with status 1 if the default estimator misses a target.
"""

import argparse
import sys
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import digamma, expit, logit
from scipy.stats import norm

import woelib
from woelib.text import markdown_table

BIT = np.log(2)
Study = dict[str, Any]


@dataclass(frozen=True)
class Scenario:
    name: str
    # The true Λ in cases and in controls, in bits. Λ weights them by each study's share of cases.
    truth: tuple[float, float]
    draw: Callable[[np.random.Generator], Study]


def gaussian_weights(rng: np.random.Generator, y: Any, bits: float) -> Any:
    return rng.normal((2 * y - 1) * bits * BIT, np.sqrt(2 * bits * BIT))


def gaussian(name: str, bits: float, rows: int, share: float = 0.5, **twist: float) -> Scenario:
    def draw(rng: np.random.Generator) -> Study:
        y = rng.random(rows) < share
        w = gaussian_weights(rng, y, bits)
        if twist.get("exponential"):
            return {"outcome": y, "score": np.exp(w)}
        prior = twist.get("prior", share)
        p = expit(logit(prior) + twist.get("stretch", 1) * w)
        return {"outcome": y, "probability": p, "prior": prior}

    return Scenario(name, (bits, bits), draw)


def levels(name: str, in_cases: list[float], in_controls: list[float], rows: int) -> Scenario:
    w = np.log(np.divide(in_cases, in_controls))

    def draw(rng: np.random.Generator) -> Study:
        y = rng.random(rows) < 0.5
        level = np.where(y, *(rng.choice(len(w), rows, p=p) for p in (in_cases, in_controls)))
        if len(w) > 2:
            return {"outcome": y, "score": level}
        return {"outcome": y, "probability": expit(w[level]), "prior": 0.5}

    return Scenario(name, (w @ in_cases / BIT, -w @ in_controls / BIT), draw)


def screening(rng: np.random.Generator) -> Study:
    prior = 1 - np.exp(-0.05 * rng.choice([0.5, 1, 2, 5], 2000))
    y = rng.random(2000) < prior
    p = expit(logit(prior) + gaussian_weights(rng, y, 2))
    return {"outcome": y, "probability": p, "prior": prior}


def unequal_spread() -> Scenario:
    def draw(rng: np.random.Generator) -> Study:
        y = rng.random(300) < 0.5
        return {"outcome": y, "score": rng.normal(1.5 * y, 1 + y)}

    in_cases = np.log(1 / 2) + (4 + 1.5**2) / 2 - 0.5
    in_controls = np.log(2) + (1 + 1.5**2) / 8 - 0.5
    return Scenario("Score twice as spread in cases", (in_cases / BIT, in_controls / BIT), draw)


def spike_at_zero() -> Scenario:
    def draw(rng: np.random.Generator) -> Study:
        y = rng.random(300) < 0.5
        return {"outcome": y, "score": np.maximum(rng.normal(1.5 * y - 1), 0)}

    x = np.linspace(0, 12, 120_001)
    f1, f0, z1, z0 = norm.pdf(x, 0.5), norm.pdf(x, -1), norm.cdf(-0.5), norm.cdf(1)
    w, w_zero = np.log2(f1 / f0), np.log2(z1 / z0)
    truth = (z1 * w_zero + np.trapezoid(f1 * w, x), -z0 * w_zero - np.trapezoid(f0 * w, x))
    return Scenario("Score with a large spike at zero", truth, draw)


def gamma_score() -> Scenario:
    def draw(rng: np.random.Generator) -> Study:
        y = rng.random(300) < 0.3
        return {"outcome": y, "score": rng.gamma(2 + 2 * y)}

    # W = 2 log x − log 6, and the mean of log x is the digamma function of the shape.
    in_cases, in_controls = (2 * digamma(np.array([4, 2])) - np.log(6)) / BIT
    return Scenario("Gamma score, shape 4 against 2", (in_cases, -in_controls), draw)


TARGETS = [
    gaussian("Gaussian, 1 bit, 100 rows", 1, 100),
    gaussian("Gaussian, 0.5 bits, 300 rows", 0.5, 300),
    gaussian("Gaussian, 2 bits, 300 rows", 2, 300),
    gaussian("Gaussian, 6 bits, 1,000 rows", 6, 1000),
    gaussian("Log-normal score, 2 bits, 300 rows", 2, 300, exponential=1),
    gaussian("3% outcome, 2 bits, 2,000 rows", 2, 2000, 0.03),
    gaussian("Overconfident ×2, 2 bits, 300 rows", 2, 300, stretch=2),
    gaussian("Case-control, 2% prior, 2 bits, 300 rows", 2, 300, prior=0.02),
    levels("Binary test, 300 rows", [0.2, 0.8], [0.85, 0.15], 300),
    levels(
        "Five-level score, 300 rows", [0.05, 0.1, 0.2, 0.3, 0.35], [0.4, 0.28, 0.18, 0.1, 0.04], 300
    ),
    Scenario("Unequal screening intervals, 2 bits, 2,000 rows", (2, 2), screening),
]
LIMITS = [
    levels("Binary test, 1 false negative expected, 200 rows", [0.01, 0.99], [0.9, 0.1], 200),
    gaussian("Gaussian, 6 bits, 100 rows", 6, 100),
    gaussian("About 15 cases in 300 rows, 2 bits", 2, 300, 0.05),
    unequal_spread(),
    spike_at_zero(),
    gamma_score(),
]
# The baseline's Λ, the bits that an independent marker adds, and the number of rows.
GAINS = [(1, 1, 300), (2, 0.5, 300), (2, 1, 1000)]


def covers(estimate: woelib.Estimate, truth: float) -> float:
    return np.nan if estimate.low is None else float(estimate.low <= truth <= estimate.high)


def one_study(scenario: Scenario, seed: tuple[int, int]) -> list[float]:
    """The default's error and whether its three intervals cover, then the published one's error."""
    study = scenario.draw(np.random.default_rng(seed))
    share = study["outcome"].mean()
    truth = share * scenario.truth[0] + (1 - share) * scenario.truth[1]
    found = [np.nan] * 5
    for method in ("firth", "wevid"):
        try:
            result = woelib.evaluate(**study, method=method)
        except ValueError:
            continue
        found[0 if method == "firth" else 4] = result.lambda_bits.value - truth
        if method == "firth":
            estimates = (result.lambda_bits, result.lambda_cases_bits, result.lambda_controls_bits)
            found[1:4] = map(covers, estimates, (truth, *scenario.truth))
    return found


def one_gain(base: float, gain: float, rows: int, seed: tuple[int, int]) -> list[float]:
    rng = np.random.default_rng(seed)
    y = rng.random(rows) < 0.5
    w = gaussian_weights(rng, y, base)
    models = (woelib.evaluate(y, expit(x)) for x in (w, w + gaussian_weights(rng, y, gain)))
    change = woelib.compare(*models).lambda_bits
    return [change.value - gain, covers(change, gain)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--studies", type=int, default=1000)
    studies = range(parser.parse_args().studies)
    met = True

    header = ["Scenario", "Failures", "Bias, bits", "Coverage", "Of Λ₁, Λ₀"]
    for scenarios in (TARGETS, LIMITS):
        rows = [[*header, "wevid: refusals", "wevid: bias"]]
        for number, scenario in enumerate(scenarios):
            found = np.array([one_study(scenario, (number, i)) for i in studies])
            bias, overall, cases, controls = np.nanmean(found[:, :4], axis=0)
            failures, refusals = np.isnan(found[:, [0, 4]]).sum(axis=0)
            published = f"{np.nanmean(found[:, 4]):+.3f}" if refusals < len(studies) else ""
            rows.append(
                [scenario.name, str(failures), f"{bias:+.3f}", f"{overall:.1%}",
                 f"{cases:.0%}, {controls:.0%}", str(refusals), published]
            )  # fmt: skip
            if scenarios is TARGETS:
                met &= failures == 0 and abs(bias) <= 0.05 and 0.92 <= overall <= 0.98
        print(markdown_table(rows), end="\n\n")

    rows = [["ΔΛ", "Bias, bits", "Coverage"]]
    for number, (base, gain, size) in enumerate(GAINS):
        found = [one_gain(base, gain, size, (100 + number, i)) for i in studies]
        bias, coverage = np.mean(found, axis=0)
        rows.append([f"{gain} added to {base}, {size:,} rows", f"{bias:+.3f}", f"{coverage:.1%}"])
        met &= abs(bias) <= 0.05 and 0.92 <= coverage <= 0.98
    print(markdown_table(rows))
    sys.exit(0 if met else "A target was missed.")


if __name__ == "__main__":
    main()
