"""Checks basic-auth logins against bcrypt hashes, once each and off the event loop."""

import asyncio
import base64
import hmac
import secrets

import bcrypt
from aiohttp import web
from pydantic import SecretStr

# Checks run one at a time, so a longer line would only make a real login time out.
MOST_WAITING = 16
# Far more than a file has users. It only bounds memory.
_MOST_REMEMBERED = 256
# bcrypt hashes no more than this, and the library raises on the rest.
_BCRYPT_BYTES = 72


class Passwords:
    def __init__(self, users: dict[str, SecretStr]) -> None:
        self._hashes = {
            name.encode(errors="replace"): hashed.get_secret_value().encode()
            for name, hashed in users.items()
        }
        self._key = secrets.token_bytes(32)
        # Logins are remembered by keyed digest, and only right ones: guesses push none out.
        self._accepted: set[bytes] = set()
        self._checks: dict[bytes, asyncio.Task[bool]] = {}
        # Guessing costs one thread at most, and rendering keeps the others.
        self._turn = asyncio.Lock()

    async def admit(self, authorization: str) -> bool:
        """Raises HTTP 429 while too many unknown logins wait for their check."""
        if not self._hashes:
            return True
        scheme, _, encoded = authorization.partition(" ")
        try:
            user, colon, password = base64.b64decode(encoded.strip(), validate=True).partition(b":")
        except ValueError:
            return False
        if scheme.lower() != "basic" or not colon:
            return False
        password = password[:_BCRYPT_BYTES]
        digest = hmac.digest(self._key, user + colon + password, "sha256")
        if digest in self._accepted:
            return True
        if digest not in self._checks:
            if len(self._checks) >= MOST_WAITING:
                raise web.HTTPTooManyRequests(headers={"Retry-After": "1"})
            self._checks[digest] = asyncio.create_task(self._check(digest, user, password))
        return await asyncio.shield(self._checks[digest])

    async def _check(self, digest: bytes, user: bytes, password: bytes) -> bool:
        # An unknown user takes as long as a known one, so that names cannot be told by timing.
        hashed = self._hashes.get(user) or next(iter(self._hashes.values()))
        try:
            async with self._turn:
                matches = await asyncio.to_thread(bcrypt.checkpw, password, hashed)
        finally:
            del self._checks[digest]
        right = matches and user in self._hashes
        if right and len(self._accepted) < _MOST_REMEMBERED:
            self._accepted.add(digest)
        return right
