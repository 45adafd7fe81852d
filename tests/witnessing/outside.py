"""Outside parties on loopback: `openssl ts` as a timestamp authority, and witnesses. All their names are made up."""

import subprocess
import threading
from contextlib import contextmanager
from datetime import UTC, datetime
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

CONFIG = """[tsa]
default_tsa = made_up
[made_up]
serial = serial
signer_digest = sha256
default_policy = 1.2.3.4
digests = sha256
ess_cert_id_alg = sha256
accuracy = secs:1
[req]
distinguished_name = none
[none]
"""
CURVE, RSA = ["-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256"], ["-newkey", "rsa:2048"]


@contextmanager
def serving(answer):
    """Yields the address of a server whose every reply is `answer(path, body)`: a status, bytes and any headers."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            status, content, *headers = answer(self.path, self.rfile.read(int(self.headers["Content-Length"])))
            self.send_response(status)
            for header in [("Content-Length", len(content)), *headers]:
                self.send_header(*header)
            self.end_headers()
            self.wfile.write(content)

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


class Authority:
    """A root, an intermediate and two signers. The address's path picks a signer and the chain sent: /ec/mid/root."""

    def __init__(self, folder):
        self.folder, self.roots, self.other_roots = folder, folder / "root.pem", folder / "other.pem"
        (folder / "openssl.cnf").write_text(CONFIG)
        (folder / "serial").write_text("01")
        issuing, stamping = "basicConstraints=critical,CA:true", "extendedKeyUsage=critical,timeStamping"
        for name, key, issuer, use in [
            *(("root", CURVE, None, issuing), ("other", CURVE, None, issuing), ("mid", CURVE, "root", issuing)),
            *(("ec", CURVE, "mid", stamping), ("rsa", RSA, "mid", stamping)),
        ]:
            signed = ["-CA", f"{issuer}.pem", "-CAkey", f"{issuer}.key"] if issuer else []
            files = ["-keyout", f"{name}.key", "-out", f"{name}.pem", "-config", "openssl.cnf"]
            self.openssl(
                "req", "-x509", "-nodes", *key, *signed, *files, "-subj", f"/CN=Example {name}", "-addext", use
            )

    def openssl(self, *arguments):
        return subprocess.run(["openssl", *arguments], cwd=self.folder, check=True, capture_output=True).stdout

    def __call__(self, path, query):
        signer, *chain = path.strip("/").split("/")
        (self.folder / "query").write_bytes(query)
        (self.folder / "chain").write_text("".join((self.folder / f"{name}.pem").read_text() for name in chain))
        options = ["-signer", f"{signer}.pem", "-inkey", f"{signer}.key", *(["-chain", "chain"] if chain else [])]
        return 200, self.openssl("ts", "-reply", "-config", "openssl.cnf", "-queryfile", "query", *options)


def through(witness):
    def answer(path, body):
        assert path == "/add-checkpoint"
        reply = witness.add_checkpoint(body)
        return reply.status, reply.text.encode()

    return answer


def real_time():
    return datetime.now(UTC)
