"""Results in the export formats. This happens in a worker process."""

import hmac
from io import BytesIO

from adapters.exports import Anonymizer, Channels, Source, open_feeds, write
from adapters.exports.anonymizer import stored_key
from adapters.web.stored import people, result_rows
from adapters.web.workspace import RunFolder


def written(folder: RunFolder, format_name: str, anonymize: bool, owner: str) -> bytes:
    channels = result_rows(folder)
    anonymizer = None
    if anonymize:
        # With a shared secret, one key's holder could work out who is behind another's pseudonyms.
        secret = hmac.digest(stored_key(), owner.encode(), "sha256") if owner else None
        anonymizer = Anonymizer((row.message for _, rows in channels for row in rows), people(folder), secret)
    return _bytes(channels, format_name, anonymizer)


def converted(export: bytes) -> bytes:
    with open_feeds([Source.of_bytes(export, "The body")]) as feeds:
        return _bytes(((feed.channel, feed.rows()) for feed in feeds), "codi")


def _bytes(channels: Channels, format_name: str, anonymizer: Anonymizer | None = None) -> bytes:
    out = BytesIO()
    write(channels, format_name, out, anonymizer)
    return out.getvalue()
