"""A retry policy can fail a task early, or reschedule it without using a retry, but cannot add retries."""

# case: now=2026-02-05T12:00:00+00:00 airflow=3
from datetime import datetime, timedelta

import pendulum
from airflow.providers.standard.operators.python import PythonOperator
from airflow.sdk import DAG, ChainRetryPolicy, ExceptionRetryPolicy, RetryAction, RetryDecision, RetryPolicy, RetryRule


def minutes_past_noon():
    return int((pendulum.now("UTC") - pendulum.datetime(2026, 2, 5, 12)).total_seconds() // 60)


def rule(exception, action, **options):
    return ExceptionRetryPolicy(rules=[RetryRule(exception=exception, action=action, **options)])


class NeverTwice(RetryPolicy):
    def evaluate(self, exception, try_number, max_tries, context=None):
        return RetryDecision.fail("not worth it")


def busy_at_noon():
    if minutes_past_noon() < 3:
        raise ConnectionError("busy")


POLICIES = {
    "fails_early": (1, rule(OSError, RetryAction.FAIL)),
    "exact_class_only": (1, rule(OSError, RetryAction.FAIL, match_subclasses=False)),
    "adds_no_retry": (0, rule(OSError, RetryAction.RETRY)),
    "reschedules": (0, rule("builtins.ConnectionError", RetryAction.RESCHEDULE, max_reschedules=1)),
    "too_soon": (1, rule(OSError, RetryAction.RETRY, retry_delay=timedelta(minutes=1))),
    "chained": (1, ChainRetryPolicy([rule(KeyError, RetryAction.RETRY), rule(OSError, RetryAction.FAIL)])),
    "own_class": (1, NeverTwice()),
}

with DAG("retry_policy", schedule="@daily", start_date=datetime(2026, 2, 1), catchup=False):
    for name, (retries, policy) in POLICIES.items():
        PythonOperator(task_id=name, python_callable=busy_at_noon, retries=retries, retry_policy=policy)
