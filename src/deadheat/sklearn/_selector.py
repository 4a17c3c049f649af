"""A sequential feature selector that races the features at each step."""

import math
from collections.abc import Sequence
from numbers import Integral, Real
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, MetaEstimatorMixin, clone
from sklearn.feature_selection import SelectorMixin
from sklearn.metrics import check_scoring
from sklearn.utils import get_tags, indexable
from sklearn.utils.metadata_routing import MetadataRouter, MethodMapping
from sklearn.utils.parallel import Parallel
from sklearn.utils.validation import check_is_fitted, validate_data

from .._base.aliases import Array
from .._base.records import Versioned
from .._inputs import options
from ..workflows._race import AllFailedError, MeasuredRule, Outcomes
from ..workflows._screen import FEWEST_GROUPS, rank_features
from ..workflows._select import Cell, Search
from ._fits import Fits, Job, routed_splitter, verdict, warn_of
from ._screen import ScreenSelector

_FITS_A_TRIAL, _USUAL_STEPS = 25, 4
"""About what one step spends on a column, and the steps that a budget should buy."""


class RaceFeatureSelector(Versioned, SelectorMixin, MetaEstimatorMixin, BaseEstimator):  # type: ignore[misc]
    """Select features as SequentialFeatureSelector does, with a race at each step.

    Parameters
    ----------
    estimator, direction, scoring, n_jobs
        As in SequentialFeatureSelector.
    n_features_to_select
        A number, a share of the features, or "auto" to stop as `deadheat.select_features` does.
    screen
        A false discovery rate for a `ScreenSelector`, or any unfitted selector. Only the columns
        that it keeps are raced. It sees all the rows that `fit` is given, and none that an outer
        split holds out. If it keeps more columns than `budget` can race, `deadheat.rank_features`
        chooses among them.
    rope, risk, budget
        As in `deadheat.select_features`.
    bounds, guarantee, cv, random_state, verbose
        As in `RaceSearchCV`.

    Attributes
    ----------
    support_, n_features_to_select_, n_features_in_, feature_names_in_
        As in SequentialFeatureSelector.
    n_fits_, selection_
        The fits, and the `SelectionResult`, which names columns if `X` does. Its `score` is NaN:
        to learn how good the features are, cross-validate a pipeline that holds the selector.
    screen_, raced_
        The fitted screen, and the positions of the columns that were raced, or None.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from sklearn.naive_bayes import GaussianNB
    >>> selector = RaceFeatureSelector(GaussianNB(), n_features_to_select=1, rope=0.01)
    >>> selector.fit(*load_iris(return_X_y=True, as_frame=True)).selection_.selected
    ['petal width (cm)']
    """

    def __init__(
        self,
        estimator: Any,
        *,
        n_features_to_select: int | float | str = "auto",
        direction: str = "forward",
        screen: Any = None,
        budget: int | None = None,
        rope: float = 0.0,
        risk: float = 0.05,
        bounds: tuple[float, float] | None = None,
        guarantee: str = "auto",
        scoring: Any = None,
        cv: Any = None,
        n_jobs: int | None = None,
        random_state: Any = None,
        verbose: int = 0,
    ) -> None:
        self.estimator = estimator
        self.n_features_to_select = n_features_to_select
        self.direction = direction
        self.screen = screen
        self.budget = budget
        self.rope = rope
        self.risk = risk
        self.bounds = bounds
        self.guarantee = guarantee
        self.scoring = scoring
        self.cv = cv
        self.n_jobs = n_jobs
        self.random_state = random_state
        self.verbose = verbose

    def fit(self, X: Any, y: Any = None, **params: Any) -> Self:
        """Choose the features. `groups` goes to `cv` and the screen, other `params` to the fits."""
        if isinstance(self.scoring, list | tuple | set | dict):
            raise ValueError(f"scoring must be a single metric, not {self.scoring!r}.")
        finite = not get_tags(self).input_tags.allow_nan
        given, X = X, validate_data(self, X, accept_sparse="csc", ensure_all_finite=finite)
        y = indexable(X, y)[1]
        limits = self._limits(X.shape[1])
        self.screen_ = self._screen(given, y, limits[0], params.get("groups"))
        self.raced_ = None if self.screen_ is None else self._affordable(X, y, limits)
        scorer = check_scoring(self.estimator, self.scoring)
        fits = Fits(self, X, y, params, MeasuredRule, scorer=scorer, error_score=np.nan)
        names = list(getattr(self, "feature_names_in_", range(X.shape[1])))

        def run(cells: Sequence[Cell]) -> Outcomes:
            done = fits.run(parallel, (Job(split, columns=subset) for subset, split in cells))
            yield from enumerate(verdict(record, record["test_scores"]) for record in done)

        search = Search(
            run,
            names,
            len(fits.splits),
            fits.rule,
            self.direction,
            *limits,
            first_wins=True,
            screened=self.raced_,
            budget=self.budget,
        )
        with Parallel(n_jobs=self.n_jobs) as parallel:
            try:
                self.selection_ = search.run(self.verbose > 0, same_data=True)
            except AllFailedError as error:
                columns = [names.index(name) for name in error.first.candidate]
                fits.explain(Job(error.first.instance, columns=columns), error)
        self.support_ = self.selection_.support.copy()
        self.n_features_to_select_ = int(self.support_.sum())
        self.n_fits_ = self.selection_.evaluations
        warn_of(self.selection_.failures, self.n_fits_)
        return self

    def get_metadata_routing(self) -> Any:
        """Return how metadata reach the estimator, the splitter and the scorer."""
        router = MetadataRouter(owner=type(self).__name__)
        scorer = check_scoring(self.estimator, self.scoring)
        for name, target, method in (
            ("estimator", self.estimator, "fit"),
            ("splitter", routed_splitter(self.cv), "split"),
            ("scorer", scorer, "score"),
        ):
            mapping = MethodMapping().add(caller="fit", callee=method)
            mapping.add(caller="fit_transform", callee=method)
            router.add(method_mapping=mapping, **{name: target})
        return router

    def __sklearn_tags__(self) -> Any:
        tags, inner = super().__sklearn_tags__(), get_tags(self.estimator)
        tags.input_tags.allow_nan = inner.input_tags.allow_nan
        tags.input_tags.sparse = inner.input_tags.sparse
        return tags

    def _get_support_mask(self) -> Array:
        check_is_fitted(self)
        mask: Array = self.support_
        return mask

    def _screen(self, X: Any, y: Any, fewest: int, groups: Any) -> Any:
        if self.screen is None:
            return None
        if isinstance(self.screen, Real):
            fdr = options.between("screen", self.screen, 0, 1)
            screen = ScreenSelector(fdr=fdr, min_features=fewest, n_jobs=self.n_jobs)
        elif hasattr(self.screen, "get_support"):
            screen = clone(self.screen)
        else:
            raise TypeError(
                "screen must be a false discovery rate such as 0.05, or a selector such as "
                f"ScreenSelector(), not {self.screen!r}."
            )
        if isinstance(screen, ScreenSelector) and len(np.unique(groups)) >= FEWEST_GROUPS:
            return screen.fit(X, y, groups)
        return screen.fit(X, y)

    def _affordable(self, X: Any, y: Any, limits: tuple[int, int | None]) -> list[int]:
        """Return the screen's columns, or the best of them if the budget cannot race them all."""
        kept = self.screen_.get_support(indices=True)
        if self.budget is not None and y is not None:
            trials = options.whole("budget", self.budget, 1, 2**62) // _FITS_A_TRIAL
            if self.direction == "backward":
                most = math.isqrt(2 * trials + limits[0] ** 2)
            else:
                most = trials // (limits[1] or _USUAL_STEPS)
            if len(kept) > (most := max(most, limits[0] + 1)):
                kind: Any = getattr(self.screen_, "target_type", "auto")
                best = rank_features(X[:, kept], np.asarray(y), most, target_type=kind, workers=1)
                kept = kept[best.support]
        positions: list[int] = kept.tolist()
        return positions

    def _limits(self, features: int) -> tuple[int, int | None]:
        name, wanted = "n_features_to_select", self.n_features_to_select
        if isinstance(wanted, str):
            options.choice(name, wanted, ["auto"])
            return 1, None
        if not isinstance(wanted, Integral) and 0 < wanted <= 1:
            wanted = max(1, int(wanted * features))
        count = options.whole(name, wanted, 1, features)
        return count, count
