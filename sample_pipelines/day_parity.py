"""A branch takes one side on even days and the other on odd days. A task that is not wired to it always runs."""

from datetime import datetime

from airflow import DAG
from airflow.operators.empty import EmptyOperator
from airflow.operators.python import BranchPythonOperator


def pick_side(ds_nodash):
    side = "odd" if int(ds_nodash) % 2 else "even"
    print(f"{ds_nodash} is {side}")
    return f"{side}_extract"


with DAG("day_parity", schedule_interval="@daily", start_date=datetime(2026, 1, 26), catchup=True):
    branch = BranchPythonOperator(task_id="even_or_odd", python_callable=pick_side)
    for side in ("even", "odd"):
        branch >> EmptyOperator(task_id=f"{side}_extract") >> EmptyOperator(task_id=f"{side}_load")
    EmptyOperator(task_id="not_wired")
