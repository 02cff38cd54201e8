"""Has pywa verify and parse each webhook, and prints in a few words what it found there."""

import json
import sys

from pywa import WhatsApp, types

given = json.load(sys.stdin)
found: dict[str, list[str]] = {"messages": [], "statuses": []}
# Without a token it can call nothing.
client = WhatsApp(phone_id=given["number"], server=None, app_secret=given["secret"], verify_token="unused")


def note(kind: str, *words: str | None) -> None:
    found[kind].append(" ".join(word for word in words if word))


def sender(user: types.User) -> str:
    return user.wa_id or user.country_code


@client.on_message
def message(_: WhatsApp, it: types.Message) -> None:
    file = it.document.filename if it.document else it.media.mime_type if it.media else None
    reply = "reply" if it.reply_to_message and not it.reaction else None
    note("messages", sender(it.from_user), it.type.value, reply, file, it.text or it.caption)


@client.on_callback_button
def press(_: WhatsApp, it: types.CallbackButton[str]) -> None:
    note("messages", sender(it.from_user), "pressed", it.data)


@client.on_message_status
def status(_: WhatsApp, it: types.MessageStatus[str]) -> None:
    note("statuses", it.status.value, type(it.error).__name__ if it.error else None)


for post in given["posts"]:
    body = post["body"].encode()
    if refusal := client.webhook_update_validator(body, post["headers"]["x-hub-signature-256"]):
        sys.exit(f"pywa refused {post}: {refusal}")
    client.webhook_update_handler(body)
json.dump(found, sys.stdout)
