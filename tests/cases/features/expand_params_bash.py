# case: now=2026-02-05T12:00:00+00:00 airflow=2,3
from datetime import datetime
from airflow import DAG
from airflow.operators.bash import BashOperator
with DAG("expand_params_bash", start_date=datetime(2026, 2, 4), schedule="@daily", catchup=False):
    BashOperator.partial(task_id="t", bash_command="echo {{ params.t }}").expand(params=[{"t": "a"}])
