"""What is on disk: pipeline files, import roots, the Airflow version, scenario files."""
