"""The keys that a user's operator gets, which lack those that a Python operator adds."""

# case: now=2026-02-05T12:00:00+00:00 airflow=2,3
from datetime import datetime

import airflow
from airflow import DAG
from airflow.models import BaseOperator

AIRFLOW_3 = airflow.__version__.startswith("3")


def expect(got, wanted, on_3=...):
    if AIRFLOW_3 and on_3 is not ...:
        wanted = on_3
    assert repr(got) == repr(wanted), f"{got!r} is not {wanted!r}"


class Keys(BaseOperator):
    def execute(self, context):
        expect(
            sorted(context),
            [
                "conf",
                "conn",
                "dag",
                "dag_run",
                "data_interval_end",
                "data_interval_start",
                "ds",
                "ds_nodash",
                "execution_date",
                "expanded_ti_count",
                "inlet_events",
                "inlets",
                "logical_date",
                "macros",
                "map_index_template",
                "next_ds",
                "next_ds_nodash",
                "next_execution_date",
                "outlet_events",
                "outlets",
                "params",
                "prev_data_interval_end_success",
                "prev_data_interval_start_success",
                "prev_ds",
                "prev_ds_nodash",
                "prev_end_date_success",
                "prev_execution_date",
                "prev_execution_date_success",
                "prev_start_date_success",
                "run_id",
                "task",
                "task_instance",
                "task_instance_key_str",
                "test_mode",
                "ti",
                "tomorrow_ds",
                "tomorrow_ds_nodash",
                "triggering_dataset_events",
                "ts",
                "ts_nodash",
                "ts_nodash_with_tz",
                "var",
                "yesterday_ds",
                "yesterday_ds_nodash",
            ],
            [
                "conn",
                "dag",
                "dag_run",
                "data_interval_end",
                "data_interval_start",
                "ds",
                "ds_nodash",
                "inlet_events",
                "inlets",
                "logical_date",
                "macros",
                "map_index_template",
                "outlet_events",
                "outlets",
                "params",
                "partition_date",
                "partition_key",
                "prev_data_interval_end_success",
                "prev_data_interval_start_success",
                "prev_end_date_success",
                "prev_start_date_success",
                "run_id",
                "task",
                "task_instance",
                "task_instance_key_str",
                "task_reschedule_count",
                "task_state_store",
                "ti",
                "triggering_asset_events",
                "ts",
                "ts_nodash",
                "ts_nodash_with_tz",
                "var",
            ],
        )


with DAG("context_keys_in_execute", schedule="@daily", start_date=datetime(2026, 2, 1), catchup=False):
    Keys(task_id="keys")
