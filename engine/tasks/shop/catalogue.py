"""The shop's products: the built-in catalogue, and a reader for the user's own."""

import csv
import re
from collections.abc import Iterator
from typing import NamedTuple

from engine.errors import BadInput

MAX_PRODUCTS, MAX_VALUES, MAX_NAME, MAX_CELL = 500, 30, 100, 500
SIGNS = "$€£¥₹"
CURRENCY = rf"(?:[{SIGNS}]|usd|eur|gbp|dollars?|euros?|pounds?)"
AMOUNT = r"(\d{1,3}(?:[,. ]\d{3}){1,3}|\d{1,12})(?:[.,](\d\d?))?"
BUTTONS = (
    "next page",
    "previous page",
    "details",
    "buy now",
    "back to item",
    "back to results",
    "back to search",
)
COLUMNS = {"product": "name", "title": "name", "feature": "features", "color": "colour"}
HEADER = "Begin the catalogue with a header such as 'name,price,features,colour,size'."

# Each kind of product has near misses: too expensive, or without a feature, a colour or a size.
BUILT_IN = """\
name,price,features,colour,size
Summit hiking boots,129.00,waterproof|leather|insulated,brown|black,41|42|43
Meadow hiking boots,59.00,breathable|lightweight,brown|green,41|42|43
Ridge hiking boots,84.50,waterproof|leather,brown|grey,41|42|43
Brook hiking boots,74.00,waterproof|lightweight,black|grey,41|42|43
Scree hiking boots,79.00,waterproof|insulated,brown|black,39|40|41
Tempo running shoes,68.00,breathable|cushioned,blue|white,40|41|42
Dash running shoes,45.00,lightweight|breathable,red|white,41|42|43
Puddle running shoes,96.00,waterproof|cushioned,blue|black,40|42|44
Squall rain jacket,110.00,waterproof|breathable|hooded,yellow|blue,small|medium|large
Drizzle rain jacket,49.00,packable|hooded,yellow|green,small|medium
Harbour rain jacket,72.00,waterproof|hooded,red|blue,medium|large
Commuter backpack,55.00,waterproof|padded,black|grey,
Rambler backpack,38.00,lightweight|packable,green|red|black,
Porter backpack,89.00,leather|padded,brown|black,
Glacier water bottle,27.00,insulated|steel,white|blue,small|large
Spring water bottle,11.50,lightweight|leakproof,green|blue,small|large
Canteen water bottle,19.00,steel|leakproof,grey|red,medium|large
Hush headphones,149.00,wireless|noise cancelling,black|white,
Echo headphones,42.00,wireless|foldable,black|red,
Studio headphones,65.00,noise cancelling|foldable,grey|white,"""


class Product(NamedTuple):
    name: str
    cents: int
    features: tuple[str, ...]
    options: dict[str, tuple[str, ...]]


def label(text: str) -> str:
    """The one spelling of a query, or of anything that can be clicked."""
    text = re.sub(r"(?<=\d),(?=\d)", ".", text.lower().replace("’", "'"))
    words = re.findall(r"[^\W_]+(?:[./'-][^\W_]+)*\+*", text)
    return " ".join({"color": "colour", "gray": "grey"}.get(word, word) for word in words)


def terms(text: str) -> frozenset[str]:
    """Words as they are compared: hyphens and plurals make no difference."""
    words = label(text).replace("-", " ").split()
    return frozenset(re.sub(r"(?<=\w\w[^s])'?s$", "", word) for word in words)


def cents(whole: str, fraction: str | None) -> int:
    """The value of the two groups of `AMOUNT`."""
    return 100 * int(re.sub(r"\D", "", whole)) + int((fraction or "").ljust(2, "0"))


def read_catalogue(text: str) -> dict[str, Product]:
    """The products, by the label of their names."""
    rows = _rows(text)
    header = [COLUMNS.get(label(cell), label(cell)) for cell in next(rows, [])]
    for column in ("name", "price"):
        if column not in header:
            raise BadInput(f"The catalogue has no '{column}' column. {HEADER}")
    if twice := next((name for name in header if name and header.count(name) > 1), None):
        raise BadInput(f"The catalogue has two columns called '{twice}'. Rename one.")
    products: dict[str, Product] = {}
    for number, row in enumerate(rows, 1):
        if number > MAX_PRODUCTS:
            raise BadInput(
                f"The catalogue is over the limit of {MAX_PRODUCTS} products. Remove some."
            )
        if any(row[len(header) :]):
            raise BadInput(
                f"Product {number} has {len(row)} cells, but the header has {len(header)}. "
                "Put quotes around a cell that holds the separator."
            )
        product = _product(number, dict(zip(header, row, strict=False)))
        # A product is clicked by its name, so no two may share one.
        name, copy = product.name, 1
        while label(product.name) in products or label(product.name) in BUTTONS:
            product = product._replace(name=f"{name} ({(copy := copy + 1)})")
        products[label(product.name)] = product
    if not products:
        raise BadInput("The catalogue has a header but no products. Add a line for each.")
    return products


def _rows(text: str) -> Iterator[list[str]]:
    separator = max(",;\t", key=text.partition("\n")[0].count)
    try:
        for row in csv.reader(text.splitlines(True), delimiter=separator, skipinitialspace=True):
            if len(row) > MAX_VALUES or any(len(cell) > MAX_CELL for cell in row):
                raise csv.Error
            if any(cells := [" ".join(cell.split()) for cell in row]):
                yield cells
    except csv.Error:
        raise BadInput(
            f"A line of the catalogue is over the limit of {MAX_VALUES} cells, or of {MAX_CELL} "
            "characters in a cell. Shorten it, and check that every quote is closed."
        ) from None


def _product(number: int, cells: dict[str, str]) -> Product:
    # Pages put names in square brackets, and queries in quotes.
    name = cells.pop("name", "").translate(str.maketrans('[]"', "()″"))
    if not label(name) or len(name) > MAX_NAME:
        raise BadInput(f"Product {number} needs a name of 1 to {MAX_NAME} characters.")
    price = cells.pop("price", "")
    if not (amount := re.fullmatch(rf"{CURRENCY}? ?{AMOUNT} ?{CURRENCY}?", price.lower())):
        raise BadInput(f"The price of {name}, '{price[:40]}', is not an amount. Write it as 79.90.")
    features = _values(re.sub("[,;]", "|", cells.pop("features", "")))
    options = {column: _values(cell) for column, cell in cells.items() if column and label(cell)}
    if sum(map(len, options.values())) > MAX_VALUES:
        raise BadInput(f"{name} is over the limit of {MAX_VALUES} option values. Remove some.")
    return Product(name, cents(amount[1], amount[2]), features, options)


def _values(cell: str) -> tuple[str, ...]:
    return tuple(dict.fromkeys(filter(None, map(label, cell.split("|")))))
