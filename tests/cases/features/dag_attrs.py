# case: now=2026-02-05T12:00:00+00:00 airflow=2,3
from datetime import datetime
from airflow import DAG
from airflow.operators.python import PythonOperator
A = "dag_id description tags owner params start_date end_date catchup timezone timetable schedule task_ids tasks task_dict fileloc folder max_active_runs default_args doc_md roots leaves normalized_schedule_interval is_paused dag_display_name relative_fileloc task_group concurrency max_active_tasks user_defined_macros".split()
with DAG("dag_attrs", start_date=datetime(2026, 2, 4), schedule="0 0 * * *", catchup=False):
    for a in A: PythonOperator(task_id=a, python_callable=lambda dag, a: getattr(dag, a) and None, op_kwargs={"a": a})
