from datetime import datetime

import pendulum
from airflow.sdk import DAG, task

START = datetime(2026, 2, 1, tzinfo=pendulum.timezone("Asia/Tokyo"))

with DAG("awkward_text", schedule="0 9 * * *", start_date=START, catchup=True, description="[red]x[/nothing]"):

    @task(task_id="売上_集計")
    def wide():
        print("[bold]markup[/nothing] \x1b[2J\x1b]0;title\x07 👩‍💻 売上")
        return "[/]"

    @task
    def plain():
        raise ValueError("[@click=app.quit]here[/]")

    wide() >> plain()
