"""`leaderboard serve` shows the site on this machine."""

import tempfile
from contextlib import suppress
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from groundtruth.errors import InputError
from leaderboard.pages.building import build_site


def serve_site(port: int) -> None:
    with tempfile.TemporaryDirectory() as folder:
        handler = partial(SimpleHTTPRequestHandler, directory=folder)
        try:
            server = ThreadingHTTPServer(("127.0.0.1", port), handler)
        except OSError as error:
            raise InputError(f"--port {port}: {error.strerror}. Choose another.") from error
        with server, suppress(KeyboardInterrupt):
            build_site(Path(folder))
            print(f"http://127.0.0.1:{server.server_port}/", flush=True)
            server.serve_forever()
