from airflow.sdk import DAG

dag = DAG("broken", schedule={}["missing"])
