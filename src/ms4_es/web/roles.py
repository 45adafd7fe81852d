"""The roles, as pages ask about them."""

from ms4_es.application.roles import Forbidden, require, require_for, role_for

__all__ = ["Forbidden", "require", "require_for", "role_for"]
