"""Tasks are changed after they are made, and wired through the DAG's own lists."""

# case: now=2026-02-05T12:00:00+00:00 airflow=2,3
from datetime import datetime

from airflow import DAG
from airflow.decorators import task
from airflow.exceptions import AirflowSkipException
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


with DAG("pipeline_edits_tasks", schedule="@daily", start_date=datetime(2026, 2, 1), catchup=False) as dag:
    does("a", "fail") >> does("b")
    does("c", "skip")
    last = does("last")
    last.trigger_rule = TriggerRule.ALL_DONE
    [leaf for leaf in dag.leaves if leaf is not last] >> last
    first = does("first")
    first >> [root for root in dag.roots if root is not first]
    dag.get_task("b").trigger_rule = "one_failed"
    flaky = PythonOperator(task_id="flaky", python_callable=lambda ti: act("ok" if ti.try_number > 1 else "fail"))
    flaky.retries = 1
    decorated = task(task_id="decorated")(act)("ok")
    decorated.operator.trigger_rule = "all_skipped"
    dag.task_dict["c"] >> decorated
    list(dag.tasks) >> does("watcher", trigger_rule="one_failed")
