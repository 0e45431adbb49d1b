"""With no room to write there is no ack. Intake pauses, and resumes by itself."""

import resource
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest

from harness import ROOT, shardwire, wait_for
from harness.frames import data_of, padded

MIB = 1024 * 1024
SENT = [padded(50_000, seq=seq) for seq in range(1, 81)]


class Quota:
    cause = "File too large"

    def fill(self, sidecar):
        resource.prlimit(sidecar.process.pid, resource.RLIMIT_FSIZE, (MIB, resource.RLIM_INFINITY))

    def free(self, sidecar):
        if sidecar.process.returncode is None:
            unlimited = (resource.RLIM_INFINITY, resource.RLIM_INFINITY)
            resource.prlimit(sidecar.process.pid, resource.RLIMIT_FSIZE, unlimited)


class SmallDisk:
    cause = "disk is full"

    def fill(self, sidecar):
        (sidecar.data_dir / "ballast").write_bytes(bytes(15 * MIB))

    def free(self, sidecar):
        (sidecar.data_dir / "ballast").unlink()


@pytest.fixture(params=["quota", "tmpfs"])
def disk(request, tmp_path):
    if request.param == "quota":
        yield Quota()
        return
    folder = tmp_path / "sidecar/data"
    folder.mkdir(parents=True)
    command = ["mount", "-t", "tmpfs", "-o", "size=16m,mode=700", "tmpfs", folder]
    if subprocess.run(command, capture_output=True).returncode:
        pytest.skip("this user may not mount a tmpfs")
    yield SmallDisk()
    subprocess.run(["umount", "--lazy", folder], check=True)


def stored(sidecar):
    return [data["seq"] for data in data_of("test.padding", sidecar.events())]


def await_pause(sidecar):
    wait_for(lambda: b"paused" in sidecar.request("/readyz").body, "intake to pause")


def test_a_full_disk_pauses_intake_until_there_is_room(disk, sidecar, transport):
    link = sidecar.connect(transport)
    link.hello()
    disk.fill(sidecar)
    with ThreadPoolExecutor() as pool:
        delivery = pool.submit(link.deliver, *SENT)
        await_pause(sidecar)
        answer = sidecar.request("/readyz")
        assert answer.status == 503
        assert disk.cause in answer.body.decode()
        assert len(stored(sidecar)) < len(SENT)
        assert not delivery.done()
        disk.free(sidecar)
        delivery.result()
    assert stored(sidecar) == list(range(1, 81))
    wait_for(lambda: sidecar.request("/readyz").status == 200, "the sidecar to be ready")
    assert "intake has resumed" in sidecar.log
    assert shardwire("store", "verify", "--data-dir", sidecar.data_dir).returncode == 0


def test_what_was_acked_on_a_full_disk_survives_a_kill(disk, start):
    first = start()
    link = first.tcp()
    link.hello()
    disk.fill(first)
    acked = []

    def send_one_by_one():
        for frame in SENT:
            link.deliver(frame)
            acked.append(frame["seq"])

    with ThreadPoolExecutor() as pool:
        pool.submit(send_one_by_one)
        await_pause(first)
        first.process.kill()
    first.kill()
    disk.free(first)
    second = start()
    assert 0 < len(acked) < len(SENT)
    assert second.tcp().hello()["ack"] == acked[-1]
    assert stored(second) == acked


def test_the_shard_is_not_called_silent_while_intake_is_paused(disk, sidecar):
    link = sidecar.tcp()
    link.hello(options={"heartbeatSec": 1})
    disk.fill(sidecar)
    with ThreadPoolExecutor() as pool:
        pool.submit(link.send, *SENT)
        await_pause(sidecar)
        (shard,) = sidecar.get("/v1/status").json()["shards"]
        disk.free(sidecar)
    assert not shard["late"] and "silentSec" not in shard


@pytest.mark.parametrize("disk", ["tmpfs"], indirect=True)
def test_a_backup_to_a_full_disk_names_its_file_and_leaves_nothing(disk, tmp_path):
    small = tmp_path / "sidecar/data"
    (small / "ballast").write_bytes(bytes(16 * MIB - 16_384))
    folder = ROOT / "tests/fixtures/format-2/data"
    copy = shutil.copytree(folder, tmp_path / "copy")
    result = shardwire("store", "backup", small / "backup.db", "--data-dir", copy)
    assert result.returncode == 1
    assert f"cannot write {small}/backup.db: " in result.stderr and "full" in result.stderr
    assert "journal.db" not in result.stderr
    assert [path.name for path in small.iterdir()] == ["ballast"]
