"""Tasks whose state hangs on a value: an XCom, a template, a param, the run's conf or a Variable."""

from __future__ import annotations

from generator.deciders import some_children
from generator.node import Node

VALUES = (1, 2, 0, "a", "7", "", None, True, 2.5, [1, 2], [], {"n": 1}, ("x", 1))
TEMPLATES = (
    "{{ ds }}", "{{ ds_nodash }}", "{{ ts }}", "{{ ts_nodash }}", "{{ logical_date }}", "{{ logical_date.day }}",
    "{{ data_interval_start }}", "{{ data_interval_end | ds }}", "{{ data_interval_end | ts_nodash_with_tz }}",
    "{{ logical_date.subtract(days=1).strftime('%a') }}", "{{ macros.ds_add(ds, -3) }}",
    "{{ macros.ds_format(ds, '%Y-%m-%d', '%d%m') }}", "{{ (logical_date - macros.timedelta(hours=5)).isoformat() }}",
    "{{ dag.dag_id }}/{{ task.task_id }}", "{{ ti.try_number }}", "{{ task_instance_key_str }}",
    "{{ params.size }}", "{{ params.size * 2 > 5 }}", "{{ params.tags }}", "{{ params.mode }}-{{ ds }}",
    "[{{ params.size }}, {{ logical_date.day }}]", "{% if logical_date.day is even %}1{% else %}one{% endif %}",
    "{{ dag_run.conf.get('size', 9) }}", "{{ dag_run.conf }}", "{{ dag_run.conf['mode'] }}", "{{ run_id[:6] }}",
    "{{ var.value.region }}", "{{ var.json.limits.most }}", "{{ var.value.get('unset', 'none') }}",
    "{{ prev_data_interval_end_success }}", "{{ execution_date }}", "{{ next_ds }}", "{{ yesterday_ds }}",
    "{{ unknown_name }}",
)  # fmt: skip
PARAMS = "{'size': Param(2, type='integer', minimum=0), 'mode': Param('full', enum=['full', 'quick']), 'tags': ['a']}"
VARIABLES = 'var=region=eu var=limits={"most":3}'


def passed_value(node: Node) -> str:
    value = node.source("value", node.plan(*VALUES))
    shape = node.rng.choice(("@", "@", "[@, 1]", "{'inner': @}"))
    return f"task({node.keywords()})(judge)({shape.replace('@', value)})"


def several_outputs(node: Node) -> str:
    plan = node.plan({"a": 1, "b": 2}, {"a": None, "b": [3]}, {"a": "x", "b": 0}, {"b": 4}, {}, None, [1])
    value = node.source("value", plan, multiple_outputs=node.chance(0.85))
    return f"task({node.keywords()})(judge_pair)({value}['a'], {value}['b'])"


def pulled(node: Node) -> str:
    """It pulls by hand from a task of its own, whose state it does not mind."""
    rng, pusher = node.rng, f"{node.name}_push"
    plan = node.plan(*VALUES, "skip", "skip", "fail")
    key = rng.choice(("return_value", "note"))
    node.lines.append(f"{pusher} = PythonOperator(task_id={pusher!r}, python_callable=push, op_args={[key, plan]})")
    pusher_id = node.id + "_push"
    options: dict[str, object] = {"task_ids": rng.choice((pusher_id, pusher_id, [pusher_id]))}
    if key == "note" and node.chance(0.9):
        options["key"] = key
    if node.chance(0.3):
        options["default"] = "nothing"
    if node.chance(0.3):
        options["include_prior_dates"] = True
    node.options.setdefault("trigger_rule", "'all_done'")
    return f"{pusher} >> {node.python('pull', options)}"


def templated(node: Node) -> str:
    template = node.rng.choice(TEMPLATES)
    if node.chance(0.3):
        value = node.source("value", node.plan(*VALUES[:-1]))
        template = f"{{{{ ti.xcom_pull(task_ids='{node.id}_value') }}}}"
        return f"{value} >> {node.python('judge_type', template)}"
    if node.chance(0.3):
        return f"Judge({node.keywords(value={'text': [template + ' x']})})"
    return node.python("judge_type", template)


def templated_branch(node: Node) -> str:
    options = [some_children(node) for _ in range(3)]
    return node.python("choose", node.rng.choice(TEMPLATES), options, flavour=".branch")


def from_context(node: Node) -> str:
    reading = node.rng.choice(
        [
            "lambda params: judge(dict(params))",
            "lambda **context: judge(context['dag_run'].conf or {})",
            "lambda dag_run: judge(dag_run.run_type == 'manual')",
            "lambda ds=None, ts=None: judge([ds, ts])",
            "lambda: judge(get_current_context()['params']['size'])",
            "lambda **context: judge(str(context.get('data_interval_end')))",
            "lambda **context: judge('execution_date' in context)",
            "lambda: judge(Variable.get('region'))",
            "lambda: judge(Variable.get('limits', deserialize_json=True))",
        ]
    )
    return f"PythonOperator({node.keywords(python_callable=reading)})"
