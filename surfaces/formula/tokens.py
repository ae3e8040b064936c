"""Split a formula, as people type or paste it, into numbers, names and signs."""

import difflib
import re
import unicodedata
from collections.abc import Collection
from typing import NamedTuple

_SIGNS = {
    **dict.fromkeys("−–—‐‑", "-"),
    **dict.fromkeys("·⋅×∗∙•", "*"),
    **dict.fromkeys("÷∕⁄", "/"),
    **dict.fromkeys("[{", "("),
    **dict.fromkeys("]}", ")"),
    **dict.fromkeys("ˆ∧", "^"),
    **dict.fromkeys("\u200b\ufeff\u2061\u2062", " "),
}
_RAISED = dict(zip("⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁺ˣʸ", "0123456789-+xy", strict=True))
_TOKEN = re.compile(
    r"(?P<space>\s+|(?:np|numpy|math|torch|jnp)\.(?=[a-z]))"
    r"|(?P<number>(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:e[-+]?[0-9]+)?)"
    rf"|(?P<raised>[{''.join(_RAISED)}]+)"
    r"|(?P<sign>\*\*|[-+*/^(),|])"
)


class FormulaError(ValueError):
    """Says what is wrong, and quotes the text with a mark at the spot."""

    def __init__(self, problem: str, text: str, at: int) -> None:
        before, after = text[max(0, at - 16) : at], text[at : at + 16]
        quote = f"{'…' * (at > 16)}{before}→{after}{'…' * (len(text) > at + 16)}"
        super().__init__(f"{problem} (at character {at + 1}: {' '.join(quote.split())})")
        self.at = at


class Token(NamedTuple):
    kind: str
    text: str
    at: int


def plain(text: str) -> str:
    """Lower case with ordinary signs, character for character, so that positions hold."""

    def simplest(character: str) -> str:
        simple = unicodedata.normalize("NFKC", character).lower()
        keep = character in _RAISED or len(simple) != 1
        return _SIGNS.get(character, character if keep else simple)

    return "".join(map(simplest, text))


def tokenize(text: str, begin: int, names: Collection[str]) -> list[Token]:
    """Names may run together, as in `3xy` or `xsin(y)`: the longest that fits is taken."""
    simple, tokens, at = plain(text), [], begin
    longest_first = sorted(names, key=len, reverse=True)
    while at < len(simple):
        if match := _TOKEN.match(simple, at):
            found = match.group()
            if match.lastgroup == "raised":
                tokens += _exponent(found, at)
            elif match.lastgroup == "number":
                tokens.append(Token("number", found, at))
            elif match.lastgroup == "sign":
                tokens.append(Token(found.replace("**", "^"), found, at))
        elif found := next((name for name in longest_first if simple.startswith(name, at)), ""):
            tokens.append(Token("name", found, at))
        else:
            raise _unknown(text, at, names)
        at += len(found)
    return [*tokens, Token("end", "", len(text))]


def _exponent(raised: str, at: int) -> list[Token]:
    tokens = [Token("^", "^", at), Token("(", "(", at)]
    for part in re.findall(r"\d+|.", "".join(_RAISED[character] for character in raised)):
        kind = "number" if part.isdigit() else "name" if part.isalpha() else part
        tokens.append(Token(kind, part, at))
    return [*tokens, Token(")", ")", at)]


def _unknown(text: str, at: int, names: Collection[str]) -> FormulaError:
    words = (word for word in re.finditer(r"[^\W\d_]+", plain(text)) if word.end() > at)
    word = next(words, None)
    if word is None or word.start() > at:
        return FormulaError(f"{text[at]!r} has no meaning here", text, at)
    close = difflib.get_close_matches(word.group(), names, n=1)
    hint = f"did you mean {close[0]!r}?" if close else "the variables are x and y"
    return FormulaError(f"unknown name {word.group()[:20]!r}; {hint}", text, word.start())
