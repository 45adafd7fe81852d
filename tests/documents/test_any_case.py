"""Every case of a seeded walk has a record, a decision that states the ledger's sum, and a public copy."""

import os
from decimal import Decimal

import pytest

from ms4_es import Ledger
from ms4_es.documents.notices.recorded import decision_letters, decisions_in
from ms4_es.documents.notices.sums import Assessment
from ms4_es.documents.packet.dossier import gather
from ms4_es.documents.packet.record import record_blocks
from ms4_es.documents.packet.tabs import Binder
from ms4_es.documents.rendering.content import Part
from ms4_es.documents.withholding import markable_fields
from ms4_es.domain.catalog import EVENT_TYPES
from ms4_es.domain.money import decimal
from tests import storm
from tests.support import session_of

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module", params=range(int(os.environ.get("MS4_TEST_SEEDS", "1"))))
def walked(request, tmp_path_factory):
    path = tmp_path_factory.mktemp("walk") / "walk.ms4"
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(
            storm, "LATER", {name: each for name, each in storm.LATER.items() if not EVENT_TYPES[name].of_town}
        )
        storm.build(path, request.param, 14, later=True)
    return Ledger(path, operator="clerk")


def dossiers_of(ledger, audience="parties"):
    session = session_of(ledger)
    return [
        gather(session, case, "2031-01-01", None, audience=audience) for case in session.log.case_ids(ledger.head())
    ]


def test_every_field_that_can_be_marked_leaves_the_figures_alone_and_the_record_whole(walked):
    whole = dossiers_of(walked)
    for dossier in whole:
        marks = {
            (name, getattr(entry.fact, name)): entry.entry
            for entry in dossier.case.entries
            for name in markable_fields(entry.fact)
        }
        for (name, _), entry in marks.items():
            walked.withhold(dossier.case.id, "A reason", entry=entry, field=name)
    for dossier, public in zip(whole, dossiers_of(walked, "public"), strict=True):
        assert (public.statement.premises, public.statement.money) == ("[withheld]", dossier.statement.money)
        for copy in (dossier, public):
            assert Part("Custodian's certificate", new_page=True) in [*record_blocks(copy, Binder(copy))]


def test_the_sum_worked_out_for_a_decision_is_the_one_that_it_names(walked):
    letters = [
        letter
        for each in dossiers_of(walked)
        for entry in decisions_in(each.case, each.town)
        for letter in decision_letters(each.case, each.town, entry)
    ]
    named = [each for each in letters if "amount" in each.fields]
    assessed = [decimal(Assessment(letter, letter.entry.entry).amount) for letter in named]
    assert letters and assessed == [Decimal(each.fields["amount"]) for each in named]
