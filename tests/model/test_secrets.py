import pytest

from dagtui.model.secrets import looks_secret, secrets_in


@pytest.mark.parametrize(
    "name", ["DB_PASSWORD", "apiKey", "slack-token", "AIRFLOW_CONN_DB", "core.fernet_key", "DB_PASS"]
)
def test_secret_names(name):
    assert looks_secret(name)


@pytest.mark.parametrize("name", ["region", "PATH", "author", "bypass_checks", "key", "monkey"])
def test_ordinary_names(name):
    assert not looks_secret(name)


def test_secrets_inside_an_ordinary_value():
    value = '{"host": "db", "login": {"password": "one"}, "urls": ["https://me:two@example.org"]}'
    assert set(secrets_in("settings", value)) == {"one", "two"}
