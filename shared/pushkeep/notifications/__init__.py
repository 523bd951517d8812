"""The stored notification, which senders, delivery and the inbox all work on."""
