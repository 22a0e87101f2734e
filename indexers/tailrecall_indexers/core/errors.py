"""Failures whose message is meant for the user."""


class TailrecallError(Exception):
    """A failure that the message explains and the caller can act on."""


class InputError(TailrecallError, ValueError):
    """An argument, a file or a setting is not acceptable."""


class LimitError(InputError):
    """Input is larger than a stated limit."""


class ConflictError(InputError):
    """What was to be changed has changed meanwhile, or something still depends on it."""


class NotFoundError(TailrecallError, LookupError):
    """No such ref, session or note in this workspace."""


class StoreError(TailrecallError):
    """The store cannot be opened or written."""


class ModelError(TailrecallError):
    """A model cannot be fetched, prepared or loaded."""


class ForbiddenError(TailrecallError):
    """The caller's token or authority does not allow this."""


FOR_A_PERSON = "is for a person, and not for an agent: ask them to run it in their own terminal"
