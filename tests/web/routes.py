"""Every route, an address that exercises it, and the least role that may use it. None means anybody."""

from tests.web.office import ROLES

CLERK, SUPERVISOR, READER = "clerk", "supervisor", "read-only"
ROUTES = {
    ("GET", "/sign-in"): ("/sign-in", None),
    ("POST", "/sign-in"): ("/sign-in", None),
    ("GET", "/sign-in/provider"): ("/sign-in/provider", None),
    ("GET", "/sign-in/callback"): ("/sign-in/callback", None),
    ("GET", "/static/{name}"): ("/static/frame.css", None),
    ("GET", "/api/v1/openapi.json"): ("/api/v1/openapi.json", None),
    ("GET", "/"): ("/", READER),
    ("GET", "/settings"): ("/settings", SUPERVISOR),
    ("GET", "/cases"): ("/cases", READER),
    ("GET", "/cases/{case:path}"): ("/cases/X-1", READER),
    ("GET", "/packets/{case:path}"): ("/packets/X-1?format=html", READER),
    ("GET", "/decisions/{case:path}"): ("/decisions/X-1", READER),
    ("GET", "/papers/{kind}/{case:path}"): ("/papers/statement/X-1", READER),
    ("GET", "/api/v1/papers/{kind}/{case:path}"): ("/api/v1/papers/statement/X-1", READER),
    ("POST", "/api/v1/filings"): ("/api/v1/filings", CLERK),
    ("GET", "/entries/{number}"): ("/entries/7", READER),
    ("GET", "/entries/{number}/file"): ("/entries/8/file", READER),
    ("GET", "/today/{name}"): ("/today/waiting", READER),
    ("GET", "/docket"): ("/docket", READER),
    ("GET", "/hearings/{case:path}"): ("/hearings/X-1", READER),
    ("POST", "/hearings/{case:path}"): ("/hearings/X-1?step=HearingHeld", CLERK),
    ("GET", "/whatif/{case:path}"): ("/whatif/X-1?as_of=2026-04-01&known_at=8", READER),
    ("GET", "/api/v1/today"): ("/api/v1/today", READER),
    ("GET", "/api/v1/whatif/{case:path}"): ("/api/v1/whatif/X-1", READER),
    ("POST", "/api/v1/findings/{case:path}"): ("/api/v1/findings/X-1", CLERK),
    ("GET", "/reports"): ("/reports", READER),
    ("GET", "/reports/{name}"): ("/reports/balances", READER),
    ("GET", "/approvals"): ("/approvals", READER),
    ("POST", "/approvals"): ("/approvals", SUPERVISOR),
    ("GET", "/approvals/{number}"): ("/approvals/7", READER),
    ("POST", "/approvals/{number}"): ("/approvals/7", CLERK),
    ("GET", "/api/v1/controls"): ("/api/v1/controls", READER),
    ("GET", "/api/v1/proposals/{number}"): ("/api/v1/proposals/7", READER),
    ("POST", "/api/v1/proposals/{number}/approve"): ("/api/v1/proposals/7/approve", CLERK),
    ("POST", "/api/v1/proposals/{number}/reject"): ("/api/v1/proposals/7/reject", CLERK),
    ("GET", "/books"): ("/books", READER),
    ("GET", "/books/receipt"): ("/books/receipt?number=R-1", READER),
    ("GET", "/books/find"): ("/books/find?q=Example", READER),
    ("GET", "/books/deposits"): ("/books/deposits", READER),
    ("GET", "/books/deposit"): ("/books/deposit?number=R-1", READER),
    ("GET", "/books/reconciliation"): ("/books/reconciliation?entry=7", READER),
    ("GET", "/api/v1/reconciliations/{number}"): ("/api/v1/reconciliations/7", READER),
    ("GET", "/books/close"): ("/books/close", READER),
    ("POST", "/books/close"): ("/books/close", SUPERVISOR),
    ("GET", "/api/v1/receipts/{number:path}"): ("/api/v1/receipts/R-1", READER),
    ("POST", "/api/v1/reconciliations"): ("/api/v1/reconciliations?town=windsor", CLERK),
    ("POST", "/api/v1/closes"): ("/api/v1/closes", SUPERVISOR),
    ("GET", "/rules/{town}"): ("/rules/windsor", READER),
    ("GET", "/api/v1/rules/{town}"): ("/api/v1/rules/windsor", READER),
    ("GET", "/api/v1/samples/{name}"): ("/api/v1/samples/citations?size=1&seed=1", READER),
    ("GET", "/audit/sample"): ("/audit/sample?report=citations&size=1&seed=1", READER),
    ("GET", "/saved-forms/{key}"): ("/saved-forms/none", READER),
    ("POST", "/saved-forms/{key}"): ("/saved-forms/none", READER),
    ("GET", "/audit/workpapers"): ("/audit/workpapers?town=windsor&period=FY2026", READER),
    ("GET", "/api/v1/workpapers"): ("/api/v1/workpapers?town=windsor&period=FY2026", READER),
    ("GET", "/audit/review"): ("/audit/review?fault=none", CLERK),
    ("POST", "/audit/review"): ("/audit/review?fault=none", CLERK),
    ("POST", "/api/v1/fault-reviews"): ("/api/v1/fault-reviews", CLERK),
    ("GET", "/audit"): ("/audit", READER),
    ("GET", "/ledger"): ("/ledger", READER),
    ("GET", "/people"): ("/people?name=Example+LLC", READER),
    ("GET", "/ledger/proof"): ("/ledger/proof?packet=3&checkpoint=7", READER),
    ("GET", "/record"): ("/record?case=X-1", CLERK),
    ("GET", "/import/template"): ("/import/template", CLERK),
    **{
        (method, route): example
        for method in ("GET", "POST")
        for route, example in {
            "/password": ("/password", READER),
            "/record/{type_name}": ("/record/ReceiptTaken?town=windsor&case=X-1", CLERK),
            "/attach": ("/attach?case=X-1", CLERK),
            "/notices/{name}": ("/notices/demand?case=X-1", CLERK),
            "/findings/{case:path}": ('/findings/X-1?lower=A&contentions={"name":"a","entry":6,"without":true}', CLERK),
            "/filings/{case:path}": ("/filings/X-1", CLERK),
            "/withhold": ("/withhold?case=X-1", CLERK),
            "/exhibits": ("/exhibits?case=X-1", CLERK),
            "/books/apply": ("/books/apply?number=R-1", CLERK),
            "/books/reconcile": ("/books/reconcile", CLERK),
            "/import": ("/import", CLERK),
            "/entries/{number}/purge": ("/entries/8/purge", SUPERVISOR),
            "/entries/{number}/void": ("/entries/7/void", CLERK),
            "/entries/{number}/correct": ("/entries/7/correct", CLERK),
        }.items()
    },
    ("GET", "/api/v1/cases/{case:path}"): ("/api/v1/cases/X-1", READER),
    ("GET", "/api/v1/explanations/{case:path}"): ("/api/v1/explanations/X-1", READER),
    ("GET", "/api/v1/reports/{name}"): ("/api/v1/reports/balances", READER),
    ("GET", "/api/v1/entries"): ("/api/v1/entries", READER),
    ("GET", "/api/v1/packets/{case:path}"): ("/api/v1/packets/X-1?format=html", READER),
    ("GET", "/api/v1/decisions/{case:path}"): ("/api/v1/decisions/X-1", READER),
    ("GET", "/exhibits/{number}"): ("/exhibits/8", CLERK),
    ("GET", "/api/v1/exhibits/{case:path}"): ("/api/v1/exhibits/X-1", CLERK),
    ("POST", "/api/v1/releases"): ("/api/v1/releases", CLERK),
    ("POST", "/api/v1/withholdings"): ("/api/v1/withholdings", CLERK),
    ("POST", "/api/v1/entries/{number}/purge"): ("/api/v1/entries/8/purge", SUPERVISOR),
    ("POST", "/api/v1/facts"): ("/api/v1/facts", CLERK),
    ("POST", "/api/v1/imports"): ("/api/v1/imports", CLERK),
    ("POST", "/api/v1/imports/file"): ("/api/v1/imports/file", CLERK),
    ("POST", "/api/v1/imports/draft-map"): ("/api/v1/imports/draft-map", CLERK),
    ("POST", "/sign-out"): ("/sign-out", READER),  # last, since it ends the session
}


def is_absent(address):
    """Whether it names a receipt, proposal, decision or kept form, of which the office has none."""
    absent = (
        "R-1",
        "/approvals/",
        "/proposals/",
        "/decisions/",
        "/saved-forms/",
        "/reconciliation?",
        "/reconciliations/",
    )
    absent += ("fault=none",)
    return any(part in address for part in absent)


def may(role, least):
    return ROLES.index(role) >= ROLES.index(least)
