"""One question, "is it the weekend?", asked at the three levels at which Airflow has conditions."""

import pendulum
from airflow.providers.standard.operators.empty import EmptyOperator
from airflow.sdk import dag, task


def is_weekend(date):
    return date.isoweekday() > 5


@dag(schedule="@daily", start_date=pendulum.datetime(2026, 1, 29, tz="UTC"), catchup=True)
def three_conditions():
    @task
    def if_else(logical_date=None):
        """Succeeds either way: only its log differs."""
        if is_weekend(logical_date):
            print("Weekend: nothing to send")
        else:
            print("Weekday: sending the digest")

    @task.branch
    def branch(logical_date=None):
        """Chooses one child, and skips the other."""
        return "weekend_job" if is_weekend(logical_date) else "weekday_job"

    @task.short_circuit
    def short_circuit(logical_date=None):
        """Skips everything below it when it returns a false value."""
        return not is_weekend(logical_date)

    if_else()
    branch() >> [EmptyOperator(task_id="weekday_job"), EmptyOperator(task_id="weekend_job")]
    short_circuit() >> EmptyOperator(task_id="invoice") >> EmptyOperator(task_id="send")


three_conditions()
