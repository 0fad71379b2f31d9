"""Redirected output stays readable where the locale lacks its symbols, as that of Windows does."""

import os
import subprocess
import sys

import pytest

ASCII_LOCALE = {
    "LC_ALL": "C",
    "PYTHONCOERCECLOCALE": "0",
    "PYTHONUTF8": "0",
    "PYTHONIOENCODING": "",
}


@pytest.mark.slow
def test_redirected_output_is_utf_8_whatever_the_locale():
    command = [sys.executable, "-m", "fiberscope", "test", "web.csv", "-s", "h2", "--seed", "1"]
    printed = subprocess.check_output(command, env=os.environ | ASCII_LOCALE, timeout=300).decode()
    assert "R̂" in printed
    assert "H2′" in printed
