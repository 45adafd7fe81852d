"""Erases what the public sent once it is no longer needed, and whatever a purge reaches."""

from datetime import timedelta

from ms4_es.privacy.names import holds_name, holds_whole_name, phrases_for_name, withhold
from ms4_es.reports.submissions import described, without_sender
from ms4_es.session import LedgerSession
from ms4_es.store.side_tables.public import SubmissionTable

REFUSED_PHOTO_LIFETIME = timedelta(days=90)


def clear_decided(session: LedgerSession) -> None:
    """Erase the words and photos of decided submissions. A party's refused one is kept, for its hearing."""
    table = SubmissionTable(session.database)
    with session.database.writing():
        for submission in described(session, table.rows(is_open=1)):
            if submission.status == "refused" and submission.party:
                table.update(submission.receipt, is_open=0)
            elif not submission.is_open:
                table.update(submission.receipt, is_open=0, words="", place="", sender="")
                table.delete_photos(receipt=submission.receipt)
        table.delete_closed_photos(int((session.clock() - REFUSED_PHOTO_LIFETIME).timestamp()))


def purge_photo(session: LedgerSession, digest: str) -> None:
    clear_decided(session)
    SubmissionTable(session.database).delete_photos(digest=digest)


def purge_name(session: LedgerSession, name: str, case: str) -> None:
    """A submission loses the name and stays, since a party's fines may depend on the time that it was sent."""
    from ms4_es.media.images import metadata_in  # its libraries are slow to load

    clear_decided(session)
    table, phrases = SubmissionTable(session.database), phrases_for_name(name, "")
    for row in table.rows():
        names = holds_name if row.case_id == case else holds_whole_name
        if row.sender and holds_whole_name(row.sender, name):
            words, place = without_sender(session, row, row.words, row.place)
            table.update(row.receipt, words=words, place=place, sender="")
        elif names(f"{row.words}\n{row.place}", name):
            table.update(row.receipt, words=withhold(row.words, phrases)[0], place=withhold(row.place, phrases)[0])
        for number, digest in table.photo_hashes(row.receipt).items() if row.case_id == case else ():
            if any(holds_name(text, name) for text in metadata_in(table.photo(row.receipt, number) or b"") or ()):
                table.delete_photos(digest=digest)
