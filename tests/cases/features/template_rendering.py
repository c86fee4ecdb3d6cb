"""Which values are rendered, and how."""

# case: now=2026-02-05T12:00:00+00:00 airflow=2,3
from datetime import datetime

import airflow
from airflow import DAG
from airflow.operators.python import PythonOperator

AIRFLOW_3 = airflow.__version__.startswith("3")


def expect(got, wanted, on_3=...):
    if AIRFLOW_3 and on_3 is not ...:
        wanted = on_3
    assert repr(got) == repr(wanted), f"{got!r} is not {wanted!r}"


def renders(name, template, *wanted, **options):
    """A task that succeeds only if the template renders as wanted. A second value is Airflow 3's."""
    return PythonOperator(task_id=name, python_callable=lambda got: expect(got, *wanted), op_args=[template], **options)


class Query:
    template_fields = ("text",)

    def __init__(self):
        self.text, self.note = "{{ ds }}", "{{ ds }}"


with DAG(
    "template_rendering",
    schedule="@daily",
    start_date=datetime(2026, 2, 1),
    catchup=False,
    params={"inner": "{{ ds }}", "rows": [1, 2]},
):
    renders(
        "containers",
        {"{{ ds }}": ["{{ ds }}", ("{{ 1 + 1 }}", 3), {"{{ 2 }}"}]},
        {"{{ ds }}": ["2026-02-04", ("2", 3), {"2"}]},
        {"{{ ds }}": ["2026-02-05", ("2", 3), {"2"}]},
    )
    renders("always_text", "{{ params.rows }}", "[1, 2]")
    renders("only_once", "{{ params.inner }}", "{{ ds }}")
    renders("last_newline", "{{ 1 }}\n", "1")
    renders("blocks", "{% for row in params.rows %}\n{{ row }}{% endfor %}{# note #}", "\n1\n2")
    renders("do_statement", "{% set seen = [] %}{% do seen.append(1) %}{{ seen }}", "[1]")
    renders("default", "{{ missing | default('fallback') }} {{ dag_run.conf.get('a', 'b') }}", "fallback b")
    PythonOperator(
        task_id="object",
        python_callable=lambda query: expect(
            [query.text, query.note], ["2026-02-04", "{{ ds }}"], ["2026-02-05", "{{ ds }}"]
        ),
        op_args=[Query()],
    )
