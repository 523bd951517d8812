from pushkeep.http.endpoint import Access, endpoint
from pushkeep.keys.api import PublicKey, current_public_key


@endpoint(Access.VISITOR)
def handler() -> PublicKey:
    """Get the VAPID key that new subscriptions use, without a login."""
    return current_public_key()
