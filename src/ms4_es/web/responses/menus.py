"""What each role is offered first. The other pages that it may open are at the foot of each page."""

from ms4_es.access.roles import OFFICER, READ_ONLY, SUPERVISOR, Account

Links = list[tuple[str, str]]
_PAGES = {
    "Today": "/",
    "My cases": "/cases?mine=yes",
    "Cases": "/cases",
    "Docket": "/docket",
    "Books": "/books",
    "Approvals": "/approvals",
    "Reports": "/reports",
    "Audit": "/audit",
    "Sent online": "/submissions",
    "Import": "/import",
    "Ledger": "/ledger",
    "Settings": "/settings",
}
_FIRST = {
    "inspector": ("Today", "My cases", "Cases"),
    "clerk": ("Today", "Cases", "Docket", "Books", "Approvals", "Reports"),
    "cashier": ("Books", "Cases", "Approvals", "Reports"),
    OFFICER: ("Docket", "Cases"),
    READ_ONLY: ("Reports", "Audit", "Books", "Cases", "Approvals", "Ledger"),
    SUPERVISOR: ("Today", "Approvals", "Cases", "Docket", "Books", "Reports", "Settings"),
}


def first_page(account: Account) -> str:
    return _PAGES[_FIRST[account.role][0]]


def menus(account: Account, local: bool) -> tuple[Links, Links]:
    """The main menu and the rest, as labels and addresses."""
    allowed = {"Approvals": not local, "Import": account.acts_as("clerk"), "Settings": account.role == SUPERVISOR}
    first = _FIRST[account.role]
    rest = [label for label in _PAGES if label not in (*first, "My cases")]
    main, others = (
        [(label, _PAGES[label]) for label in labels if allowed.get(label, True)] for labels in (first, rest)
    )
    return main, others
