"""See what an Airflow pipeline will do before it is deployed."""
