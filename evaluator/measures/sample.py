"""A sample is what a measure hands to the statistics."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from evaluator.matching.outcomes import Floats


@dataclass(frozen=True)
class Sample:
    """This holds a measure's value for each query (or NaN), and how they make one score."""

    values: Floats
    per: Floats | None = None
    """If given, the score is the mean of `values` over the mean of this."""
    quantile: float | None = None
    """If given, the score is this quantile of `values`."""
    is_share: bool = False
    """A share lies between 0 and 1."""
    classes: NDArray[np.object_] | None = None
    """If given, the score is the mean over these classes of each one's mean."""

    def of_each_query(self) -> Floats:
        if self.per is None:
            return self.values
        return self.values / np.where(self.per > 0, self.per, np.nan)
