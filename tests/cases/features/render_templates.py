# case: now=2026-02-05T12:00:00+00:00 airflow=2,3
from datetime import datetime
from airflow import DAG
from airflow.models import BaseOperator
class Op(BaseOperator):
    template_fields = ("x",)
    def __init__(self, x, **kw):
        super().__init__(**kw)
        self.x = x
    def execute(self, context):
        self.x = "{{ ds }}"
        context["ti"].render_templates()
        assert "{" not in self.x
with DAG("render_templates", start_date=datetime(2026, 2, 4), schedule="@daily", catchup=False):
    Op(task_id="t", x="1")
