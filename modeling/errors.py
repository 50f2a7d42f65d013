"""The error that is the caller's to mend, as opposed to a bug."""


class UsageError(ValueError):
    """Bad data, a bad option or a wrong call. The command line prints it and exits with 2."""
