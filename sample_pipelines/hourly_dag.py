"""Daily tasks inside an hourly DAG, in the style of Airflow 1.10: each short circuit opens once a day."""

from datetime import datetime

from airflow import DAG
from airflow.operators.dummy_operator import DummyOperator
from airflow.operators.python_operator import ShortCircuitOperator


def is_hour(hour, **kwargs):
    return kwargs["execution_date"].hour == hour


def gate_at(hour):
    return ShortCircuitOperator(
        task_id=f"at_{hour}", python_callable=is_hour, op_kwargs={"hour": hour}, provide_context=True, dag=dag
    )


dag = DAG("hourly_dag", schedule_interval="@hourly", default_args={"start_date": datetime(2022, 1, 1)})

collect = DummyOperator(task_id="collect_events", dag=dag)
reports = [DummyOperator(task_id=f"report_{team}", dag=dag) for team in ("sales", "support")]

collect >> gate_at(10) >> DummyOperator(task_id="daily_backup", dag=dag)
collect >> gate_at(11) >> DummyOperator(task_id="daily_reports", dag=dag) >> reports
