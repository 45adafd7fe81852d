"""A key signs one history of a ledger. The last head that it signed is saved beside it, and survives a restore."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path

from ms4_es.errors import Damaged, LedgerError
from ms4_es.integrity.checkpoints import Head, Signer, check_extends, head_in, text_in
from ms4_es.integrity.keys import load_key, locked, put
from ms4_es.integrity.settings_folder import file_name_for, first_writable, in_settings
from ms4_es.integrity.verify import checked_tree
from ms4_es.session import LedgerSession
from ms4_es.store.atomic_files import new_file
from ms4_es.store.merkle import Tree

KEY_COPY = "signing.key"  # its name in a folder of backups


class NeedsNewKey(Damaged):
    """The ledger does not extend what was signed, as after a restore that lost entries."""

    code = "needs_new_key"


class SigningKey:
    def __init__(self, path: Path, origin: str) -> None:
        self.path, self.origin = path, origin
        self.signer = load_key(path, origin)
        key_id = self.signer.key.id.hex()
        self._record = f"{key_id}-{file_name_for(origin)}.checkpoint"
        self._folders = [_beside(path), *in_settings(f"{key_id}.signed")]  # the second, for a key that is read-only
        self.folder = first_writable(self._folders)

    @contextmanager
    def turn(self, job: str) -> Iterator[None]:
        """Waits for anyone else who is doing that job with this key."""
        with locked(self.folder / f"{job}.lock") if self.folder else nullcontext():
            yield

    def admit(self, session: LedgerSession, tree: Tree) -> None:
        """Refuse a tree that does not extend what this key has signed. Otherwise record it, before it is signed."""
        with self.turn("signing"):
            records = [folder / self._record for folder in self._folders if os.path.isfile(folder / self._record)]  # noqa: PTH113
            signed = [self._check(session, tree, record) for record in records]
            if self.folder and tree.size > max(signed, default=0):
                put(self.folder / self._record, self.signer.sign(Head(self.origin, tree.size, tree.root)).encode())

    def _check(self, session: LedgerSession, tree: Tree, record: Path) -> int:
        try:
            last = head_in(record)
        except LedgerError:
            raise Damaged(
                f"{record}, which says what this key last signed, is damaged; put a copy of the last checkpoint there"
            ) from None
        whole = tree
        if tree.size < last.size <= session.log.head():  # a packet of an earlier time, or another signer came first
            whole = checked_tree(session, last.size, log_only=True)
        try:
            check_extends(self.origin, whole, last)
            check_extends(self.origin, whole, Head(self.origin, tree.size, tree.root))
        except Damaged:
            fault = f"has only {session.log.head():,}" if last.size > whole.size else "has other entries in their place"
            raise NeedsNewKey(
                f"the key {self.path} has signed {last.size:,} entries of this ledger ({record}), and this copy "
                f"{fault}. A key never signs two histories, so nothing was signed. If this is an old copy, use the "
                "live ledger. If it was restored and the later entries are lost, sign with a new key into "
                "a new file, and tell everyone who holds a checkpoint"
            ) from None
        return last.size

    def retire(self) -> Path:
        """Sets the key aside, with its records of what it signed. The next signer makes a new one in its place."""
        real, key_id = self.path.resolve(), self.signer.key.id.hex()
        retired = real.with_name(f"{real.name}.{key_id}.retired")
        with self.turn("signing"):
            _beside(retired).mkdir(exist_ok=True)
            for record in _beside(real).glob(f"{key_id}-*.checkpoint"):
                put(_beside(retired) / record.name, head_in(record).note.encode())
            return real.rename(retired)


def _beside(key_file: Path) -> Path:
    return Path(f"{key_file.resolve()}.signed")


def copy_key(source: Path, target: Path) -> None:
    """Copy a key with its record of what it signed, so that the copy never signs another history either."""
    _beside(target).mkdir(mode=0o700, parents=True, exist_ok=True)
    for record in _beside(source).glob("*.checkpoint"):
        put(_beside(target) / record.name, head_in(record).note.encode())
    with new_file(target, replace=True) as draft:
        draft.write_text(text_in(source))


def signer_for(session: LedgerSession, key_file: Path, tree: Tree) -> Signer:
    """The key, once it is known that it may sign this tree. Call it outside any transaction, since it may wait."""
    key = SigningKey(key_file, session.origin())
    key.admit(session, tree)
    return key.signer
