"""A built site, and a plain file server on loopback for it."""

import subprocess
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

from tests.browser import COMMAND


def knn_lab_site(*words, **options):
    return subprocess.run([*COMMAND, "site", *map(str, words)], capture_output=True, text=True, **options)


class _Handler(SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def copyfile(self, source, output):
        while piece := source.read(16_384):
            self.server.on_piece(len(piece))
            output.write(piece)


class FileServer(ThreadingHTTPServer):
    """`python -m http.server`, which sets no special header and compresses nothing. It counts what it sends."""

    def __init__(self, folder):
        super().__init__(("127.0.0.1", 0), partial(_Handler, directory=folder))
        self.url, self.sent = f"http://127.0.0.1:{self.server_port}/", 0
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def on_piece(self, size):
        self.sent += size

    def handle_error(self, *_):
        """A page that closes leaves its downloads unfinished."""

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()
