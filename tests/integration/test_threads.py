"""Every thread busy at once. scripts/test also runs this under ThreadSanitizer, where a race is an
exit status other than 0."""

import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest

from harness import BINARY, environment, frames, wait_for

FRAMES = 2000


@pytest.mark.parametrize("delivery", ["at-least-once", "exactly-once"])
def test_intake_delivery_and_http_run_together(start_with_kafka, broker, prefix, delivery):
    settings = {"kafka.delivery": delivery, "kafka.properties.message.max.bytes": 20_000}
    sidecar = start_with_kafka(settings=settings)
    play = [BINARY, "simulate", "--connect", sidecar.address("link"), "--rate", "0"]

    def keep_asking(shard):
        while shard.poll() is None:
            sidecar.request("/readyz")
            sidecar.page(limit=100)
            assert sidecar.request("/v1/republish", sidecar.token("admin"), "POST").status == 200

    shard = subprocess.Popen([*play, "--frames", str(FRAMES)], env=environment())
    with shard, ThreadPoolExecutor() as pool:
        asking = pool.submit(keep_asking, shard)
        link = sidecar.zmq()
        link.hello("second")
        link.deliver({"kind": "x", "seq": 1, "pad": "x" * 30_000}, frames.beat(1, seq=2))
        asking.result()

    assert shard.returncode == 0
    (refused,) = broker.await_records(f"{prefix}.rejected", 1)
    assert refused.event["data"]["code"] == "too-large"
    wait_for(lambda: sidecar.request("/readyz").status == 200, "delivery to be well")
    assert sidecar.stop() == 0
