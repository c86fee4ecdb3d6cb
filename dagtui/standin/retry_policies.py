"""Airflow 3's retry policies, which decide by the exception whether a task is tried again."""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import suppress
from datetime import timedelta
from enum import Enum
from typing import Any

from msgspec import Struct


class RetryAction(Enum):
    RETRY = "retry"
    FAIL = "fail"
    DEFAULT = "default"
    RESCHEDULE = "reschedule"


class RetryDecision(Struct, frozen=True):
    action: RetryAction = RetryAction.DEFAULT
    retry_delay: timedelta | None = None
    reason: str | None = None
    max_reschedules: int | None = None
    reschedule_timeout: timedelta | None = None

    @classmethod
    def fail(cls, reason: str | None = None) -> RetryDecision:
        return cls(RetryAction.FAIL, None, reason)

    @classmethod
    def retry(cls, delay: timedelta | None = None, reason: str | None = None) -> RetryDecision:
        return cls(RetryAction.RETRY, delay, reason)

    @classmethod
    def reschedule(cls, delay: timedelta | None = None, **details: Any) -> RetryDecision:
        return cls(RetryAction.RESCHEDULE, delay, **details)

    @classmethod
    def default(cls) -> RetryDecision:
        return cls()


class RetryPolicy:
    def evaluate(self, exception: BaseException, try_number: int, max_tries: int, context: Any = None) -> RetryDecision:
        raise NotImplementedError


class RetryRule(Struct):
    exception: Any  # a class, its dotted path, or a list of these
    action: RetryAction = RetryAction.RETRY
    retry_delay: timedelta | None = None
    reason: str | None = None
    match_subclasses: bool = True
    max_reschedules: int | None = None
    reschedule_timeout: timedelta | None = None

    def matches(self, error: BaseException) -> bool:
        kinds = type(error).__mro__ if self.match_subclasses else (type(error),)
        wanted = self.exception if isinstance(self.exception, list) else [self.exception]
        return any(each is kind or (isinstance(each, str) and _names(each, kind)) for each in wanted for kind in kinds)


def _names(path: str, kind: type) -> bool:
    module, _, name = path.rpartition(".")
    return name == kind.__name__ and (module == kind.__module__ or module.startswith("airflow."))


class ExceptionRetryPolicy(RetryPolicy):
    def __init__(self, rules: list[RetryRule], default: RetryAction = RetryAction.DEFAULT) -> None:
        self.rules = rules
        self.default = default

    def evaluate(self, exception: BaseException, try_number: int, max_tries: int, context: Any = None) -> RetryDecision:
        if rule := next((rule for rule in self.rules if rule.matches(exception)), None):
            return RetryDecision(
                rule.action, rule.retry_delay, rule.reason, rule.max_reschedules, rule.reschedule_timeout
            )
        return RetryDecision(self.default)


class ChainRetryPolicy(RetryPolicy):
    def __init__(self, policies: Iterable[RetryPolicy]) -> None:
        self.policies = list(policies)

    def evaluate(self, exception: BaseException, try_number: int, max_tries: int, context: Any = None) -> RetryDecision:
        for policy in self.policies:
            with suppress(Exception):  # a policy that raises has no say
                decision = policy.evaluate(
                    exception=exception, try_number=try_number, max_tries=max_tries, context=context
                )
                if decision.action is not RetryAction.DEFAULT:
                    return decision
        return RetryDecision()
