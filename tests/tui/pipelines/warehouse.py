from datetime import datetime

from airflow.providers.standard.operators.bash import BashOperator
from airflow.providers.standard.operators.empty import EmptyOperator
from airflow.sdk import DAG, Label, TaskGroup, task

with DAG("warehouse", schedule="@daily", start_date=datetime(2026, 2, 1), catchup=True, params={"regions": 2}):

    @task
    def list_regions(params=None, dag_run=None):
        print("conf:", dag_run.conf)
        return ["eu", "us", "asia"][: params["regions"]]

    @task
    def extract(region):
        print("extracting", region)

    @task.branch
    def full_or_daily(logical_date=None):
        return "load.full" if logical_date.day == 1 else "load.daily"

    with TaskGroup("load"):
        full, daily = EmptyOperator(task_id="full"), BashOperator(task_id="daily", bash_command="load {{ ds }}")
    branch = full_or_daily()
    extract.expand(region=list_regions()) >> branch >> daily
    branch >> Label("on the 1st") >> full
    [full, daily] >> EmptyOperator(task_id="report")
