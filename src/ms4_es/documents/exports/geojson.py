"""A report for a town's GIS, by RFC 7946. Each row is a feature, at its case's coordinates if it has any."""

from ms4_es.documents.exports.text import json_text
from ms4_es.errors import Problem, Refused
from ms4_es.privacy.redactor import Redactors
from ms4_es.reports.projection import Report
from ms4_es.reports.query import report as answer
from ms4_es.session import LedgerSession


def feature_collection(report: Report, session: LedgerSession | None) -> bytes:
    """Amounts are numbers here, so that a map can be shaded by them. A case is placed where it is last known to be."""
    if session is None or "case" not in report.columns or report.name == "journal":
        fix = "use a report such as annual-discharges, cases or balances"
        raise Refused([Problem("", "format", f"the rows of {report.name} have no place on a map; {fix}")])
    known_at = None if report.known_at == session.log.head() else report.known_at
    places = {row["case"]: row for row in answer(session, "places", known_at=known_at, town=report.town).to_dicts()}
    money, features = [name for name, kind in report.columns.items() if kind == "money"], []
    redactors = Redactors(session)
    for row in report.to_dicts():
        place = places.get(row["case"], {})
        point = None if place.get("latitude") is None else [place["longitude"], place["latitude"]]
        where = {name: place.get(name) for name in ("outfall", "receiving_water")}
        properties = redactors.row(row | {name: row[name] and float(row[name]) for name in money} | where)
        geometry = {"type": "Point", "coordinates": point} if point else None
        features.append({"type": "Feature", "geometry": geometry, "properties": properties})
    return json_text({"type": "FeatureCollection", "name": report.name, "features": features}).encode() + b"\n"
