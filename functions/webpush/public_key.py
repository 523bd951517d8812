from pushkeep.http.endpoint import Access, endpoint
from pushkeep.keys.api import PublicKey, current_public_key


@endpoint(Access.PARTICIPANT)
def handler() -> PublicKey:
    """Get the VAPID key that new subscriptions use."""
    return current_public_key()
