"""The image, built and run by Buildah: `make test-image`, as root. See docs/deploying.md."""

import contextlib
import json
import subprocess

import psutil
import pytest

from tests.browser.harness import ROOT, free_port, running
from tests.deploy.visits import download_a_picture, visit_every_page

pytestmark = pytest.mark.image


def output(*command):
    return subprocess.check_output(command, text=True).strip()


@pytest.fixture
def container():
    """Its name and settings. Buildah has no --read-only, so nothing is left writable."""
    output("buildah", "build", "--format", "docker", "--tag", "saddlewalk-test", ROOT)
    with contextlib.ExitStack() as stack:
        stack.callback(output, "buildah", "rmi", "saddlewalk-test")
        name = output("buildah", "from", "saddlewalk-test")
        stack.callback(output, "buildah", "rm", name)
        files = output("buildah", "mount", name)
        output("chmod", "--recursive", "a-w", files)
        yield name, json.loads(output("buildah", "inspect", name))["Docker"]["config"]


def test_it_serves_without_root_or_a_writable_disk_and_stops_on_sigterm(
    container, visitor, tmp_path
):
    (name, config), port = container, free_port()
    inside = ["buildah", "run", "--env", f"PORT={port}", "--env", "BASE_PATH=walk", name, "--"]
    health, url = [*inside, *config["Healthcheck"]["Test"][1:]], f"http://127.0.0.1:{port}/walk"
    refused = subprocess.run([*inside, "touch", "/tmp/file"], capture_output=True, check=False)
    assert b"'/tmp/file': Permission denied" in refused.stderr
    assert subprocess.run(health, capture_output=True, check=False).returncode == 1
    # Buildah shares the host's network, so the server is held to loopback.
    serve = [word.replace("0.0.0.0", "127.0.0.1") for word in config["Cmd"]]
    with running([*inside, *serve], f"{url}/_stcore/health") as runner:
        output(*health)
        app = visitor(url)
        visit_every_page(app)
        download_a_picture(app.open(), tmp_path)
        app.page.goto("about:blank")
        children = psutil.Process(runner.pid).children(recursive=True)
        (server,) = (child for child in children if child.name() == "saddlewalk")
        assert server.uids().real != 0
        server.terminate()
        runner.wait(10)
