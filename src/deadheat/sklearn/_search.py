"""A parameter search that races its candidates over the folds."""

import time
from typing import Any, NoReturn, Self

import numpy as np
from sklearn.base import clone
from sklearn.metrics import check_scoring
from sklearn.model_selection import ParameterGrid, ParameterSampler
from sklearn.utils import get_tags, indexable
from sklearn.utils.metadata_routing import MethodMapping
from sklearn.utils.parallel import Parallel

from .._base.progress import bar
from .._base.records import Versioned
from .._inputs import options
from ..workflows._race import AllFailedError, Contest, Failure, PooledRule, Terms, finish, warn
from ._cv_results import Records, cv_results
from ._fits import FOLDS, Fits, Job, routed_splitter, verdict, warn_of
from ._private import BaseSearchCV

_SMALL_GRID = 30
"""A search with fewer candidates may spend as much as one with this many."""


class RaceSearchCV(Versioned, BaseSearchCV):  # type: ignore[misc]
    """Search parameters as GridSearchCV does, but stop fitting those that cannot win.

    Parameters
    ----------
    estimator, scoring, n_jobs, refit, pre_dispatch, error_score, return_train_score
        As in GridSearchCV. With several metrics, `refit` names the one to race on.
    param_grid
        A dict of lists, or a list of such dicts. With `n_candidates`, values may be distributions.
    n_candidates
        Draw this many settings, as RandomizedSearchCV does. None takes the whole grid.
    rope, risk, budget
        As in `deadheat.race`. The budget counts fits, without the final one. Without `cv` and a
        proof, it is that of a 5-fold grid search, or 150 if that is more.
    bounds, guarantee
        As in `deadheat.race`. The proven rule needs `cv` to be None or a kind of ShuffleSplit, and
        speaks of the mean score over all such splits of these data.
    cv
        As in GridSearchCV, but None is 5-fold cross-validation, shuffled and repeated 10 times.
        For the proven rule it is 200 random splits, each of which holds out a fifth. Either keeps
        the `groups` of `fit` whole.
    random_state
        Seeds the drawn settings and the default splits.
    verbose
        Above 0, show a progress bar.

    Attributes
    ----------
    best_estimator_, best_params_, best_index_, best_score_, scorer_, n_splits_, refit_time_
        As in GridSearchCV. `best_score_` is a mean over the splits that the winner saw.
    cv_results_
        As in GridSearchCV, with NaN for fits that were saved, and the columns `n_splits` and
        `status`. Ranks go by the gap to the winner on the splits that both saw.
    n_fits_, race_
        The fits in the race, and its `RaceResult`.

    Examples
    --------
    >>> from sklearn.datasets import load_wine
    >>> from sklearn.tree import DecisionTreeClassifier
    >>> tree = DecisionTreeClassifier(random_state=0)
    >>> search = RaceSearchCV(tree, {"max_depth": [1, 4]}, rope=0.01)
    >>> search.fit(*load_wine(return_X_y=True)).best_params_
    {'max_depth': 4}
    """

    def __init__(
        self,
        estimator: Any,
        param_grid: Any,
        *,
        n_candidates: int | None = None,
        rope: float = 0.0,
        risk: float = 0.05,
        bounds: tuple[float, float] | None = None,
        guarantee: str = "auto",
        budget: int | None = None,
        scoring: Any = None,
        cv: Any = None,
        refit: Any = True,
        n_jobs: int | None = None,
        pre_dispatch: int | str = "2*n_jobs",
        error_score: float | str = np.nan,
        return_train_score: bool = False,
        random_state: Any = None,
        verbose: int = 0,
    ) -> None:
        super().__init__(estimator, scoring=scoring, n_jobs=n_jobs, refit=refit, cv=cv)
        self.verbose, self.pre_dispatch = verbose, pre_dispatch
        self.error_score, self.return_train_score = error_score, return_train_score
        self.param_grid = param_grid
        self.n_candidates = n_candidates
        self.rope = rope
        self.risk = risk
        self.bounds = bounds
        self.guarantee = guarantee
        self.budget = budget
        self.random_state = random_state

    def fit(self, X: Any, y: Any = None, **params: Any) -> Self:
        """Run the race and refit the winner. `groups` goes to `cv`, other `params` to the fits."""
        # BaseSearchCV's own `fit` wants every candidate of a call on every split, and raises if
        # one call's fits all fail, so its `_run_search` cannot serve a race.
        candidates = self._candidates()
        scorer = check_scoring(self.estimator, self.scoring, raise_exc=self.error_score == "raise")
        self.scorer_ = scorer
        if isinstance(named := self.scoring, list | tuple | set | dict):
            self._raced(dict.fromkeys(named))
            named = named if isinstance(named, dict) else {name: name for name in named}
            self.scorer_ = {name: check_scoring(self.estimator, s) for name, s in named.items()}
        X, y = indexable(X, y)
        how = {"error_score": self.error_score, "return_train_score": self.return_train_score}
        fits = Fits(self, X, y, params, PooledRule, scorer=scorer, **how)
        self.n_splits_ = len(fits.splits)
        records = self._race(candidates, fits)
        self.n_fits_ = len(records)
        scored = [
            Failure(candidate=candidates[candidate], instance=split, cause=record["fit_error"])
            for (candidate, split), record in records.items()
            if record["fit_error"] and np.isfinite(self.race_.scores[candidate, split])
        ]
        warn_of([*self.race_.failures, *scored], self.n_fits_)
        warn(self.race_.warnings)
        self.multimetric_ = any(isinstance(fit["test_scores"], dict) for fit in records.values())
        metric = self.refit if self.multimetric_ else "score"
        results = self.cv_results_ = cv_results(
            candidates, self.n_splits_, records, self.race_, metric
        )
        best = self.refit(results) if callable(self.refit) else self.race_.best_index
        self.best_index_ = options.whole("best_index_", best, 0, len(candidates) - 1)
        self.best_params_ = candidates[self.best_index_]
        self.best_score_ = float(results[f"mean_test_{metric}"][self.best_index_])
        if self.refit:
            self._refit(X, y, fits.params)
        return self

    @property
    def set_callbacks(self) -> NoReturn:
        """Refuse callbacks, which the race would never call."""
        raise AttributeError(
            "RaceSearchCV takes no callbacks. Set them on its estimator, or pass verbose=1."
        )

    def get_metadata_routing(self) -> Any:
        """Return how metadata reach the estimator, the splitter and the scorer."""
        mapping = MethodMapping().add(caller="fit", callee="split")
        router = super().get_metadata_routing()
        return router.add(splitter=routed_splitter(self.cv), method_mapping=mapping)

    def __sklearn_tags__(self) -> Any:
        tags, inner = super().__sklearn_tags__(), get_tags(self.estimator)
        tags.target_tags.multi_output = inner.target_tags.multi_output
        tags.input_tags.allow_nan = inner.input_tags.allow_nan
        return tags

    def _candidates(self) -> list[dict[str, Any]]:
        if self.n_candidates is not None:
            count = options.whole("n_candidates", self.n_candidates, 1, 10**7)
            return list(ParameterSampler(self.param_grid, count, random_state=self.random_state))
        grids = self.param_grid if isinstance(self.param_grid, list | tuple) else [self.param_grid]
        for grid in grids:
            if isinstance(grid, dict) and any(hasattr(values, "rvs") for values in grid.values()):
                raise ValueError(
                    "param_grid has a distribution, so pass n_candidates to draw from it."
                )
        return list(ParameterGrid(self.param_grid))

    def _race(self, candidates: list[dict[str, Any]], fits: Fits) -> Records:
        splits = range(len(fits.splits))
        budget = self.budget
        if budget is None and self.cv is None and isinstance(fits.rule, PooledRule):
            budget = FOLDS * max(len(candidates), _SMALL_GRID)
        terms = Terms.check(budget=budget, first_wins=True)
        contest = Contest(candidates, splits, fits.rule, terms)
        records: Records = {}
        parallel = Parallel(n_jobs=self.n_jobs, pre_dispatch=self.pre_dispatch)
        with parallel, bar(self.verbose > 0) as shown:
            while keys := list(iter(contest.take, None)):
                done = fits.run(parallel, (Job(split, candidates[i]) for i, split in keys))
                for key, record in zip(keys, done, strict=True):
                    records[key] = record
                    contest.record(key, verdict(record, self._raced(record["test_scores"])))
                if all(record["fit_error"] for record in records.values()):
                    fits.explain(Job(0, candidates[0]), records[0, 0]["fit_error"])
                contest.show(shown)
        try:
            self.race_ = finish(contest)
        except AllFailedError as error:
            fits.explain(Job(error.first.instance, error.first.candidate), error)
        return records

    def _raced(self, scores: Any) -> Any:
        if not isinstance(scores, dict):
            return scores
        if not isinstance(self.refit, str) or self.refit not in scores:
            raise ValueError(
                f"With several metrics, refit must name the one to race on: one of "
                f"{', '.join(map(repr, scores))}, not {self.refit!r}."
            )
        return scores[self.refit]

    def _refit(self, X: Any, y: Any, params: dict[str, Any]) -> None:
        best = clone(self.estimator).set_params(**clone(self.best_params_, safe=False))
        start = time.perf_counter()
        best.fit(*((X,) if y is None else (X, y)), **params)
        self.best_estimator_, self.refit_time_ = best, time.perf_counter() - start
        self.__dict__.pop("feature_names_in_", None)
        if hasattr(best, "feature_names_in_"):
            self.feature_names_in_ = best.feature_names_in_
