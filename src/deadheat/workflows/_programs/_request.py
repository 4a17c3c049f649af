"""What a race among programs is asked to do. The manual's page on programs has each field."""

from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class Request:
    """The commands, what fills them in, how a run is scored, and what the race may spend."""

    commands: Sequence[str] = ()
    candidates: Sequence[str] = ()
    candidates_file: str | None = None
    instances: Sequence[str] = ()
    instances_file: str | None = None
    instances_dir: str | None = None
    runs: int | None = None

    target_runner: str | None = None
    parameters: str | None = None
    configurations: str | None = None
    bound_max: float | None = None

    score: str | None = None
    greater_is_better: bool | None = None
    timeout: float | None = None
    penalty: float | None = None
    ok_status: Sequence[int] = (0,)
    warmup: int = 0
    prepare: str | None = None
    baseline: str | None = None
    require_not_worse: Sequence[str] = ()

    rope: float | str | None = None
    risk: float = 0.05
    bounds: Sequence[float] | None = None
    guarantee: str = "auto"
    budget: int | None = None
    max_time: float | None = None
    jobs: int = 1
    lookahead: bool = False
    journal: str | None = None
    seed: int = 0

    @property
    def only_commands(self) -> bool:
        """Whether there are neither candidates nor instances to fill in."""
        lists = self.candidates, self.candidates_file, self.instances, self.instances_file
        return not any((*lists, self.instances_dir, self.target_runner))

    @property
    def files(self) -> list[str]:
        """The files that are named outside the commands."""
        lists = self.candidates_file, self.instances_file, self.parameters, self.configurations
        return [path for path in (*lists, self.journal) if path]


@dataclass(frozen=True, kw_only=True)
class TuneRequest(Request):
    """What a tuning needs beyond that. Only a scenario sets the fields after `seconds`."""

    scenario: str | None = None
    default: Sequence[str] = ()
    seconds: float | None = None

    forbidden: str | None = None
    digits: int = 4
    test_instances_file: str | None = None
    test_instances_dir: str | None = None
    launcher: str | None = None
    command_line: str | None = None
    folder: str | None = None
    deterministic: bool = False
    capping: bool | None = None
    bound_digits: int = 0
