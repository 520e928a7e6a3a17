"""What goes over the wire, and what each kind of answer means."""

import asyncio
import json
import re
import time
from email.utils import formatdate

import pytest

from amq_exporter.jolokia.client import Client, Limits
from amq_exporter.jolokia.errors import ItemError, JolokiaError
from amq_exporter.jolokia.login import Login
from amq_exporter.jolokia.reads import Bulk, Exec, Read, ReadAll, Search
from tests.fake.server import serve_classic

URL = "http://127.0.0.1:1/jolokia/"
ANY_QUERY = re.compile(re.escape(URL) + r"\?.*")
READ, READ_ALL = Read("d:k=v", ("A", "B")), ReadAll("d:k=*", ("A", "B"))
SEARCH, EXEC = Search("d:k=*"), Exec("d:k=v", "browse()", ["ü"], path="*/T")


@pytest.fixture
def clock():
    return [0.0]


@pytest.fixture
async def reads(mocked, clock):
    login = Login("admin", lambda: "pä:ss", lambda: clock[0])
    client = Client(login, Limits(8 << 20, 2, asyncio.Semaphore(2)))
    client.url, client.origin = URL, "http://localhost"
    yield Bulk(client)
    await client.close()


def ok(value):
    return {"status": 200, "value": value}


async def reason_of(reads):
    with pytest.raises(JolokiaError) as caught:
        await reads.one(READ)
    return caught.value.reason


@pytest.mark.parametrize(
    ("retries", "throws", "posts", "answer"), [(2, 2, 3, "rows"), (2, 3, 3, None), (0, 1, 1, None)]
)
async def test_only_a_listing_that_may_is_asked_for_again(
    mocked, reads, retries, throws, posts, answer
):
    thrown = {"status": 500, "error_type": "java.lang.NullPointerException"}
    for item in [*[thrown] * throws, ok("rows")]:
        mocked.post(ANY_QUERY, payload=[item])

    assert await reads.one(Exec("d:k=v", "list", retries=retries)) == answer
    assert sum(map(len, mocked.requests.values())) == posts
    assert (reads.problem is None) == (answer is not None)


async def test_a_bulk_is_one_post_and_answers_keep_their_order(mocked, reads):
    values = [{"A": 1}, {"d:k=v": {"A": 2}}, ["d:k=v"], [3]]
    mocked.post(ANY_QUERY, payload=[ok(value) for value in values])
    assert await reads.bulk(READ, READ_ALL, SEARCH, EXEC) == values
    assert reads.problem is None

    (((_, url), (call,)),) = mocked.requests.items()
    assert call.kwargs["data"].isascii()
    assert call.kwargs["allow_redirects"] is False
    expected = {
        "Content-Type": "application/json",
        "Origin": "http://localhost",
        "Authorization": "Basic YWRtaW46cMOkOnNz",
    }
    assert expected.items() <= dict(call.kwargs["headers"]).items()
    options = {"ignoreErrors": "true", "maxCollectionSize": "0", "maxDepth": "0", "maxObjects": "0"}
    assert options.items() <= dict(url.query).items()
    sent = json.loads(call.kwargs["data"])
    assert sent[0].pop("config") == {"ignoreErrors": "true"}
    assert all(options.items() <= item.pop("config").items() for item in sent[1:])
    assert sent == [
        {"type": "read", "mbean": "d:k=v", "attribute": ["A", "B"]},
        {"type": "read", "mbean": "d:k=*", "attribute": ["A", "B"]},
        {"type": "search", "mbean": "d:k=*"},
        {
            "type": "exec",
            "mbean": "d:k=v",
            "operation": "browse()",
            "arguments": ["ü"],
            "path": "*/T",
        },
    ]


async def test_an_empty_bulk_sends_nothing(mocked, reads):
    assert await reads.bulk() == []
    assert not mocked.requests


@pytest.mark.parametrize(
    ("status", "body", "expected"),
    [
        (200, '{"status":403,"error":"Origin null is not allowed"}', "origin_refused"),
        (403, '{"status":403,"error":"Origin null is not allowed"}', "origin_refused"),
        (200, '{"status":403,"error":"No access from client 192.0.2.1 allowed"}', "forbidden"),
        (200, '{"status":400,"error":"Invalid object name"}', "invalid_reply"),
        (400, "Invalid object name", "http_error"),
        (401, "", "unauthorized"),
        (403, "", "unauthorized"),
        (403, "<html>!role</html>", "forbidden"),
        (405, "", "not_found"),
        (503, "", "http_error"),
    ],
)
async def test_a_refusal_of_the_whole_bulk(mocked, reads, status, body, expected):
    mocked.post(ANY_QUERY, status=status, body=body)
    assert await reason_of(reads) == expected


