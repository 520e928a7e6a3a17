"""Certificates as files."""

import ssl

import trustme


class Authority:
    def __init__(self, folder):
        folder.mkdir(exist_ok=True)
        self._folder = folder
        self._ca = trustme.CA()
        self.file = folder / "ca.pem"
        self._ca.cert_pem.write_to_path(self.file)

    def issue(self, name, into=None, **dates):
        """The keys cert_file and key_file; `into` is such a pair, to be overwritten."""
        files = into or {
            key: str(self._folder / f"{name}.{key}") for key in ("cert_file", "key_file")
        }
        issued = self._ca.issue_cert(name, **dates)
        issued.cert_chain_pems[0].write_to_path(files["cert_file"])
        issued.private_key_pem.write_to_path(files["key_file"])
        return files

    def server_context(self, name="127.0.0.1", clients=None, **dates):
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        self._ca.issue_cert(name, **dates).configure_cert(context)
        if clients:
            context.verify_mode = ssl.CERT_REQUIRED
            context.load_verify_locations(clients.file)
        return context

    def client_context(self, identity=None):
        context = ssl.create_default_context(cafile=self.file)
        if identity:
            context.load_cert_chain(identity["cert_file"], identity["key_file"])
        return context
