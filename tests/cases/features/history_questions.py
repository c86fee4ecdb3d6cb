"""A task asks Airflow's database about the runs of its own DAG."""

# case: now=2026-02-05T12:00:00+00:00 airflow=2
from datetime import datetime

from airflow import DAG
from airflow.models import DagRun, TaskInstance
from airflow.operators.empty import EmptyOperator
from airflow.operators.python import ShortCircuitOperator

QUESTIONS = {
    "two_succeeded": lambda dag: len(DagRun.find(dag_id=dag.dag_id, state="success")) == 2,
    "oldest_first": lambda dag: DagRun.find(dag_id=dag.dag_id)[-1].execution_date.day == 3,
    "last_run": lambda dag: dag.get_last_dagrun().execution_date.day == 3,
    "by_date": lambda dag, prev_execution_date: dag.get_dagrun(prev_execution_date) is not None,
    "following": lambda dag, logical_date: dag.following_schedule(logical_date).day == 4,
    "following_between": lambda dag, logical_date: dag.following_schedule(logical_date.add(hours=5)).day == 4,
    "previous": lambda dag, logical_date: dag.previous_schedule(logical_date).day == 2,
    "sibling": lambda dag, run_id: TaskInstance(dag.get_task("by_date"), run_id=run_id).current_state() == "success",
}

with DAG("history_questions", schedule="@daily", start_date=datetime(2026, 2, 1), catchup=True):
    for name, question in QUESTIONS.items():
        ShortCircuitOperator(task_id=name, python_callable=question) >> EmptyOperator(task_id=f"{name}_yes")
