"""The error for mistakes that a user can mend."""


class InputError(ValueError):
    """Bad data, file or option. The command line prints the message without a traceback."""
