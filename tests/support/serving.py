"""A server of files on the loopback address."""

import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer


@contextmanager
def serving(files, variable, monkeypatch):
    """`variable` gets its address. It lists what was `asked`, and promises `withheld` bytes too many."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            served.asked.append(name := self.path.lstrip("/"))
            if name not in served.files:
                return self.send_error(404)
            self.send_response(200)
            self.send_header("Content-Length", str(len(served.files[name]) + served.withheld))
            self.end_headers()
            self.wfile.write(served.files[name])

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as served:
        served.files, served.asked, served.withheld = dict(files), [], 0
        monkeypatch.setenv(variable, f"http://127.0.0.1:{served.server_port}")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        threading.Thread(target=served.serve_forever, args=(0.01,)).start()
        yield served
        served.shutdown()
