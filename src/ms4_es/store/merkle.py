"""The Merkle tree of RFC 6962, over SHA-256, with its inclusion and consistency proofs."""

from collections.abc import Sequence
from hashlib import sha256

SIZE = 32
EMPTY_ROOT = sha256().digest()


def leaf_hash(line: bytes) -> bytes:
    return sha256(b"\x00" + line).digest()


def _node(left: bytes, right: bytes) -> bytes:
    return sha256(b"\x01" + left + right).digest()


class Tree:
    """Built from the leaf hashes laid end to end. Each level pairs the one below, and carries an odd node up."""

    def __init__(self, leaves: bytes) -> None:
        self.size = len(leaves) // SIZE
        self._levels = [level := leaves]
        while len(level) > SIZE:
            paired = len(level) - len(level) % (2 * SIZE)
            nodes = [sha256(b"\x01" + level[at : at + 2 * SIZE]).digest() for at in range(0, paired, 2 * SIZE)]
            self._levels.append(level := b"".join(nodes) + level[paired:])

    @property
    def root(self) -> bytes:
        return self.root_at(self.size)

    def root_at(self, size: int) -> bytes:
        """The root that the tree had with its first `size` leaves."""
        return self._subtree(0, size) if size else EMPTY_ROOT

    def _subtree(self, start: int, end: int) -> bytes:
        height = (end - start - 1).bit_length()
        if end == self.size or end - start == 1 << height:
            offset = (start >> height) * SIZE
            return self._levels[height][offset : offset + SIZE]
        middle = start + (1 << (height - 1))
        return _node(self._subtree(start, middle), self._subtree(middle, end))

    def inclusion(self, index: int) -> list[bytes]:
        """The audit path of the leaf at `index`, which counts from 0."""
        path, start, end = [], 0, self.size
        while end - start > 1:
            middle = start + (1 << ((end - start - 1).bit_length() - 1))
            path.append(self._subtree(middle, end) if index < middle else self._subtree(start, middle))
            start, end = (start, middle) if index < middle else (middle, end)
        return path[::-1]

    def consistency(self, size: int) -> list[bytes]:
        """The proof that this tree extends its first `size` leaves."""
        path, start, end = [], 0, self.size
        while size not in (0, end):
            middle = start + (1 << ((end - start - 1).bit_length() - 1))
            path.append(self._subtree(middle, end) if size <= middle else self._subtree(start, middle))
            start, end = (start, middle) if size <= middle else (middle, end)
        if start:
            path.append(self._subtree(start, end))
        return path[::-1]


def includes(root: bytes, size: int, index: int, leaf: bytes, path: Sequence[bytes]) -> bool:
    """RFC 9162, section 2.1.3.2."""
    if not 0 <= index < size:
        return False
    node, last, value = index, size - 1, leaf
    for sibling in path:
        if last == 0:
            return False
        if node & 1 or node == last:
            value = _node(sibling, value)
            while node and not node & 1:
                node, last = node >> 1, last >> 1
        else:
            value = _node(value, sibling)
        node, last = node >> 1, last >> 1
    return last == 0 and value == root


def extends(root: bytes, size: int, old_root: bytes, old_size: int, path: Sequence[bytes]) -> bool:
    """RFC 9162, section 2.1.4.2. Every tree extends the empty one, and itself, with no proof."""
    if old_size in (0, size):
        return not path and old_root == (root if old_size else EMPTY_ROOT) and (size > 0 or root == EMPTY_ROOT)
    if old_size > size or not path:
        return False
    first, *rest = [old_root, *path] if old_size.bit_count() == 1 else path
    node, last, old, new = old_size - 1, size - 1, first, first
    while node & 1:
        node, last = node >> 1, last >> 1
    for sibling in rest:
        if last == 0:
            return False
        if node & 1 or node == last:
            old, new = _node(sibling, old), _node(sibling, new)
            while node and not node & 1:
                node, last = node >> 1, last >> 1
        else:
            new = _node(new, sibling)
        node, last = node >> 1, last >> 1
    return last == 0 and old == old_root and new == root
