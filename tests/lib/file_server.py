"""Serves a folder on loopback, with ranges, and prints its port and then a line for each request.

Usage: file_server.py FOLDER FAULT_FILE
While FAULT_FILE holds a word, the server misbehaves: cut, no-ranges, flip, long or redirect.
"""

import pathlib
import sys
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

FOLDER, FAULT_FILE = map(pathlib.Path, sys.argv[1:])


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        fault = FAULT_FILE.read_text().strip()
        asked = self.headers.get("Range", "bytes=0-")
        start = 0 if fault == "no-ranges" else int(asked[len("bytes=") : -1])
        sys.stdout.write(f"{self.path} {start} {self.headers.get('Authorization', 'anonymous')}\n")
        sys.stdout.flush()
        path = FOLDER / self.path.lstrip("/")
        if fault == "redirect":
            self.send_response(302)
            self.send_header("Location", "/elsewhere")
            return self.end_headers()
        if not path.is_file():
            return self.send_error(404)
        data = bytearray(path.read_bytes() + (b"more" if fault == "long" else b""))
        data[-1] ^= fault == "flip"
        self.send_response(206 if start else 200)
        if start:
            self.send_header("Content-Range", f"bytes {start}-{len(data) - 1}/{len(data)}")
        self.send_header("Content-Length", str(len(data) - start))
        self.end_headers()
        self.wfile.write(data[start : len(data) // 2 if fault == "cut" else None])

    def log_message(self, *_):
        pass


server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
print(server.server_port, flush=True)
server.serve_forever()
