"""Capital letters that a chain has given a value, as in "A = 3 - 5 = -2"."""

from collections.abc import Sequence

from engine.analysis.checks.expressions import Token, beginning_of


def _is_a_name(token: Token) -> bool:
    return token.kind == "other" and len(token.text) == 1 and "A" <= token.text <= "Z"


class Names:
    def __init__(self) -> None:
        # None for a name that has had two values.
        self._values: dict[str, int | None] = {}

    def note(self, parts: Sequence[list[Token]]) -> None:
        """`parts` are what stands between the equals signs of one sentence."""
        first, *middle, last = parts
        is_alone = [token.kind for token in first[-2:-1]] in ([], ["word"], ["stop"])
        if not (first and _is_a_name(first[-1]) and is_alone):
            return
        is_one_chain = all(token.kind != "stop" for part in middle for token in part)
        result, value = beginning_of(last), None
        if (
            is_one_chain
            and result
            and len(result.numbers) == 1
            and result.numbers[0].text.isdigit()
        ):
            value = None if any(result.units) else int(result.values()[0])
        name = first[-1].text
        if is_one_chain:
            self._values[name] = value if self._values.get(name, value) == value else None

    def filled_in(self, tokens: list[Token]) -> list[Token]:
        """With values for the names, if they end in a formula of several known names alone."""
        start = len(tokens)
        while start and (
            _is_a_name(tokens[start - 1]) or tokens[start - 1].kind in ("operator", "open", "close")
        ):
            start -= 1
        values = [self._values.get(token.text) for token in tokens[start:] if _is_a_name(token)]
        if len(values) < 2 or None in values:
            return tokens
        return [*tokens[:start], *(new for token in tokens[start:] for new in self._spelled(token))]

    def _spelled(self, token: Token) -> list[Token]:
        if (value := self._values.get(token.text)) is None:
            return [token]
        sign = [("operator", "-")] if value < 0 else []
        parts = [("open", "("), *sign, ("number", str(abs(value))), ("close", ")")]
        return [token._replace(kind=kind, text=text) for kind, text in parts]
