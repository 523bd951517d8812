"""Every channel. Delivery knows them only through this list."""

from pushkeep.channels.email.channel import EmailChannel
from pushkeep.channels.protocol import Channel
from pushkeep.channels.webpush.channel import WebPushChannel

CHANNELS: list[Channel] = [WebPushChannel(), EmailChannel()]