@pytest.mark.parametrize(
    ("header", "seconds"),
    [
        (lambda: "120", 120),
        (lambda: formatdate(time.time() + 7200, usegmt=True), 7200),
        (lambda: "9" * 400, 86400),
        (lambda: "soon", 1),
    ],
)
async def test_retry_after(mocked, reads, clock, header, seconds):
    mocked.post(ANY_QUERY, status=429, headers={"Retry-After": header()})
    mocked.post(ANY_QUERY, payload=[ok({"A": 1})])
    assert await reason_of(reads) == "throttled"
    clock[0] = seconds * 0.9
    assert await reason_of(reads) == "throttled"
    clock[0] = seconds
    assert await reads.one(READ) == {"A": 1}


@pytest.mark.parametrize(
    "error",
    [
        {"status": 404, "error_type": "javax.management.InstanceNotFoundException"},
        {"status": 404, "error_type": "javax.management.AttributeNotFoundException"},
        {"status": 400, "error": "java.lang.IllegalArgumentException : No matching attributes [A]"},
    ],
)
async def test_what_does_not_exist_is_empty_and_no_fault(mocked, reads, error):
    mocked.post(ANY_QUERY, payload=[error] * 4)
    assert await reads.bulk(READ, READ_ALL, SEARCH, EXEC) == [None, {}, [], None]
    assert reads.problem is None


async def test_one_failed_read_is_noted_and_spares_its_neighbour(mocked, reads):
    thrown = {"status": 500, "error_type": "java.lang.IllegalStateException", "error": "secret"}
    mocked.post(ANY_QUERY, payload=[thrown, ok({"A": 1})])
    assert await reads.bulk(READ, READ) == [None, {"A": 1}]
    assert reads.problem == "cannot read d:k=v (status 500, java.lang.IllegalStateException)"


@pytest.mark.parametrize(
    ("item", "expected"),
    [
        ({"status": 403}, "forbidden"),
        ({"status": 500}, "invalid_reply"),
        (ok("[Object limit exceeded]"), "invalid_reply"),
        (ok({"d:k=v": "{A=0}"}), "invalid_reply"),
    ],
)
async def test_a_failed_or_cut_pattern_is_never_empty(mocked, reads, item, expected):
    mocked.post(ANY_QUERY, payload=[item])
    with pytest.raises(ItemError) as caught:
        await reads.one(READ_ALL)
    assert caught.value.reason == expected


async def test_a_name_that_looks_like_a_marker_is_kept(mocked, reads):
    mocked.post(ANY_QUERY, payload=[ok({"Name": "Unsupported", "Selector": "ERROR: none"})])
    assert await reads.one(READ) == {"Name": "Unsupported", "Selector": "ERROR: none"}


async def test_a_marker_among_ten_thousand_beans(mocked, reads):
    beans = {f"d:k={number}": {"A": number, "B": 0} for number in range(10_000)}
    mocked.post(ANY_QUERY, payload=[ok(beans | {"d:k=7": {"A": 7, "B": {".error": True}}})])
    assert await reads.one(READ_ALL) == beans | {"d:k=7": {"A": 7}}
    assert reads.problem == "the broker would not give the attribute B"


async def test_getters_that_hang_on_many_brokers_leave_room_for_another_brokers():
    server, limits = serve_classic(), Limits(8 << 20, 2, asyncio.Semaphore(2))
    server.fail("hang", only="Slow")
    *troubled, healthy = clients = [Client(Login("admin", str), limits) for _ in range(4)]
    for client in clients:
        client.url = f"{server.url}/api/jolokia/"

    def read(client, attribute):
        return client.post_aside([{"type": "read", "mbean": "a:b=c", "attribute": attribute}])

    hung = [asyncio.create_task(read(each, f"Slow{n}")) for each in troubled for n in range(20)]
    try:
        assert len(await asyncio.wait_for(read(healthy, "Quick"), 30)) == 1
        assert not any(task.done() for task in hung)
    finally:
        server.heal()
        await asyncio.gather(*hung)
        await asyncio.gather(*(client.close() for client in clients))
        server.kill()
