"""A question's default must be one of its options."""

# case: now=2026-02-05T12:00:00+00:00 airflow=3
from datetime import datetime

from airflow.providers.standard.operators.hitl import HITLOperator
from airflow.sdk import DAG

with DAG("refused_hitl_default", schedule="@daily", start_date=datetime(2026, 2, 1), catchup=False):
    HITLOperator(task_id="ask", subject="Where?", options=["staging"], defaults=["production"])
