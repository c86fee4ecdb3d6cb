"""Every trigger rule under every pair of ways that two parents can end."""

# case: now=2026-02-05T12:00:00+00:00 airflow=2,3
from datetime import datetime
from itertools import combinations_with_replacement

from airflow import DAG
from airflow.exceptions import AirflowSkipException
from airflow.operators.empty import EmptyOperator
from airflow.operators.python import PythonOperator
from airflow.utils.trigger_rule import TriggerRule


def act(step):
    if step == "fail":
        raise ValueError("planned")
    if step == "skip":
        raise AirflowSkipException("planned")
    return step


def does(name, step="ok", **options):
    return PythonOperator(task_id=name, python_callable=act, op_args=[step], **options)


with DAG("rules_every_pair", schedule="@daily", start_date=datetime(2026, 2, 1), catchup=False):
    ends = {}
    for side in "ab":
        ends[side] = [
            EmptyOperator(task_id=f"{side}_ok"),
            does(f"{side}_skip", "skip"),
            does(f"{side}_fail", "fail"),
            does(f"{side}_blocked"),
        ]
        ends[side][2] >> ends[side][3]
    for rule in sorted(rule.value for rule in TriggerRule):
        if rule not in ("dummy", "none_failed_or_skipped"):
            for i, j in combinations_with_replacement(range(4), 2):
                left, right = ends["a"][i], ends["b"][j]
                [left, right] >> EmptyOperator(task_id=f"{rule}.{left.task_id}.{right.task_id}", trigger_rule=rule)
