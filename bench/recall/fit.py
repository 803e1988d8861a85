"""Fits the signals' weights to what `explain` reports, and checks them on held-out histories."""

from collections.abc import Callable
from dataclasses import dataclass
from statistics import mean
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize

from harness.data import History, Question

Floats = NDArray[np.float64]

HALF_SCORE = 10  # as in internal/rank
FOLDS = 5
RIDGE = 0.002


@dataclass(frozen=True)
class Answer:
    """The results for one question, as the amount that each signal gave each."""

    fold: int
    found: list[int]
    amounts: Floats  # by result and signal
    targets: Floats  # by piece of evidence and result: 1 where the result holds it
    score: Callable[[list[int]], float]

    def score_with(self, factors: Floats) -> float:
        return self.score([self.found[i] for i in np.argsort(-self.amounts @ factors, kind="stable")])


def amounts(results: list[dict[str, Any]], signals: list[str]) -> Floats:
    sums = [HALF_SCORE * result["score"] / (1 - result["score"]) for result in results]
    shares = [[result["explain"].get(signal, 0) for signal in signals] for result in results]
    return np.asarray(np.array(shares).reshape(len(results), len(signals)) * np.array(sums)[:, None])


def targets(question: Question, history: History, found: list[int]) -> Floats:
    """A piece of evidence is a turn or, where only conversations are labelled, any turn of one."""
    rows = [[place == turn for place in found] for turn in question.turns]
    rows += [[history.turns[place]["conversation"] == name for place in found] for name in question.conversations]
    held = np.array(rows, dtype=np.float64).reshape(len(rows), len(found))
    return held[held.any(axis=1)]


def fit(answers: list[Answer], used: Floats) -> Floats:
    """Returns the factor for each present weight under which the evidence is likeliest.

    A result's chance is the softmax of the scores. Signals that are not used get 0.
    """
    answers = [a for a in answers if len(a.targets)]
    width = max(len(a.found) for a in answers)
    x = np.stack([np.pad(a.amounts, ((0, width - len(a.found)), (0, 0))) for a in answers]) * used
    present = np.arange(width) < np.array([[len(a.found)] for a in answers])
    held = np.concatenate([np.pad(a.targets, ((0, 0), (0, width - len(a.found)))) for a in answers])
    owner = np.repeat(np.arange(len(answers)), [len(a.targets) for a in answers])
    weight = 1 / np.bincount(owner)[owner] / len(answers)

    def loss(factors: Floats) -> tuple[float, Floats]:
        scores = x @ factors
        chances = np.exp(scores - scores.max(axis=1, keepdims=True)) * present
        chances /= chances.sum(axis=1, keepdims=True)
        right = held * chances[owner]
        total = right.sum(axis=1)
        slope = chances / len(answers)
        np.subtract.at(slope, owner, right * (weight / total)[:, None])
        gradient = np.tensordot(slope, x, 2) + 2 * RIDGE * factors
        return -weight @ np.log(total) + RIDGE * factors @ factors, gradient

    factors: Floats = minimize(loss, used, jac=True, method="L-BFGS-B", options={"ftol": 1e-5}).x
    return factors * used


def held_out(sets: list[list[Answer]], used: Floats) -> list[float]:
    """Returns each set's mean score, every fold being ranked with weights fitted to the others."""
    factors = [fit([a for answers in sets for a in answers if a.fold != fold], used) for fold in range(FOLDS)]
    return [100 * mean(a.score_with(factors[a.fold]) for a in answers) for answers in sets]
