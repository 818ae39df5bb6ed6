"""The ways in which a result says that its own call failed, as the server knows them in a history."""

import re
from collections.abc import Mapping

_FAILED_STATUS = re.compile(r"[45]\d\d|error|errored|fail|failed|failure")
# The fields that explain a failure or belong to the request, and so are not data.
_NOT_DATA = re.compile(
    r"messages?|msg|code|reason|cause|details?|description|title|type|hint|help|suggestion|content|body|extensions"
    r"|exception|stack(trace)?|traceback|warnings|status(code|text|message)|req(uest)?id|trace(id)?|correlationid"
    r"|time(stamp)?|path|method|instance|(api)?version|meta(data)?|responsemetadata|headers|docs(url)?"
    r"|documentationurl|moreinfo|remainingattempts|(error|failure|retry|attempt|http).*"
)


def reports_failure(result: object) -> bool:
    """Takes a result that is parsed, and out of any wrapper."""
    if not isinstance(result, Mapping):
        return False
    fields = {re.sub("[_-]", "", str(key).lower()): value for key, value in result.items()}
    if any(_says_failed(key, value) for key, value in fields.items()):
        return True
    others = {key: value for key, value in fields.items() if not _tells_of_failure(key, value)}
    if len(others) == len(fields):
        return False
    data = [key for key, value in others.items() if not (_NOT_DATA.fullmatch(key) or _is_hollow(value))]
    is_jsend = _word(fields.get("status")) == "fail" and data == ["data"]
    return is_jsend or not data


def _says_failed(key: str, value: object) -> bool:
    """Is true whatever stands beside the field."""
    match key:
        case "error":
            return bool(value)
        case "iserror":
            return _word(value) == "true"
        case "success" | "ok":
            return _word(value) == "false"
    return key == "resulttype" and _word(value) in ("input_required", "task")


def _tells_of_failure(key: str, value: object) -> bool:
    """Beside data, such a field may describe something else that failed, such as a job that was looked up."""
    if key in ("status", "statuscode", "httpstatus"):
        return bool(_FAILED_STATUS.fullmatch(_word(value)))
    is_count = type(value) in (int, float)
    return key in ("errors", "errormessage", "errormessages", "errormsg") and not (is_count or _is_hollow(value))


def _word(value: object) -> str:
    return str(value).lower() if isinstance(value, str | int) else ""


def _is_hollow(value: object) -> bool:
    if isinstance(value, Mapping):
        value = list(value.values())
    if isinstance(value, list):
        return all(map(_is_hollow, value))
    return value is None or value is False or value == ""
