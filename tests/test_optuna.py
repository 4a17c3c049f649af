import numpy as np
import optuna
import pytest

from deadheat.optuna import RacePruner

pytestmark = pytest.mark.lowest


def steps_taken(study, scores, every=1):
    trial = study.ask()
    for step, score in enumerate(scores):
        trial.report(score, step)
        if (step + 1) % every == 0 and trial.should_prune():
            study.tell(trial, state=optuna.trial.TrialState.PRUNED)
            return step + 1
    study.tell(trial, np.mean(scores))
    return len(scores)


@pytest.mark.parametrize(
    ("direction", "sign", "storage"),
    [("minimize", 1, None), ("maximize", -1, "sqlite:///:memory:")],
)
@pytest.mark.parametrize(("guarantee", "far", "most"), [("measured", 1, 12), ("auto", 2, 25)])
def test_a_real_study_with_shuffled_steps(direction, sign, storage, guarantee, far, most):
    rng = np.random.default_rng(0)
    difficulty = rng.normal(0, 1, 40)

    def objective(trial):
        x, losses = trial.suggest_int("x", -3, 3), []
        for step in rng.permutation(40).tolist():
            losses.append(sign * (x**2 + difficulty[step] + rng.normal(0, 0.1)))
            trial.report(losses[-1], step)
            if trial.should_prune():
                raise optuna.TrialPruned
        return np.mean(losses)

    sampler = optuna.samplers.GridSampler({"x": range(-3, 4)}, seed=0)
    study = optuna.create_study(
        storage=storage,
        direction=direction,
        sampler=sampler,
        pruner=RacePruner(guarantee=guarantee),
    )
    study.optimize(objective)
    assert study.best_params == {"x": 0}
    later = [t for t in study.trials[study.best_trial.number :] if abs(t.params["x"]) >= far]
    assert later
    assert all(len(trial.intermediate_values) <= most for trial in later)


@pytest.mark.filterwarnings("error")
def test_the_best_trial_reported_no_steps():
    study, scores = optuna.create_study(pruner=RacePruner()), np.arange(50.0) % 7
    study.add_trial(optuna.trial.create_trial(value=-100.0))
    assert steps_taken(study, scores) == 50
    assert steps_taken(study, scores + 1) == 20


@pytest.mark.parametrize(
    ("options", "change", "every", "steps"),
    [
        ({}, 1, 1, 20),
        ({"guarantee": "measured"}, 1, 1, 7),
        ({"guarantee": "measured"}, 1, 10, 10),
        ({"n_startup_steps": 30}, 1, 1, 30),
        ({"folds": 10}, 9, 1, 5),
        ({"rope": 0.01}, 0, 1, 50),
        ({"rope": 1.0}, -0.1, 1, 50),
        ({}, np.nan, 1, 2),
        ({}, np.inf, 1, 2),
    ],
)
def test_when_it_prunes(options, change, every, steps):
    study, scores = optuna.create_study(pruner=RacePruner(**options)), np.arange(50.0) % 7
    steps_taken(study, scores)
    assert steps_taken(study, scores + change, every) == steps


def test_an_infeasible_trial_prunes_nobody():
    study = optuna.create_study(pruner=RacePruner())
    study.add_trial(
        optuna.trial.create_trial(
            value=0.0,
            intermediate_values=dict.fromkeys(range(30), 0.0),
            system_attrs={"constraints": [1.0]},
        )
    )
    assert steps_taken(study, np.ones(30)) == 30


def test_the_storage_does_not_change_when_it_prunes(tmp_path):
    rng = np.random.default_rng(0)
    table, orders = rng.normal(0.9, 1, (6, 30)), [rng.permutation(30).tolist() for _ in range(6)]

    def lengths(storage):
        study = optuna.create_study(storage=storage, pruner=RacePruner())
        steps = dict.fromkeys(range(30), 0.0)
        study.add_trial(optuna.trial.create_trial(value=0.0, intermediate_values=steps))
        for scores, order in zip(table, orders, strict=True):
            trial = study.ask()
            for step in order:
                trial.report(scores[step], step)
                if optuna.Trial(study, trial._trial_id).should_prune():  # as a worker reopens it
                    break
            study.tell(trial, state=optuna.trial.TrialState.PRUNED)
        return [len(trial.intermediate_values) for trial in study.trials[1:]]

    in_memory = lengths(None)
    assert lengths(f"sqlite:///{tmp_path}/study.db") == in_memory
    assert min(in_memory) < 30


@pytest.mark.parametrize("options", [{"bounds": (0, 2)}, {"guarantee": "proven"}])
def test_the_proven_rule_charges_for_every_earlier_trial(options):
    study, scores = optuna.create_study(pruner=RacePruner(**options)), np.arange(60.0) % 2
    assert study.pruner.guarantee.startswith("proven")
    taken = [steps_taken(study, scores + change) for change in (0, 1, 1, 1, 1, 0)]
    assert taken[1] < taken[4] < 30
    assert taken[5] == 60


def test_a_time_out_in_any_trial_widens_the_range():
    steady, risky = np.full(40, 2.0), np.ones(40) + np.arange(40) % 3 / 10
    risky[35] = 12

    def second(**options):
        study = optuna.create_study(pruner=RacePruner(**options))
        steps_taken(study, np.where(np.arange(40) == 3, 99, steady))
        steps_taken(study, risky)
        return steps_taken(study, steady - 0.5)

    assert second(bounds=(0, 99)) == 40
    assert second() == 40
    assert second(guarantee="measured") < 40
    with pytest.raises(ValueError, match=r"Step 3 of trial 0 is 99\.0, outside"):
        second(bounds=(0, 60))
