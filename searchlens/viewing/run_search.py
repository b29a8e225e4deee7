"""Finds runs by whole words and phrases."""

import re
from collections.abc import Callable
from functools import lru_cache

from storage.listing import ListedRun

# Chinese and Japanese have no spaces, so each of their characters counts as a word.
UNSPACED = "\u3040-\u30ff\u3400-\u9fff"
WORD = re.compile(rf"[{UNSPACED}]|\d+(?:\.\d+)+|[^\W_{UNSPACED}]+[*+#]*")
TERM = re.compile(r"""["“”]([^"“”]*)["“”]?|([^\s"“”]+)""")
NUMBER = re.compile(r"[-(\[]?\d[\d.,/)\]]*")
START_OF_ID = re.compile(r"[0-9a-f]{4,}")


def matcher(query: str) -> Callable[[ListedRun], bool]:
    """Whether a run has each phrase of the query, in one of its fields."""
    phrases = [(text, _spaced(text)) for text in _phrases(query.casefold())]

    def matches(run: ListedRun) -> bool:
        text = "\n".join(map(_spaced, _fields(run)))
        ids = run.id, run.parent or ""
        return all(
            words in text
            or (START_OF_ID.fullmatch(typed) and any(x.startswith(typed) for x in ids))
            for typed, words in phrases
        )

    return matches if phrases else lambda run: True


def _phrases(query: str) -> list[str]:
    """Numbers in a row are one phrase (3 3 8 8); a lone one joins the word before it (week 2)."""
    terms = [(quoted or bare, not quoted) for quoted, bare in TERM.findall(query) if quoted or bare]
    numeric = [is_bare and bool(NUMBER.fullmatch(text)) for text, is_bare in terms]
    phrases: list[str] = []
    for index, (text, _) in enumerate(terms):
        begins_a_row = index + 1 < len(terms) and numeric[index + 1]
        follows_a_word = index > 0 and terms[index - 1][1]
        if numeric[index] and follows_a_word and (numeric[index - 1] or not begins_a_row):
            phrases[-1] += f" {text}"
        else:
            phrases.append(text)
    # A sign between words means nothing, but a query of signs alone must not match every run.
    return [phrase for phrase in phrases if WORD.search(phrase)] or phrases


@lru_cache(maxsize=4096)
def _spaced(text: str) -> str:
    """With a space on both sides of each word, so that a part of one cannot match."""
    return f" {' '.join(WORD.findall(text.casefold()))} "


def _fields(run: ListedRun) -> list[str]:
    names = [run.task, run.method, run.recipe, run.task_title, run.method_title]
    names += ["branch"] if run.parent else []
    return list(filter(None, [run.name, run.notes, run.caption, run.model, *names]))
