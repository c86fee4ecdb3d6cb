# case: now=2026-02-05T12:00:00+00:00 airflow=2,3
from datetime import datetime
from airflow import DAG
from airflow.operators.python import PythonOperator
with DAG("partial_params", start_date=datetime(2026, 2, 4), schedule="0 0 * * *", catchup=False, params={"d": 1}):
    PythonOperator.partial(task_id="p", python_callable=lambda x, params: params["a"] + params["d"], params={"a": 1}).expand(op_args=[[1]])
    PythonOperator.partial(task_id="k", python_callable=lambda x: x).expand_kwargs([{"params": {"a": 1}, "op_args": ["{{ params.a }}"]}])
    from airflow.operators.bash import BashOperator
    BashOperator.partial(task_id="b", bash_command="echo {{ params.t }}").expand(params=[{"t": "a"}, {"t": "b"}])
