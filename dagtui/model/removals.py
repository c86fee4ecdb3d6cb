"""Modules of Airflow 2 that Airflow 3 lacks. They tell a file's version, and are refused."""

_MODULES = """
    api.auth api.client.json_client api.common.experimental auth compat decorators.bash decorators.branch_python
    decorators.python decorators.python_virtualenv decorators.sensor decorators.setup_teardown decorators.short_circuit
    executors.debug_executor executors.sequential_executor lineage.backend lineage.entities models.dagparam
    models.dataset models.mappedoperator models.slamiss models.taskfail models.taskmap utils.compression
    utils.dag_parsing_context utils.log.secrets_masker utils.module_loading utils.python_virtualenv utils.sensor_helper
    utils.template www
"""
REMOVED_MODULES = frozenset(f"airflow.{name}" for name in _MODULES.split())


def removed_module(path: str) -> str | None:
    """The removed module that this dotted name is, or is in."""
    parts = path.split(".")
    return next(filter(REMOVED_MODULES.__contains__, (".".join(parts[:end]) for end in range(2, 5))), None)
