"""Airflow 3 has no sub-DAGs."""

# case: now=2026-02-05T12:00:00+00:00 airflow=3
from datetime import datetime

from airflow.operators.subdag import SubDagOperator
from airflow.sdk import DAG

with DAG("refused_subdag", schedule="@daily", start_date=datetime(2026, 2, 1), catchup=False):
    SubDagOperator(task_id="child", subdag=DAG("refused_subdag.child"))
