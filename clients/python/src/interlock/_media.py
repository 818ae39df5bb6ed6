"""The images, sounds and files of a transcript, of which the server reads no more than their kind."""

import re

_SHORTEST = 1024
_TOKEN = re.compile(r'("[^"\\]*(?:\\.[^"\\]*)*")(\s*:)?|[\][{}]')
# The keys that lead from an item of a transcript to such bytes.
_PATH = re.compile(
    r"/(result"
    r"|(content|output)/(content/)?(image_url|file_data|(image|video)_url/url|(input_audio|source)/data|file/file_data)"
    r"|parts/(function_?[rR]esponse/parts/)?inline_?[dD]ata/data)"
)
_BASE64 = re.compile(r'"[A-Za-z0-9_+/\\=-]{256}')


def without_media(transcript: str) -> str:
    """Returns JSON text with a stub in place of those bytes."""
    keys: list[str] = []  # One for each open object or array, and empty for an array.

    def replace(match: re.Match[str]) -> str:
        token, text, colon = match.group(0, 1, 2)
        if token in ("[", "{"):
            keys.append("")
        elif not keys:
            pass  # The text is not JSON, which the server will say.
        elif text is None:
            keys.pop()
        elif colon:
            keys[-1] = "/" + text[1:-1]
        elif len(text) >= _SHORTEST and _PATH.fullmatch("".join(keys)):
            return _stub(text)
        return token

    return _TOKEN.sub(replace, transcript) if len(transcript) >= _SHORTEST else transcript


def _stub(text: str) -> str:
    if text.startswith('"data:'):
        return '"data:"'
    return '"AAAA"' if _BASE64.match(text) else text
