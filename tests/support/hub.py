"""A model hub on the loopback address, which can be told to misbehave."""

import hashlib
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path


class Hub(ThreadingHTTPServer):
    """`faults` are for the weights, one a request: an HTTP status, "cut", "flip" or "stall"."""

    def __init__(self, folder):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.folder, self.faults, self.requests = folder, [], []
        self.stalled, self.released = threading.Event(), threading.Event()
        self.url = f"http://127.0.0.1:{self.server_port}"
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    def close(self):
        self.released.set()
        self.shutdown()
        self.server_close()

    def weight_requests(self):
        return [start for name, start in self.requests if name.endswith((".bin", ".safetensors"))]


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        hub, path = self.server, self.server.folder / Path(self.path).name
        start = int(self.headers.get("Range", "bytes=0-")[6:-1])
        if not path.exists():
            return self.send_error(404)
        hub.requests.append((path.name, start))
        fault = (
            hub.faults.pop(0) if hub.faults and path.suffix in (".bin", ".safetensors") else None
        )
        if isinstance(fault, int):
            return self.send_error(fault)
        whole = path.read_bytes()
        data = bytearray(whole[start:])
        self.send_response(206 if start else 200)
        self.send_header("Content-Length", len(data))
        self.send_header("ETag", f'"{hashlib.sha256(whole).hexdigest()}"')
        self.end_headers()
        data[len(data) // 2] ^= fault == "flip"
        self.wfile.write(data[: len(data) // 2] if fault in ("cut", "stall") else data)
        if fault == "stall":
            hub.stalled.set()
            hub.released.wait(20)
        return None

    def log_message(self, *_):
        pass
