"""`shardwire install-overlay`, on folders laid out as ServUO's."""

import pytest

from harness import ROOT, shardwire

OVERLAY = ROOT / "overlay"


def files(folder):
    found = (path for path in folder.rglob("*") if path.is_file())
    return {str(path.relative_to(folder)): path.read_bytes() for path in found}


@pytest.fixture
def servuo(write):
    write("my shard/Scripts/Misc/Other.cs", "class Other {}")
    write("my shard/Config/Server.cfg", "Name=Britannia")
    return write("my shard/ServUO.exe", "").parent


def test_it_adds_the_whole_emitter_and_nothing_else(servuo):
    expected = files(servuo)
    expected["Config/Shardwire.cfg"] = (OVERLAY / "Shardwire.cfg").read_bytes()
    for name, text in files(OVERLAY / "Shardwire").items():
        expected[f"Scripts/Custom/Shardwire/{name}"] = text
    for _ in range(2):
        result = shardwire("install-overlay", servuo)
        assert result.returncode == 0, result.stderr
        assert files(servuo) == expected
        assert "Next: " in result.stdout and "shardwire run" in result.stdout


@pytest.mark.parametrize("name", ["Shardwire.cfg", "shardwire.cfg", "SHARDWIRE.CFG"])
def test_it_keeps_a_config(servuo, name):
    (servuo / "Config" / name).write_bytes(b"Shard=mine\r\n")
    result = shardwire("install-overlay", servuo)
    assert f"Kept {servuo}/Config/{name}" in result.stdout
    assert files(servuo / "Config") == {"Server.cfg": b"Name=Britannia", name: b"Shard=mine\r\n"}


def test_an_upgrade_retires_old_scripts_and_spares_the_operators(servuo, write):
    folder = "my shard/Scripts/custom/shardwire"
    edited = write(f"{folder}/Link/Link.cs", "namespace Shardwire { class Older {} }")
    stale = write(f"{folder}/Gone/Sweeper.cs", "namespace Shardwire { class Sweeper {} }")
    own = write(f"{folder}/Mine.cs", "using Shardwire; class Mine {}")
    result = shardwire("install-overlay", servuo)
    assert result.returncode == 0, result.stderr
    assert edited.read_bytes() == (OVERLAY / "Shardwire/Link/Link.cs").read_bytes()
    assert not stale.exists() and stale.with_suffix(".cs.old").exists()
    assert str(stale) in result.stdout
    assert own.exists()
    assert sorted(path.name for path in (servuo / "Scripts").iterdir()) == ["Misc", "custom"]


@pytest.mark.parametrize(
    ("present", "why"),
    [
        ([], "there is no such folder"),
        (["Config/Server.cfg"], "it has no Scripts folder"),
        (["ServUO.exe", "Scripts/A.cs"], "it has no Config folder"),
        (["scripts/build", "config/app.toml"], "it has no ServUO.exe"),
    ],
)
def test_it_refuses_another_folder_and_leaves_it_alone(tmp_path, write, present, why):
    for name in present:
        write(f"other/{name}", "")
    before = sorted(tmp_path.rglob("*"))
    result = shardwire("install-overlay", tmp_path / "other")
    assert result.returncode == 2
    assert f"is not a ServUO installation: {why}" in result.stderr
    assert sorted(tmp_path.rglob("*")) == before


def test_a_failure_to_write_names_the_path(servuo):
    (servuo / "Scripts/Custom").write_text("a file in the way")
    result = shardwire("install-overlay", servuo)
    assert result.returncode == 1
    assert f"{servuo}/Scripts/Custom" in result.stderr
    assert "Next" not in result.stdout


@pytest.mark.parametrize(
    ("folder", "houses", "branch"),
    [
        ("Multis", "bool NewVendorSystem;", "pub57"),
        ("Multis/Houses", "class BaseHouse {}", "master or p58-wip"),
    ],
)
def test_it_names_the_branch(servuo, write, folder, houses, branch):
    write(f"my shard/Scripts/{folder}/BaseHouse.cs", houses)
    assert f"like its {branch} branch" in shardwire("install-overlay", servuo).stdout


@pytest.mark.parametrize(
    ("name", "text", "why"),
    [
        ("ModernUO.sln", "", "is ModernUO"),
        ("RunUO.exe", "", "is RunUO"),
        ("Server/EventSink.cs", "AccountLogin ItemDeleted", "has no GameLogin"),
    ],
)
def test_a_server_that_does_not_fit_is_refused_unless_forced(tmp_path, write, name, text, why):
    write(f"other/{name}", text)
    write("other/Scripts/Mine.cs", "")
    refused = shardwire("install-overlay", tmp_path / "other")
    assert (refused.returncode, why in refused.stderr) == (2, True)
    assert len(files(tmp_path / "other")) == 2
    assert shardwire("install-overlay", tmp_path / "other", "--force").returncode == 0
    assert (tmp_path / "other/Scripts/Custom/Shardwire/Emitter.cs").exists()


def test_remove_leaves_the_config_and_the_operators_scripts(servuo, write):
    write("my shard/Scripts/Custom/Shardwire/Mine.cs", "class Mine {}")
    before = files(servuo)
    shardwire("install-overlay", servuo)
    for _ in range(2):
        assert shardwire("install-overlay", servuo, "--remove").returncode == 0
        assert files(servuo).keys() == before.keys() | {"Config/Shardwire.cfg"}


def test_remove_does_not_claim_what_it_has_not_done(servuo):
    assert "is not installed" in shardwire("install-overlay", servuo, "--remove").stdout
    shardwire("install-overlay", servuo)
    mistaken = shardwire("install-overlay", servuo / "Scripts", "--remove")
    assert (mistaken.returncode, "no Scripts folder" in mistaken.stderr) == (2, True)
