"""The one exception that users are meant to see."""

import errno


class InputError(ValueError):
    """A fault in the user's files or settings. The message names the file, value and fix."""


def is_full_disk(error: Exception) -> bool:
    return isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT)
