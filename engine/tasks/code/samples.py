"""Small programming problems of our own, as records in HumanEval's format."""

import json


def _sample(
    signature: str, about: str, body: str, shown: dict[str, str], hidden: dict[str, str]
) -> str:
    name = signature.partition("(")[0]
    examples = "".join(
        f"    >>> {name}({given})\n    {result}\n" for given, result in shown.items()
    )
    asserts = [f"    assert f({given}) == {result}" for given, result in (shown | hidden).items()]
    record = {
        "task_id": name,
        "prompt": f'def {signature}:\n    """{about}\n{examples}    """\n',
        "entry_point": name,
        "canonical_solution": "".join(f"    {line}\n" for line in body.splitlines()),
        "test": "\n".join(["def check(f):", *asserts]),
    }
    return json.dumps(record)


SAMPLES = [
    _sample(
        "count_rises(numbers)",
        "Count the numbers that are greater than the one before.",
        "rises = 0\nfor i in range(1, len(numbers)):\n"
        "    rises += numbers[i] > numbers[i - 1]\nreturn rises",
        {"[1, 3, 2, 5]": "2", "[4, 1]": "0"},
        {"[]": "0", "[2, 2, 3]": "1", "[1, 2, 3, 4]": "3"},
    ),
    _sample(
        "spread(numbers)",
        "The largest number minus the smallest; 0 for none.",
        "if len(numbers) == 0:\n    return 0\nreturn max(numbers) - min(numbers)",
        {"[3, 9, 4]": "6", "[5]": "0"},
        {"[]": "0", "[-2, 2]": "4"},
    ),
    _sample(
        "digit_sum(n)",
        "Add up the digits of a whole number that is not negative.",
        "total = 0\nwhile n > 0:\n    total += n % 10\n    n = n // 10\nreturn total",
        {"47": "11", "5": "5"},
        {"0": "0", "1001": "2"},
    ),
    _sample(
        "initials(text)",
        "The first letter of each word, in capitals.",
        "letters = [word[0] for word in text.split()]\nreturn ''.join(letters).upper()",
        {"'tree of thoughts'": "'TOT'", "'beam search'": "'BS'"},
        {"''": "''", "' a  star '": "'AS'"},
    ),
    _sample(
        "is_balanced(text)",
        "Whether every round bracket is closed, and none before it opens.",
        "depth = 0\nfor mark in text:\n    depth += (mark == '(') - (mark == ')')\n"
        "    if depth < 0:\n        return False\nreturn depth == 0",
        {"'(a)(b)'": "True", "'(a'": "False"},
        {"')('": "False", "''": "True", "'(())'": "True"},
    ),
]
