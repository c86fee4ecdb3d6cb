# case: now=2026-02-05T12:00:00+00:00 airflow=2,3
from datetime import datetime
from airflow import DAG
from airflow.models import BaseOperator
class Op(BaseOperator):
    def execute(self, context):
        self.xcom_push(context, "k", 3)
with DAG("self_xcom_push", start_date=datetime(2026, 2, 4), schedule="@daily", catchup=False):
    Op(task_id="t")
