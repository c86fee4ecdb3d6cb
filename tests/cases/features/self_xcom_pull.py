# case: now=2026-02-05T12:00:00+00:00 airflow=2,3
from datetime import datetime
from airflow import DAG
from airflow.models import BaseOperator
class Op(BaseOperator):
    def execute(self, context):
        self.xcom_pull(context, task_ids="t", key="k")
with DAG("self_xcom_pull", start_date=datetime(2026, 2, 4), schedule="@daily", catchup=False):
    Op(task_id="t")
