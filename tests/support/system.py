"""What differs between the systems that the tests run on."""

from contextlib import suppress

import pytest


def link(path, target):
    """Make a symbolic link, or skip the test: Windows needs a privilege for one, and Wine makes nothing."""
    with suppress(OSError):
        path.symlink_to(target, target_is_directory=target.is_dir())
    if not path.is_symlink():
        pytest.skip("This system makes no links.")
