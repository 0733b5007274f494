import numpy as np
import pandas as pd
import pytest


@pytest.fixture(scope="session")
def flats():
    """Made up. A fifth of the ages are blank."""
    rng = np.random.default_rng(3)
    frame = pd.DataFrame({"Id": range(1, 201), "area": rng.uniform(30, 150, 200).round()})
    frame["age"] = rng.uniform(1, 80, 200).round()
    frame["town"] = rng.choice(["Ash", "Elm", "Oak"], 200)
    frame["year"] = rng.choice([2003, 2004, 2005], 200)
    frame["rent"] = (
        200 + 9 * frame.area - 2 * frame.age + 90 * (frame.town == "Oak") + rng.normal(0, 30, 200)
    ).round()
    frame.loc[::5, "age"] = np.nan
    return frame


@pytest.fixture(scope="session")
def wide():
    """Made up: forty features with long names, of which the later ones matter more."""
    rng = np.random.default_rng(4)
    frame = pd.DataFrame(
        rng.normal(size=(150, 40)).round(2), columns=[f"measured_quantity_{i}" for i in range(40)]
    )
    frame["price"] = (1000 + frame.to_numpy() @ 1.2 ** np.arange(40) + rng.normal(size=150)).round(1)
    return frame
