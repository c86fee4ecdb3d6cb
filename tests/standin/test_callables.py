"""A function with `**context` is given fewer keys only where it cannot tell."""

import pytest

from dagtui.standin.callables import keys_read


def keys_of(body):
    scope = {}
    exec(f"def function(name=None, **context):\n    {body}", scope)
    return keys_read(scope["function"].__code__, "context")


@pytest.mark.parametrize(
    ("body", "keys"),
    [
        ("return 1", []),
        ("return context['ds'], context['ti'].task_id", ["ds", "ti"]),
        ("return context.get('ds') or context.get('ts', 'none')", ["ds", "ts"]),
    ],
)
def test_literal_keys_are_found(body, keys):
    assert keys_of(body) == keys


@pytest.mark.parametrize(
    "body",
    [
        "return context",
        "return context[name]",
        "return context['prev_' + name]",
        "return context.get('prev_' + name)",
        "return context['ds' if name else 'ts']",
        "return context.get('ds', name)",
        "return 'ds' in context",
        "return print(**context)",
        "return lambda: context['ds']",
        "return locals()",
        "return eval('context')",
        "context = {}",
    ],
)
def test_any_other_use_gets_every_key(body):
    assert keys_of(body) is None
