"""Starting Ray on this machine so that it contacts no other."""

import os
import secrets
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from unittest import mock

from causalnlp.errors import needing_extra

_TOKEN = secrets.token_hex(32)  # Ray reads its token once in a process


@contextmanager
def local_ray(**options: Any) -> Iterator[str]:
    """Run a Ray cluster on this machine for the length of a `with` block.

    A bare `ray.init()` asks the metadata addresses of cloud providers where it is running, even
    with its usage statistics off. A cluster started here does not. It needs the extra `ray`.

    Args:
        **options: Further arguments of `ray.init`, such as `num_cpus`.

    Yields:
        The cluster's address.
    """
    settings = {
        "RAY_USAGE_STATS_ENABLED": "0",
        "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",  # on every system, this means loopback only
        "RAY_AUTH_TOKEN": os.environ.get("RAY_AUTH_TOKEN", _TOKEN),
    }
    with tempfile.TemporaryDirectory() as home, mock.patch.dict(os.environ, settings):
        with needing_extra("ray"):
            import ray

        # Ray asks nobody if its home folder has this file. The workers get the user's own back.
        Path(home, "ray_bootstrap_config.yaml").write_text("provider: {type: local}\n", "utf-8")
        workers = dict(options.pop("runtime_env", {}))
        workers["env_vars"] = {"HOME": str(Path.home())} | workers.get("env_vars", {})
        try:
            with mock.patch.dict(os.environ, HOME=home):
                options |= {"include_dashboard": False, "runtime_env": workers}
                context: Any = ray.init("local", **options)
            yield context.address_info["address"]
        finally:
            ray.shutdown()
