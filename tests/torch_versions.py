"""Marks for tests whose subject an older torch lacks."""

from importlib.metadata import version

import pytest
from packaging.version import Version


def torch_is_before(release):
    return Version(version("torch")).release[:2] < Version(release).release


def needs_torch(release, reason):
    return pytest.mark.skipif(torch_is_before(release), reason=reason)
