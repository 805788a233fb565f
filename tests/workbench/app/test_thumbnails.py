from types import SimpleNamespace

from workbench.app.shell import thumbnails


def test_a_thumbnail_is_played_once_and_then_read_from_the_cache(qapp, tmp_path, monkeypatch):
    monkeypatch.setattr(thumbnails, "cache_path", lambda: tmp_path)
    delivered = []
    job = SimpleNamespace(deliver=delivered.append)
    thumbnails.deliver_thumbnails(["boxing"], job)
    monkeypatch.delattr(thumbnails, "_play_for_picture")
    thumbnails.deliver_thumbnails(["boxing"], job)
    assert delivered[0] == delivered[1]
    assert delivered[0][1].size().toTuple() == (160, 210)
