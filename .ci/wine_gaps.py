"""Fills two gaps of Wine 8 that Windows does not have. Python runs this as it starts."""

import _winapi
import ntpath

_MORE_DATA = 234
_final_name = ntpath._getfinalpathname


def _final_name_of_any_length(path):
    """Wine fails past 260 characters. It makes no links, so the full path is the final one."""
    try:
        return _final_name(path)
    except OSError as error:
        if error.winerror != _MORE_DATA:
            raise
        return ntpath.abspath(path)


ntpath._getfinalpathname = _final_name_of_any_length
vars(_winapi).pop("CopyFile2", None)
