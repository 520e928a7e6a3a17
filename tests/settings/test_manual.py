"""The manual names every setting and every reason, and its examples load."""

import re
from functools import reduce

import pytest
import yaml
from pydantic import BaseModel

from amq_exporter.brokers import reference
from amq_exporter.brokers.failure_reference import with_current_table
from amq_exporter.brokers.failures import FIXES
from amq_exporter.cli.options import CONFIG_FILE, OPTIONS, PREFIX
from amq_exporter.jolokia.errors import Reason
from amq_exporter.settings import BrokerSettings, Settings
from amq_exporter.settings.web_file import HEADERS, WebConfig, load_web_config
from tests.faults.certificates import Authority
from tests.settings.pages import example, page

PLAIN_OPTIONS = [option for option in OPTIONS if not option.key.startswith("collectors.")]


def rows(name):
    lines = (line for line in page(name).splitlines() if line.startswith("| "))
    return [[cell.strip(" +") for cell in line.split("|")[1:-1]] for line in lines]


def option_rows():
    return {row[1].strip("`"): row for row in rows("configuration.md") if len(row) == 5}


def test_every_option_has_its_row_and_no_row_is_left_over():
    documented = {tuple(cell.strip("`") for cell in row[:3]) for row in option_rows().values()}
    assert documented - {("Flag", "Variable", "Key in the file")} == {
        (
            f"--{option.name}" if option.flag else "",
            option.variable.removeprefix(PREFIX),
            option.key,
        )
        for option in (CONFIG_FILE, *PLAIN_OPTIONS)
    }


def test_the_page_on_collectors_is_current():
    assert page("collectors.md") == reference.page(), "run make generate"


def test_the_stated_defaults_are_the_real_ones(load):
    def value(settings, option):
        return reduce(getattr, option.key.split("."), settings)

    checked = 0
    for option in PLAIN_OPTIONS:
        variable = option.variable.removeprefix(PREFIX)
        if stated := re.findall("`(.*?)`", option_rows()[variable][3]):
            assert value(load(**{variable: " ".join(stated)}), option) == value(load(), option)
            checked += 1
    assert checked >= sum("default: " in option.help for option in PLAIN_OPTIONS)


def keys_of(model):
    for name, field in model.model_fields.items():
        yield name
        for kind in (field.annotation, *getattr(field.annotation, "__args__", ())):
            if isinstance(kind, type) and issubclass(kind, BaseModel):
                yield from keys_of(kind)


def keys_in(document):
    if isinstance(document, dict):
        return set(document) | keys_in(list(document.values()))
    return set().union(*map(keys_in, document)) if isinstance(document, list) else set()


@pytest.fixture
def named_files(tmp_path):
    authority = Authority(tmp_path / "ca")
    for name in ("client", "server"):
        into = {"cert_file": tmp_path / f"{name}.crt", "key_file": tmp_path / f"{name}.key"}
        authority.issue(f"{name}.example", into)
    for name in ("ca.crt", "clients.crt"):
        (tmp_path / name).write_bytes(authority.file.read_bytes())
    (tmp_path / "broker-password").write_text("secret\n")
    (tmp_path / "web.yml").write_text(example("security.md", "yaml"))


@pytest.mark.usefixtures("named_files")
def test_the_example_loads_and_shows_every_key(load):
    text = example("configuration.md", "yaml")
    labels = [broker.label for broker in load(file=text).targets()]
    assert labels == ["mq-test:8161", "orders-a", "orders-b", "billing"]
    assert {*keys_of(Settings), *keys_of(BrokerSettings)} - keys_in(yaml.safe_load(text)) == set()


@pytest.mark.usefixtures("named_files")
def test_the_web_example_loads_and_shows_every_key(tmp_path):
    text = example("security.md", "yaml")
    assert list(load_web_config(tmp_path / "web.yml").basic_auth_users) == ["prometheus"]
    assert [name for name in (*keys_of(WebConfig), *HEADERS) if name not in text] == []


def test_every_reason_has_a_fix_and_a_row():
    assert set(Reason) <= set(FIXES)
    text = page("failures.md")
    assert text == with_current_table(text), "run make generate"
    assert with_current_table(re.sub(r"\| `dns` .*\n", "", text)) == text
    assert {row[0].strip("`"): row[-1] for row in rows("failures.md")}.items() >= FIXES.items()
