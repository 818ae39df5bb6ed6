"""Keeps end users' tokens out of the checkpoints in which frameworks store a run's options."""

import hashlib
import threading

from cachetools import LRUCache

_PREFIX = "interlock-token-name:"

_lock = threading.Lock()
_by_name: LRUCache[str, str] = LRUCache(16_384)


def name_of(token: str) -> str:
    """Returns a name that stands for the token in this process alone."""
    if not token or token.startswith(_PREFIX):
        return token
    name = _PREFIX + hashlib.sha256(token.encode()).hexdigest()
    with _lock:
        _by_name[name] = token
    return name


def token_for(name: str) -> str:
    """Takes a token or its name. Raises ValueError for a name from another process."""
    if not name.startswith(_PREFIX):
        return name
    with _lock:
        if name in _by_name:
            return _by_name[name]
    raise ValueError("the principal's token is not saved with a run, so give it again when you resume one")
