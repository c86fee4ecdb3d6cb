import os
from datetime import datetime

from airflow.providers.standard.operators.empty import EmptyOperator
from airflow.sdk import DAG, Variable, task

START = datetime(2026, 2, 1)

with DAG("needs_variable", schedule="@daily", start_date=START, catchup=True):

    @task.branch
    def route():
        return Variable.get("side")

    route() >> [EmptyOperator(task_id="left"), EmptyOperator(task_id="right")]

with DAG("only_in_prod", schedule="@daily" if os.getenv("STAGE") == "prod" else None, start_date=START, catchup=True):
    EmptyOperator(task_id="work")

with DAG("not_yet", schedule="@daily", start_date=datetime(2030, 1, 1)):
    EmptyOperator(task_id="work")

with DAG("every_minute", schedule="* * * * *", start_date=datetime(1970, 1, 1), catchup=True):
    EmptyOperator(task_id="work")

with DAG("no_tasks", schedule="@daily", start_date=START):
    pass
