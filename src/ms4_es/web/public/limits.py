"""How often the public may ask. Counting takes no query, so a refusal is quick."""

import time
from collections import Counter
from ipaddress import IPv6Address, ip_address, ip_network

MINUTE, HOUR = 60, 3600


class Rate:
    """Counts requests in windows of fixed length: each sender's, and everyone's together."""

    def __init__(self, each: int, in_all: int, seconds: int) -> None:
        self.each, self.in_all, self.seconds = each, in_all, seconds
        self._began, self._total, self._counts = time.monotonic(), 0, Counter[str]()

    def wait(self, sender: str) -> int:
        """Counts a request and gives 0, or gives the seconds to wait. A refused one is not counted or remembered."""
        if (now := time.monotonic()) - self._began >= self.seconds:
            self._began, self._total, self._counts = now, 0, Counter()
        if self._counts[sender] >= self.each or self._total >= self.in_all:
            return int(self._began + self.seconds - now) + 1
        self._counts[sender] += 1
        self._total += 1
        return 0


class Allowance:
    """What one kind of visitor may use. Strangers and parties each have their own."""

    def __init__(self, requests: Rate, forms: Rate, uploads_each: int, uploads_in_all: int) -> None:
        self.requests, self.forms = requests, forms
        self._each, self._in_all = uploads_each, uploads_in_all
        self.uploading: list[str] = []  # the sender of each form that is arriving now

    def wait(self, sender: str, *, is_form: bool) -> int:
        if (seconds := self.requests.wait(sender)) or not is_form:
            return seconds
        if self.uploading.count(sender) >= self._each or len(self.uploading) >= self._in_all:
            return MINUTE
        return self.forms.wait(sender)


def for_strangers() -> Allowance:
    """They are counted by address."""
    return Allowance(Rate(60, 600, MINUTE), Rate(10, 120, HOUR), 2, 8)


def for_parties() -> Allowance:
    """They are counted by link, so a flood from their own address or proxy does not lock them out."""
    return Allowance(Rate(60, 1200, MINUTE), Rate(20, 1200, HOUR), 2, 32)


def network_of(host: str) -> str:
    """One household has a whole IPv6 network, so that counts as one address."""
    try:
        address = ip_address(host)
    except ValueError:
        return ""
    if isinstance(address, IPv6Address):
        return str(address.ipv4_mapped or ip_network((int(address), 64), strict=False))
    return host
