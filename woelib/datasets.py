"""The data sets that the book uses. `data/README.md` gives their sources and licences."""

import pandas as pd

from woelib import downloads
from woelib.locate import shipped

_RELATIVE = ["below normal", "normal", "above normal"]
_SOYBEAN_ORDER = {
    "date": ["April", "May", "June", "July", "August", "September", "October"],
    "precipitation": _RELATIVE,
    "temperature": _RELATIVE,
    "crop_history": ["new crop", "same 1 year", "same 2 years", "same longer"],
    "germination": ["under 80%", "80-89%", "90-100%"],
}


def heart(*, complete: bool = True) -> pd.DataFrame:
    """The Cleveland heart disease table; `disease` is 1 for a case.

    Six of its 303 patients lack a value, and are left out unless `complete` is false.

    >>> len(heart()), int(heart()["disease"].sum())
    (297, 137)
    """
    table = pd.read_csv(shipped("data") / "heart.csv")
    return table.dropna().reset_index(drop=True) if complete else table


def soybean() -> pd.DataFrame:
    """The `diagnosis` of 683 diseased soybean plants, with field and weather factors.

    Factors with a natural order are ordered categoricals. Some values are missing.
    """
    ordered = {k: pd.CategoricalDtype(v, ordered=True) for k, v in _SOYBEAN_ORDER.items()}
    return pd.read_csv(shipped("data") / "soybean.csv").astype(ordered)


def wevid(name: str = "cleveland") -> pd.DataFrame:
    """Cross-validated predictions from wevid 0.6.2: `cleveland`, `pima` or `fitonly`.

    The columns are `y`, `posterior.p` and `prior.p`. The file is downloaded on first use.
    """
    import rdata

    table: pd.DataFrame = rdata.read_rda(downloads.fetch(name))[name]
    return table.rename(columns=str).reset_index(drop=True)
