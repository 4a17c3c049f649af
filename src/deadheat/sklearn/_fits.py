"""Single fits on single splits, through joblib, exactly as scikit-learn's own searches do them."""

import warnings
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple, NoReturn

import numpy as np
from sklearn.base import clone, is_classifier
from sklearn.exceptions import FitFailedWarning
from sklearn.model_selection import (
    BaseShuffleSplit,
    GroupKFold,
    GroupShuffleSplit,
    RepeatedKFold,
    RepeatedStratifiedKFold,
    ShuffleSplit,
    StratifiedGroupKFold,
    StratifiedKFold,
    StratifiedShuffleSplit,
    check_cv,
)
from sklearn.utils import check_random_state
from sklearn.utils.parallel import Parallel, delayed

from .._base.aliases import Array
from ..workflows._race import Failure, Outcome, Rule, Settings, choose_rule, outcome
from ._private import fit_and_score, route

FOLDS, _REPEATS, _FRESH_SPLITS = 5, 10, 200


class Job(NamedTuple):
    """One fit: its split, and the parameters or the columns to use."""

    split: int
    parameters: dict[str, Any] | None = None
    columns: Sequence[int] | None = None


def _rows(part: Any) -> int:
    """Count the rows that positions or a mask pick."""
    return int(np.sum(part)) if np.asarray(part).dtype == bool else len(part)


def _fit(estimator: Any, X: Any, y: Any, columns: Sequence[int] | None, **how: Any) -> Any:
    return fit_and_score(estimator, X if columns is None else X[:, list(columns)], y, **how)


class _RepeatedGroupFolds(NamedTuple):
    """Shuffled folds of whole groups. With few groups they repeat, and each is kept once."""

    stratified: bool
    seed: Any

    def split(self, X: Any, y: Any, groups: Any) -> list[tuple[Array, Array]]:
        count = len(np.unique(groups))
        if count < 2:
            raise ValueError("groups has only one group, so none can be held out. Leave it out.")
        kind = StratifiedGroupKFold if self.stratified else GroupKFold
        folds = kind(min(FOLDS, count), shuffle=True, random_state=check_random_state(self.seed))
        splits = (split for _ in range(_REPEATS) for split in folds.split(X, y, groups))
        return [*{test.tobytes(): (train, test) for train, test in splits if len(test)}.values()]


def _default_splits(stratified: bool, proven: bool, seed: Any, groups: Any) -> Any:
    if proven:
        kind = StratifiedShuffleSplit if stratified else ShuffleSplit
        kind = kind if groups is None else GroupShuffleSplit
        return kind(n_splits=_FRESH_SPLITS, test_size=1 / FOLDS, random_state=seed)
    if groups is not None:
        return _RepeatedGroupFolds(stratified, seed)
    kind = RepeatedStratifiedKFold if stratified else RepeatedKFold
    return kind(n_splits=FOLDS, n_repeats=_REPEATS, random_state=seed)


def routed_splitter(cv: Any) -> Any:
    """Return what metadata are routed to. The default splits take `groups`, if there are any."""
    return GroupKFold() if cv is None else cv


class Fits:
    """The estimator, the data, the splits and the `rule` of `owner`, a search or a selector."""

    def __init__(
        self, owner: Any, X: Any, y: Any, params: dict[str, Any], on_folds: type[Rule], **how: Any
    ) -> None:
        estimator = owner.estimator
        routed = route(owner, params)
        cv = check_cv(owner.cv, y, classifier=is_classifier(estimator))
        proof = choose_rule(Settings.check(owner.rope, owner.risk, owner.bounds), owner.guarantee)
        proven, groups = proof.guarantee.startswith("proven"), routed.splitter.split.get("groups")
        if owner.cv is None:  # Five folds leave nothing to save.
            stratified, seed = isinstance(cv, StratifiedKFold), owner.random_state or 0
            cv = _default_splits(stratified, proven, seed, groups)
        self.splits = list(cv.split(X, y, **routed.splitter.split))
        if not self.splits:
            raise ValueError("cv gave no splits. If it is a generator, it may be used up.")
        if proven and isinstance(cv, BaseShuffleSplit):
            self.rule = proof  # Given the data, such splits are independent.
        elif owner.guarantee == "proven":
            raise ValueError(
                'guarantee="proven" needs splits that are each drawn afresh. Pass cv=None, or a '
                "ShuffleSplit, StratifiedShuffleSplit or GroupShuffleSplit."
            )
        else:
            folded = Settings.check(owner.rope, owner.risk, owner.bounds, rho=self._rho())
            self.rule = on_folds(folded)
        self._estimator, self._data, self.params = estimator, (X, y), routed.estimator.fit
        self._how = {
            "fit_params": routed.estimator.fit,
            "score_params": routed.scorer.score,
            "return_times": True,
            "verbose": 0,
            **how,
        }

    def _rho(self) -> float:
        """Return the correlation between splits: the share of their rows that is for testing."""
        sizes = np.array([[_rows(part) for part in split] for split in self.splits])
        return float(np.mean(sizes[:, 1] / sizes.sum(axis=1)))

    def run(self, parallel: Any, jobs: Iterable[Job]) -> list[dict[str, Any]]:
        """Return scikit-learn's record of each fit."""
        return list(parallel(map(self._delayed, jobs)))

    def explain(self, job: Job, failure: object) -> NoReturn:
        """Raise what a failing job raises: when all fail, that is most likely about the input."""
        try:
            Parallel(n_jobs=1)([self._delayed(job, error_score="raise")])
        except Exception as error:
            error.add_note("All the fits failed; this is the error of the first.")
            raise error from None
        raise ValueError(f"All the fits failed. {failure}") from None

    def _delayed(self, job: Job, **how: Any) -> Any:
        train, test = self.splits[job.split]
        return delayed(_fit)(
            clone(self._estimator),
            *self._data,
            job.columns,
            train=train,
            test=test,
            parameters=job.parameters,
            **self._how | how,
        )


def verdict(record: dict[str, Any], score: Any) -> Outcome:
    """Return a fit's score, or else why it has none."""
    result = outcome(score)
    return (record["fit_error"] or result) if isinstance(result, str) else result


def warn_of(failures: Sequence[Failure], fits: int) -> None:
    """Warn as scikit-learn does."""
    if failures:
        warnings.warn(
            f"{len(failures):,} of {fits:,} fits failed or had no finite score. The first was "
            f"{failures[0].candidate}:\n{failures[0].cause}",
            FitFailedWarning,
            stacklevel=3,
        )
