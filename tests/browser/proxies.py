"""Caddy and nginx, run from the files in examples/serving with only their names, ports and paths changed."""

import os
import shutil
import socket
import ssl
import subprocess
import time
from contextlib import contextmanager, suppress

import pytest

from tests.support import ROOT, START_SECONDS, free_port

EXAMPLES = ROOT / "examples" / "serving"
# Chromium takes it to be this machine, and to goldlabel it is a name like any other.
HOST = "lab.localhost"

_CADDY_OPTIONS = """
{{
    admin off
    local_certs
    skip_install_trust
    auto_https disable_redirects
    default_bind 127.0.0.1
    http_port {unused_port}
    https_port {port}
"""
_NGINX_MAIN = """
daemon off;
master_process off;
pid nginx.pid;
error_log stderr;
events {}
http {
    access_log access.log;
    client_body_temp_path body;
    proxy_temp_path proxy;
    fastcgi_temp_path fastcgi;
    uwsgi_temp_path uwsgi;
    scgi_temp_path scgi;
    include goldlabel.conf;
}
"""


def program(name):
    found = shutil.which(name) or shutil.which(name, path="/usr/sbin")
    return found or pytest.skip(f"{name} is not installed")


def example(name, changes):
    text = (EXAMPLES / name).read_text()
    for old, new in changes.items():
        assert old in text, old
        text = text.replace(old, new)
    return text


def caddy(folder, port, changes):
    options = _CADDY_OPTIONS.format(port=port, unused_port=free_port())
    (folder / "Caddyfile").write_text(example("Caddyfile", changes | {"\n{\n": options}))
    return [program("caddy"), "run", "--config", "Caddyfile"]


def nginx(folder, port, changes):
    key = ["-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes", "-keyout", "privkey.pem"]
    certify = [program("openssl"), "req", "-x509", *key, "-subj", f"/CN={HOST}", "-out", "fullchain.pem"]
    subprocess.run(certify, cwd=folder, check=True, capture_output=True)
    own = {"listen 443": f"listen 127.0.0.1:{port}", "/etc/ssl/goldlabel": str(folder)}
    (folder / "goldlabel.conf").write_text(example("nginx.conf", changes | own))
    (folder / "nginx.conf").write_text(_NGINX_MAIN)
    return [program("nginx"), "-p", folder, "-c", folder / "nginx.conf", "-e", "stderr"]


@contextmanager
def running(proxy, folder, port, prefix, upstream_port):
    """Yields a function that returns all that the proxy has logged."""
    folder.mkdir()
    changes = {"/labels": prefix, "example.org": HOST, "127.0.0.1:8501": f"127.0.0.1:{upstream_port}"}
    command = proxy(folder, port, changes)
    homes = dict.fromkeys(("HOME", "XDG_DATA_HOME", "XDG_CONFIG_HOME"), str(folder))

    def logged():
        return "".join(file.read_text() for file in folder.glob("*.log"))

    with (folder / "proxy.log").open("w") as log:
        process = subprocess.Popen(
            command, cwd=folder, env={"PATH": os.defpath} | homes, stdout=log, stderr=log
        )
    try:
        deadline = time.monotonic() + START_SECONDS
        while not _shakes_hands(port):
            assert process.poll() is None, logged()
            assert time.monotonic() < deadline, logged()
            time.sleep(0.1)
        yield logged
    finally:
        process.kill()
        process.wait()


def _shakes_hands(port):
    """Caddy listens before it has made its certificate."""
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
    with suppress(OSError), socket.create_connection(("127.0.0.1", port), 5) as plain:
        context.wrap_socket(plain, server_hostname=HOST).close()
        return True
    return False
