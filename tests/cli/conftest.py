import io
import sys

import pytest
from folders import small_model

from isotok.cli import main


@pytest.fixture
def model(tmp_path):
    return small_model(tmp_path / "model")


@pytest.fixture
def run(capsys, monkeypatch):
    """Runs a command, and returns its output followed by its standard error."""

    def run(*words, stdin=b"", status=0):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(stdin)))
        try:
            code = main(list(map(str, words)))
        except SystemExit as refusal:
            code = refusal.code
        out, err = capsys.readouterr()
        assert code == status, err
        return out + err

    return run
