import shutil

import pytest

from pydatalog_ir.datalog import ENGINES, cache


@pytest.fixture(autouse=True, scope="module")
def private_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture
def cache_directory(tmp_path, monkeypatch):
    """An empty cache, on disk and in memory."""
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.setattr(cache, "_recent", {})
    return tmp_path / "cache" / "pydatalog-ir"


@pytest.fixture(scope="session")
def souffle():
    return shutil.which("souffle") or pytest.skip("souffle is not on PATH")


@pytest.fixture(params=ENGINES, scope="session")
def engine(request):
    if request.param == "souffle":
        request.getfixturevalue("souffle")
    return request.param
