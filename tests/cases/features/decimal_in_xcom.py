"""Airflow 2 passes a Decimal through a float, so trailing zeros are lost."""

# case: now=2026-02-05T12:00:00+00:00 airflow=2,3
from datetime import datetime
from decimal import Decimal
from airflow import DAG
from airflow.decorators import task

with DAG("decimal_in_xcom", schedule="@daily", start_date=datetime(2026, 1, 1), catchup=False):
    @task
    def total():
        return Decimal("10.30")
    @task
    def report(amount):
        assert str(amount) == "10.30"
    report(total())
