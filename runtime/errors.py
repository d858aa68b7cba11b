"""Errors whose message is meant for the user."""


class GiftError(Exception):
    """Something went wrong that the user can act on."""


class UsageError(GiftError):
    """A setting or an argument is wrong."""


class SetupError(GiftError):
    """The set-up is broken (no model, no disk, a wrong key), so the run must stop."""


class InputError(GiftError):
    """One input cannot be used; the rest of the run goes on."""


class BugError(GiftError):
    """Code failed in a way that no input should cause, so the run must stop."""


class DamagedEntry(SetupError):
    """A cached result is not what its header says. A build clears such results and goes on."""
