"""PythonOperator.execute replaces op_kwargs with the keywords that it passed."""

# case: now=2026-02-05T12:00:00+00:00 airflow=2,3
from datetime import datetime
from airflow import DAG
from airflow.operators.python import PythonOperator

class Audited(PythonOperator):
    def execute(self, context):
        super().execute(context)
        assert "ds" in self.op_kwargs
with DAG("op_kwargs_after_execute", schedule="@daily", start_date=datetime(2026, 1, 1), catchup=False):
    Audited(task_id="load", python_callable=lambda ds: ds)
