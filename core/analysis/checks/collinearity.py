"""How much each term repeats the others."""

import numpy as np

from core.engine.problem import Problem
from core.table import Floats


def variance_inflation(problem: Problem) -> dict[str, float | None]:
    """Each term's VIF: 1 / (1 − R²) of a fit of it from the other terms. None where that R² is 1."""
    terms, design = problem.recipe.terms, problem.design
    independent = [j for j in range(len(terms)) if j not in design.determined]
    factor = problem.factor.keeping(independent) if design.determined else problem.factor
    inflations = inflation(factor.triangle[:-1, :-1])
    tied = {cause for j in design.determined for cause in design.dependencies[terms[j]]}
    found = {terms[j]: float(value) for j, value in zip(independent, inflations, strict=True)}
    return {term.name: None if term in tied else found.get(term) for term in problem.all_terms}


def inflation(triangle: Floats) -> Floats:
    """The diagonal of the inverse correlation matrix, from a triangular factor of the covariance."""
    return np.square(np.linalg.inv(triangle / np.linalg.norm(triangle, axis=0))).sum(axis=1)
