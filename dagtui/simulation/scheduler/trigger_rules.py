"""Trigger rules: from the states of a task's parents to its verdict."""

from collections.abc import Callable
from enum import Enum
from typing import TypeAlias

from msgspec import Struct

from dagtui.model.states import State


class Verdict(Enum):
    START = "start"
    WAIT = "wait"
    SKIP = State.SKIPPED
    GIVE_UP = State.UPSTREAM_FAILED


START, WAIT, SKIP, GIVE_UP = Verdict


class Parents(Struct):
    """Counts of task instances."""

    total: int = 0
    success: int = 0
    skipped: int = 0
    failed: int = 0
    upstream_failed: int = 0

    @property
    def broken(self) -> int:
        return self.failed + self.upstream_failed

    @property
    def all_done(self) -> bool:
        return self.success + self.skipped + self.broken >= self.total


Rule: TypeAlias = Callable[[Parents], Verdict]


def _once_all_done(parents: Parents, verdict: Verdict) -> Verdict:
    return verdict if parents.all_done else WAIT


def all_success(parents: Parents) -> Verdict:
    if parents.broken:
        return GIVE_UP
    return SKIP if parents.skipped else _once_all_done(parents, START)


def all_failed(parents: Parents) -> Verdict:
    return SKIP if parents.success or parents.skipped else _once_all_done(parents, START)


def all_done(parents: Parents) -> Verdict:
    return _once_all_done(parents, START)


def all_skipped(parents: Parents) -> Verdict:
    return SKIP if parents.success or parents.broken else _once_all_done(parents, START)


def one_success(parents: Parents) -> Verdict:
    return START if parents.success else _once_all_done(parents, GIVE_UP if parents.broken else SKIP)


def one_failed(parents: Parents) -> Verdict:
    return START if parents.broken else _once_all_done(parents, SKIP)


def one_done(parents: Parents) -> Verdict:
    return START if parents.success or parents.failed else _once_all_done(parents, SKIP)


def none_failed(parents: Parents) -> Verdict:
    return GIVE_UP if parents.broken else _once_all_done(parents, START)


def none_failed_min_one_success(parents: Parents) -> Verdict:
    return GIVE_UP if parents.broken else _once_all_done(parents, START if parents.success else SKIP)


def none_skipped(parents: Parents) -> Verdict:
    return SKIP if parents.skipped else _once_all_done(parents, START)


def all_done_min_one_success(parents: Parents) -> Verdict:
    return SKIP if parents.skipped else _once_all_done(parents, START if parents.success else GIVE_UP)


def always(_: Parents) -> Verdict:
    return START


def never(_: Parents) -> Verdict:
    """What comes of a rule that the scheduler does not know."""
    return WAIT


def teardown(parents: Parents, setups: Parents) -> Verdict:
    """`all_done_setup_success`, the one rule that tells setup tasks from other parents."""
    if setups.success or not setups.total:
        return _once_all_done(parents, START)
    return _once_all_done(parents, SKIP if setups.skipped == setups.total else GIVE_UP)


TEARDOWN_RULE = "all_done_setup_success"
EARLY_RULES = frozenset(["one_success", "one_failed", "one_done"])
"""These can start a task while some of its parents have yet to end."""

_COMMON: dict[str, Rule] = {
    rule.__name__: rule
    for rule in (
        all_success,
        all_failed,
        all_done,
        all_skipped,
        one_success,
        one_failed,
        one_done,
        none_failed,
        none_failed_min_one_success,
        none_skipped,
        always,
    )
} | {TEARDOWN_RULE: all_done}
AIRFLOW_2: dict[str, Rule] = _COMMON
AIRFLOW_3: dict[str, Rule] = _COMMON | {"all_done_min_one_success": all_done_min_one_success}
