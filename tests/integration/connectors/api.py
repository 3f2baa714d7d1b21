"""A web API for the tests: api.py ADDRESS PORT [PEM]. It notes each request in the file `requests`.

/echo/... answers with the request, /status/CODE with that status, and /slow/SECONDS/... after so long.
/limited/... answers 429 the first time, and /large with 17 MiB.
"""

import json
import ssl
import sys
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, unquote, urlsplit

limited = set()


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def answer(self):
        url = urlsplit(self.path)
        path = [unquote(name) for name in url.path.split("/")[1:]]
        body = self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()
        seen = {"method": self.command, "path": path, "query": dict(parse_qsl(url.query)), "body": body,
                "note": self.headers.get("X-Note"), "type": self.headers.get("Content-Type"),
                "time": time.monotonic()}
        with open("requests", "a") as requests:
            requests.write(json.dumps(seen) + "\n")
        if path[0] == "slow":
            time.sleep(float(path[1]))
        is_limited = path[0] == "limited" and self.path not in limited
        limited.add(self.path)
        content = b"x" * (17 << 20) if path[0] == "large" else json.dumps(seen).encode()
        self.send_response(429 if is_limited else int(path[1]) if path[0] == "status" else 200)
        self.send_header("Retry-After", "1" if is_limited else "0")
        self.send_header("Content-Type", "application/json; charset=utf-8")
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        self.wfile.write(content)

    do_GET = do_POST = do_PUT = answer

    def log_message(self, *_):
        pass


ThreadingHTTPServer.request_queue_size = 128
server = ThreadingHTTPServer((sys.argv[1], int(sys.argv[2])), Handler)
if len(sys.argv) > 3:
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH, cafile=sys.argv[3])
    context.load_cert_chain(sys.argv[3])
    context.verify_mode = ssl.CERT_REQUIRED
    server.socket = context.wrap_socket(server.socket, server_side=True)
print("Ready to accept connections", flush=True)
server.serve_forever()
