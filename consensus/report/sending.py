"""Sends a report or a note to an address, which is a secret: it may hold a password."""

import re
from typing import TYPE_CHECKING, Any

from consensus.base.refusal import Refusal
from consensus.base.text import printable, slug
from consensus.config.settings import Settings
from consensus.records.digest import Digest
from consensus.records.record import Record

if TYPE_CHECKING:
    from apprise import NotifyBase

_PATIENCE_S = 20
_LONGEST_TITLE = 120
_TO_EVERYONE = re.compile(r"(?<!\w)@(?=everyone|here|channel|all\b|room\b)|(?<=<)@")


def check_address(address: str) -> None:
    if not _is_a_webhook(address):
        _service(address)


def send_run(settings: Settings, address: str, record: Record, html: str | None = None) -> None:
    """An email also gets the report as a file, if its `html` is given."""
    digest = Digest.of(record).model_copy(update={"failures": []})  # they may name local paths
    file = html and {"content": html, "name": f"{slug(record.question) or 'report'}.html"}
    send(settings, address, record.question, f"{record.question}\n\n{digest.text}", file or None)


def send(
    settings: Settings, address: str, title: str, text: str, file: dict[str, Any] | None = None
) -> None:
    """Refuses with the cause if it did not arrive."""
    if settings.offline:
        raise Refusal("Offline mode is on, so nothing was sent.", 409)
    if _is_a_webhook(address):
        _post(address, text)
        return
    from apprise import Apprise, NotifyFormat
    from apprise.attachment.memory import AttachMemory

    service = _service(address)
    takes_it = file and service.attachment_support and address.startswith("mailto")
    result = Apprise(service).notify(
        title=printable(" ".join(title.split()))[:_LONGEST_TITLE],
        body=_TO_EVERYONE.sub("\uff20", printable(text)),
        body_format=NotifyFormat.TEXT,
        attach=AttachMemory(**file, mimetype="text/html") if file and takes_it else None,
        timeout=_PATIENCE_S,
    )
    if not result:
        raise Refusal(
            f"{service.service_name} could not be reached, or turned it away. Check the address "
            "and its password.",
            502,
        )


def _is_a_webhook(address: str) -> bool:
    return bool(re.fullmatch(r"https?://[^\s/]\S*", address))


def _service(address: str) -> NotifyBase:
    import logging

    from apprise import Apprise, AppriseAsset

    logging.getLogger("apprise").disabled = True  # it would repeat the address
    # An address can name files to be sent along, and a redirect could take its secret elsewhere.
    asset = AppriseAsset(
        allow_path=[], allow_templates=False, app_id="Consensus", http_redirects=False
    )
    service = Apprise.instantiate(address, asset=asset)
    if service is None or not service.enabled:
        raise Refusal(
            "That is not an address that a report can be sent to. Give a webhook's https:// "
            "address, or one such as mailtos://user:password@example.com or slack://token/channel."
        )
    return service


def _post(url: str, text: str) -> None:
    """As `{"text"}`, which Slack takes. Apprise's own JSON has another shape."""
    import requests

    text = text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
    try:
        with requests.post(
            url, json={"text": text}, timeout=_PATIENCE_S, allow_redirects=False, stream=True
        ) as response:
            status = response.status_code
    except requests.RequestException as error:
        raise Refusal(f"The webhook could not be reached ({type(error).__name__}).", 502) from None
    if status >= 300:
        raise Refusal(f"The webhook answered HTTP {status}.", 502)
