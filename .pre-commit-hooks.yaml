- id: dagtui-check
  name: dagtui check
  description: Simulate the project's Airflow pipelines, and report their mistakes.
  entry: dagtui check
  language: python
  # A change to any helper or setting can change a pipeline, so the whole DAG folder is checked.
  pass_filenames: false
  files: '\.(py|toml|cfg|ya?ml|json|sql)$'
  require_serial: true
