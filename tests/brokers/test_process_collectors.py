"""The collectors that are about the JVM, against the fake."""

from tests.fake.brokers import MB
from tests.faults.fixtures import failed_collectors


async def test_jvm_also_on_a_standby(classic, exporter):
    classic.bean["Slave"] = True
    young = {"Type": "HEAP", "Usage": {"used": MB, "max": -1}, "CollectionUsage": {"used": 0}}
    classic.add("java.lang:type=MemoryPool,name=Eden", young)
    classic.add("java.lang:type=MemoryPool,name=Metaspace", young | {"Type": "NON_HEAP"})

    metrics = await exporter.scrape()

    heap = [metrics.get(f"activemq_jvm_heap_{part}_bytes") for part in ("used", "after_gc", "max")]
    assert heap == [51 * MB, 50 * MB, 1024 * MB]
    assert set(metrics.by("collector", "activemq_scrape_collector_success")) == {"broker", "jvm"}


async def test_filesystem(classic, server, reader, tmp_path):
    exporter = reader(server.address, data_directory=tmp_path)
    assert failed_collectors(await exporter.scrape()) == {"filesystem"}
    (tmp_path / "lab/tmp_storage").mkdir(parents=True)
    (tmp_path / "lab/tmp_storage/db-1.log").write_bytes(bytes(1234))
    assert (await exporter.scrape()).by("store", "activemq_directory_size_bytes") == {"temp": 1234}
