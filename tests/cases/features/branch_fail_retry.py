# case: now=2026-02-05T12:00:00+00:00 airflow=2,3
from datetime import datetime, timedelta
from airflow import DAG
from airflow.decorators import task
from airflow.operators.empty import EmptyOperator
with DAG("branch_fail_retry", start_date=datetime(2026, 2, 4), schedule="0 0 * * *", catchup=False, default_args={"retries": 2, "retry_delay": timedelta(minutes=1)}):
    @task.branch
    def b(ti=None):
        if ti.try_number <= ti.max_tries: raise ValueError
        return ["x", None]
    b() >> [EmptyOperator(task_id="x"), EmptyOperator(task_id="y")]
    @task
    def norety(ti=None):
        if ti.try_number == 1:
            ti.task.retries = 0; ti.max_tries = 0
            raise ValueError
    norety()
    @task
    def eligible(ti=None): assert ti.is_eligible_to_retry()
    eligible()
