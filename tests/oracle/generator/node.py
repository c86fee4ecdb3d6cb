"""One place in a random graph, as the functions that write a task for it see it."""

from __future__ import annotations

from dataclasses import dataclass, field
from random import Random

DAYS = 3  # a task's plan has one entry for each day, and repeats


@dataclass(eq=False)
class Node:
    rng: Random
    name: str
    group: str | None = None
    parents: list[Node] = field(default_factory=list)
    children: list[Node] = field(default_factory=list)
    options: dict[str, str] = field(default_factory=dict)
    lines: list[str] = field(default_factory=list)
    is_task: bool = True  # false for a mapped or looping group

    @property
    def id(self) -> str:
        return f"{self.group}.{self.name}" if self.group else self.name

    def chance(self, share: float) -> bool:
        return self.rng.random() < share

    def plan(self, *choices: object) -> list:
        return self.rng.choices(choices, k=DAYS)

    def outcomes(self, count: int = DAYS) -> list[str]:
        return self.rng.choices(("ok", "skip", "fail"), (8, 1, 1), k=count)

    def keywords(self, **more: object) -> str:
        """The task's arguments. Values are source text."""
        pairs = {"task_id": repr(self.name), **self.options, **more}
        return ", ".join(f"{key}={value}" for key, value in pairs.items())

    def python(self, function: str, *arguments: object, flavour: str = "", **more: object) -> str:
        """A task that calls the function, written as an operator or with a decorator."""
        operators = {
            "": "PythonOperator",
            ".branch": "BranchPythonOperator",
            ".short_circuit": "ShortCircuitOperator",
            ".sensor": "PythonSensor",
        }
        listed = ", ".join(map(repr, arguments))
        if self.chance(0.5):
            return f"task{flavour}({self.keywords(**more)})({function})({listed})"
        return f"{operators[flavour]}({self.keywords(**more)}, python_callable={function}, op_args=[{listed}])"

    def source(self, suffix: str, plan: list, **more: object) -> str:
        """Add a task that returns the plan's value for the day, and give the variable that holds its result."""
        name = f"{self.name}_{suffix}"
        extra = "".join(f", {key}={value}" for key, value in more.items())
        self.lines.append(f"{name} = task(task_id={name!r}{extra})(follow)({plan!r})")
        return name
