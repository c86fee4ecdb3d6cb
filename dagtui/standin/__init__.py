"""The `airflow` names that pipeline files import."""
