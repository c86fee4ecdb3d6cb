"""TaskFlow with XCom, a branch and mapping: the second catch-up benchmark."""

# case: now=2022-01-21T12:00:00+00:00 airflow=3
import pendulum
from airflow.sdk import dag, task


@dag(schedule="@daily", start_date=pendulum.datetime(2022, 1, 1, tz="UTC"), catchup=True)
def taskflow():
    @task
    def list_files(logical_date=None):
        return [{"name": f"part-{number}", "rows": number * logical_date.day} for number in range(logical_date.day % 5)]

    @task
    def count_rows(file):
        return file["rows"]

    @task(trigger_rule="none_failed")
    def total(counts):
        return {"rows": sum(counts)}

    @task.branch
    def by_size(stats):
        return "bulk_load" if stats["rows"] > 40 else "small_load"

    @task
    def load(stats, ds=None):
        print(f"{ds}: {stats['rows']} rows")

    @task(trigger_rule="none_failed_min_one_success")
    def report():
        pass

    stats = total(count_rows.expand(file=list_files()))
    by_size(stats) >> [load.override(task_id=name)(stats) for name in ("bulk_load", "small_load")] >> report()


taskflow()
