"""A feature selector that fits no model."""

from typing import Any, Literal, Self

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.feature_selection import SelectorMixin
from sklearn.utils.validation import check_is_fitted, column_or_1d, validate_data

from .._base.aliases import Array
from .._base.records import Versioned
from .._inputs import options
from ..workflows._screen import clearest, markov_blanket, rank_features, screen_features

_TOP = 10


class ScreenSelector(Versioned, SelectorMixin, BaseEstimator):  # type: ignore[misc]
    """Select the columns that the target depends on. In a pipeline it sees training rows only.

    Parameters
    ----------
    fdr
        The false discovery rate, or with `method="blanket"` the `alpha` of the search.
    method
        "screen" keeps what `deadheat.screen_features` selects, and "blanket" what
        `deadheat.markov_blanket` does. "top" keeps the best `max_features`, or 10, by
        `deadheat.rank_features`.
    given
        Columns of `X` that are always kept, beyond the limits. The others are tested for what they
        add to these.
    min_features, max_features
        Limits on the number of columns. The screen's clearest columns make up the least number, and
        the false discovery rate does not cover those.
    categorical, target_type
        As in `deadheat.screen_features`.
    n_jobs
        The most threads: None is one, and -1 is every core.

    Attributes
    ----------
    support_, n_features_in_, feature_names_in_
        As in scikit-learn's selectors.
    screen_, scores_, pvalues_
        The `ScreenResult`, and the sizes of its effects and its p-values.
    blanket_, ranking_
        The `BlanketResult` and the `RankResult`, or None.

    Examples
    --------
    >>> X = np.random.default_rng(0).normal(size=(200, 500))
    >>> ScreenSelector(fdr=0.01).fit(X, X[:, 4] + X[:, 7]).get_support(indices=True).tolist()
    [4, 7]
    """

    def __init__(
        self,
        *,
        fdr: float = 0.05,
        method: Literal["screen", "blanket", "top"] = "screen",
        given: Any = None,
        min_features: int = 0,
        max_features: int | None = None,
        categorical: Any = None,
        target_type: Literal["auto", "numeric", "classes"] = "auto",
        n_jobs: int | None = None,
    ) -> None:
        self.fdr = fdr
        self.method = method
        self.given = given
        self.min_features = min_features
        self.max_features = max_features
        self.categorical = categorical
        self.target_type = target_type
        self.n_jobs = n_jobs

    def fit(self, X: Any, y: Any, groups: Any = None) -> Self:
        """Choose the columns. `groups` labels the rows that belong together.

        Rows pair by position, as they do throughout scikit-learn.
        """
        from joblib import effective_n_jobs

        method = options.choice("method", self.method, ("screen", "blanket", "top"))
        framed = hasattr(X, "columns")  # A frame keeps its categories.
        checks = {"accept_sparse": "csc", "ensure_all_finite": False, "ensure_min_samples": 2}
        if framed:
            validate_data(self, X, y, skip_check_array=True)
        else:
            X = validate_data(self, X, **checks)
            if y is None:
                validate_data(self, X, y)
        coded = hasattr(getattr(y, "dtype", None), "ordered")
        y = getattr(y, "array", y) if coded else column_or_1d(y, warn=True)
        least = options.whole("min_features", self.min_features, 0, self.n_features_in_)
        most = self.max_features
        most = None if most is None else options.whole("max_features", most, max(least, 1), 2**62)
        shared: dict[str, Any] = {
            "given": np.asarray(self.given, object).tolist(),
            "groups": getattr(groups, "array", groups),
            "categorical": self.categorical,
            "target_type": self.target_type,
            "workers": effective_n_jobs(self.n_jobs),
        }
        self.screen_ = screen_features(X, y, fdr=self.fdr, **shared)
        self.blanket_ = self.ranking_ = None
        self.scores_, self.pvalues_ = np.abs(self.screen_.effect), self.screen_.pvalue
        if method == "blanket":
            limit: dict[str, Any] = {} if most is None else {"max_features": most}
            self.blanket_ = markov_blanket(X, y, alpha=self.fdr, **limit, **shared)
        elif method == "top":
            k = min(most or max(least, _TOP), self.n_features_in_)
            self.ranking_ = rank_features(X, y, k, **shared)
        chosen = (self.blanket_ or self.ranking_ or self.screen_).support
        self.support_ = clearest(self.screen_, chosen, least, most) | (self.screen_.test == "given")
        return self

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.sparse = tags.target_tags.required = True
        return tags

    def _get_support_mask(self) -> Array:
        check_is_fitted(self)
        mask: Array = self.support_
        return mask
