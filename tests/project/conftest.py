import pytest


@pytest.fixture
def tree(tmp_path):
    """Writes files into a fresh repository, and returns its root."""

    def write(files, name="repo", repository=True):
        root = tmp_path / name
        (root / ".git" if repository else root).mkdir(parents=True, exist_ok=True)
        for path, content in files.items():
            (root / path).parent.mkdir(parents=True, exist_ok=True)
            (root / path).write_bytes(content if isinstance(content, bytes) else content.encode())
        return root

    return write
