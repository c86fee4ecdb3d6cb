import os

from dagtui.worker import scratch


def test_a_folder_is_measured_with_all_below_it(tmp_path):
    (tmp_path / "inner").mkdir()
    for number in range(10):
        (tmp_path / "inner" / str(number)).write_bytes(os.urandom(100_000))
    assert scratch.holds_more_than(tmp_path, 1_000_000)
    assert not scratch.holds_more_than(tmp_path, 2_000_000)


def test_removing_a_folder_follows_no_link_out_of_it(tmp_path):
    (outside := tmp_path / "outside").mkdir(0o750)
    (outside / "file").touch()
    (folder := tmp_path / "scratch").mkdir()
    (folder / "link").symlink_to(outside)
    (folder / "locked").mkdir(0)
    before = outside.stat().st_mode
    scratch.remove(folder)
    assert sorted(tmp_path.rglob("*")) == [outside, outside / "file"]
    assert outside.stat().st_mode == before
