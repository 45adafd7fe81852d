"""Each answer of the first release that was wrong: why, and what is right. A function mends the old answer in place."""

from decimal import Decimal


def _hearings(question, answer, case):
    """A case's hearing deadlines, in a statement or in a report's rows."""
    if isinstance(answer, dict):
        return [each for each in answer["deadlines"] if answer["case"] == case and each["rule"] == "hearing"]
    column = {"deadlines": "rule", "timeline": "what"}.get(question.split()[0])
    return [row for row in answer if column and row["case"] == case and row[column] == "hearing"]


def a_continued_hearing_that_is_never_held_is_missed(question, answer):
    """It was continued to November 12, 2024, and stayed for ever, so the town was never told to hold it."""
    for hearing in _hearings(question, answer, "CONTINUED") if " 2025-" in question else ():
        hearing["status"] = "missed"
        if isinstance(answer, dict):
            hearing["working"][-1] = "That time has passed, and nothing on record answers it."
            answer["next_steps"].insert(answer["next_steps"].index("DecisionEntered"), "HearingContinued")


def a_hearing_with_nothing_left_to_contest_is_moot(question, answer):
    """The only citation was withdrawn before the hearing, which was then held against the town as missed."""
    for hearing in _hearings(question, answer, "WITHDRAWN"):
        hearing["status"] = "moot"
        if isinstance(answer, dict):
            hearing["entries"].append(272)
            hearing["working"].insert(-2, "Every citation that it contests was withdrawn.")
            hearing["working"][-1] = "See: Citation withdrawn on Friday, September 20, 2024 (entry 272)."
            answer["next_steps"].remove("HearingContinued")


def nobody_fails_to_appear_before_the_hearings_time(question, answer):
    """The hearing was noticed for 10:00, and a default that rests on a no-show at 9:00 was let pass."""
    if isinstance(answer, dict) and (answer["case"], answer["status"]) == ("NO-SHOW", "decided"):
        entries = {each["type"]: each["entry"] for each in answer["timeline"]}
        answer["findings"].append(
            {
                "code": "default_premature",
                "level": "unlawful",
                "entries": [entries["DecisionEntered"], entries["HearingHeld"]],
                "lawful_from": "2024-10-08T10:00:00-04:00",
            }
        )


def files_follow_a_correction(question, answer):
    """Entry 288 corrects the inspection in entry 284 to 11:00. Its photograph, 287, was left with the voided entry."""
    rows = answer["timeline"] if isinstance(answer, dict) else answer if question.startswith("timeline") else []
    places = {row["entry"]: place for place, row in enumerate(rows) if row.get("type", row.get("what")) in _MOVED}
    if 287 in places and 288 in places:
        photograph = rows.pop(places[287])
        rows.insert(places[288], photograph)
        photograph["at"] = "2024-09-09T11:00:00-04:00"
        photograph["summary" if "summary" in photograph else "detail"] = "Evidence attached: photo.txt; entry 288"
        photograph.get("fields", {})["entry"] = 288


def a_charge_that_is_taken_back_is_an_adjustment(question, answer):
    """The roll-forward netted it against the period's charges, which could then be negative.

    In each of these cases a plan was approved after the citation: in one after 44 daily fines, in the other after 122.
    """
    taken_back = {"2024-10-20": ("S-0013", 44), "2025-01-10": ("PLAN", 122), "2025-12-31": ("PLAN", 122)}
    match question.split():
        case ["roll-forward", day, "295"] if day in taken_back:
            case, periods = taken_back[day]
            [row] = [row for row in answer if row["case"] == case]
            row["charged"], row["adjusted"] = str(Decimal(row["charged"]) + 250 * periods), f"-{250 * periods}.00"


_MOVED = ("EvidenceAttached", "ReinspectionFailed")
CORRECTIONS = (
    a_continued_hearing_that_is_never_held_is_missed,
    a_hearing_with_nothing_left_to_contest_is_moot,
    nobody_fails_to_appear_before_the_hearings_time,
    files_follow_a_correction,
    a_charge_that_is_taken_back_is_an_adjustment,
)
