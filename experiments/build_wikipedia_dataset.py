"""Build a data set of Wikipedia titles as Liu et al. (2017, section 2) did.

Each article takes the label of the nearest root category above it. Titles with a colon are
dropped, and the rest are split 6:2:2. The dumps are streamed: memory holds the category tree and
the labelled articles, not the links.
"""

import argparse
import random
import sys
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from glyphtf.errors import InputError
from glyphtf.files import check_writable, replacing
from papers.mediawiki_dump import table_columns, table_rows, unquote

ARTICLE, CATEGORY = b"0", b"14"  # MediaWiki's namespaces
SPLITS = ("train", "val", "test")


class Nearest(NamedTuple):
    """The steps to the nearest roots, and their labels."""

    depth: int
    labels: frozenset[str]


def title_of(value: bytes) -> str:
    return unquote(value).replace("_", " ")


def category_links(links: Path, targets: Path | None, kind: bytes) -> Iterator[tuple[int, str]]:
    """Yield (page id, its category) for members of one kind: b"'page'" or b"'subcat'"."""
    if "cl_to" in table_columns(links):
        for page, found, title in table_rows(links, "cl_from", "cl_type", "cl_to"):
            if found == kind:
                yield int(page), title_of(title)
        return
    if targets is None:
        raise InputError(f"{links} does not name its categories. Give --linktarget as well.")
    rows = table_rows(targets, "lt_id", "lt_namespace", "lt_title")
    titles = {target: title_of(title) for target, space, title in rows if space == CATEGORY}
    for page, found, target in table_rows(links, "cl_from", "cl_type", "cl_target_id"):
        # Tables are dumped one after another, so a new link may have no target yet.
        if found == kind and target in titles:
            yield int(page), titles[target]


def subcategories(pages: Path, links: Path, targets: Path | None) -> dict[str, list[str]]:
    """Map every category to those directly in it."""
    rows = table_rows(pages, "page_id", "page_namespace", "page_title")
    titles = {int(page): title_of(title) for page, space, title in rows if space == CATEGORY}
    children: dict[str, list[str]] = {title: [] for title in titles.values()}
    for page, parent in category_links(links, targets, b"'subcat'"):
        if page in titles:
            children.setdefault(parent, []).append(titles[page])
    return children


def nearest_roots(
    children: dict[str, list[str]], roots: dict[str, str], max_depth: int | None
) -> dict[str, Nearest]:
    """Walk down from all roots a level at a time. A category is entered once, so cycles end."""
    reached: dict[str, Nearest] = {}
    level = {category: {label} for category, label in roots.items()}
    depth = 0
    while level and (max_depth is None or depth <= max_depth):
        reached |= {name: Nearest(depth, frozenset(labels)) for name, labels in level.items()}
        below: dict[str, set[str]] = defaultdict(set)
        for category, labels in level.items():
            for child in children.get(category, ()):
                if child not in reached:
                    below[child] |= labels
        level, depth = below, depth + 1
    return reached


def labelled_titles(
    pages: Path,
    links: Path,
    targets: Path | None,
    roots: dict[str, str],
    max_depth: int | None = None,
) -> Iterator[tuple[str, frozenset[str]]]:
    """Yield each article under a root, with the labels of the roots that are nearest to it."""
    children = subcategories(pages, links, targets)
    if unknown := [root for root in roots if root not in children]:
        raise InputError(
            f"{pages} has no category {', '.join(unknown)}. Spell it as its page does, without "
            "the 'Category:' prefix."
        )
    categories = nearest_roots(children, roots, max_depth)
    articles: dict[int, Nearest] = {}
    for page, category in category_links(links, targets, b"'page'"):
        if found := categories.get(category):
            best = articles.get(page)
            if best is None or found.depth < best.depth:
                articles[page] = found
            elif found.depth == best.depth and not found.labels <= best.labels:
                articles[page] = Nearest(best.depth, best.labels | found.labels)
    columns = ("page_id", "page_namespace", "page_is_redirect", "page_title")
    for number, space, redirect, title in table_rows(pages, *columns):
        if space == ARTICLE and redirect == b"0" and int(number) in articles and b":" not in title:
            yield title_of(title), articles[int(number)].labels


def write_splits(examples: list[tuple[str, str]], paths: list[Path]) -> None:
    cuts = [0, len(examples) * 6 // 10, len(examples) * 8 // 10, len(examples)]
    for path, start, stop in zip(paths, cuts, cuts[1:], strict=False):
        with replacing(path) as temporary, temporary.open("w", encoding="utf-8") as file:
            file.write("label\ttext\n")
            file.writelines(f"{label}\t{title}\n" for label, title in examples[start:stop])
        print(f"{path}: {stop - start:,} titles")


def parse_root(argument: str) -> tuple[str, str]:
    label, _, category = argument.partition("=")
    return (category or label).replace("_", " ").strip(), label.strip()


def build(arguments: argparse.Namespace) -> None:
    paths = [arguments.output / f"{split}.tsv" for split in SPLITS]
    check_writable(paths[0])
    roots = dict(arguments.root)
    if len(roots) < len(set(arguments.root)):
        raise InputError("A category is given under two labels. Give each root once.")
    dumps = arguments.page, arguments.categorylinks, arguments.linktarget
    generator = random.Random(arguments.seed)
    # The paper does not say how ties are broken. A draw favours no label.
    examples = [
        (generator.choice(sorted(labels)), title)
        for title, labels in labelled_titles(*dumps, roots, arguments.max_depth)
    ]
    if not examples:
        raise InputError("No article is under those roots. Give dumps of one wiki and one date.")
    generator.shuffle(examples)
    write_splits(examples, paths)
    counts = Counter(label for label, _ in examples)
    for label in dict.fromkeys(roots.values()):
        print(f"{counts[label]:>10,}  {label}")


def main(argv: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("output", type=Path, help="folder for train.tsv, val.tsv and test.tsv")
    parser.add_argument("--page", type=Path, required=True, help="*-page.sql.gz")
    parser.add_argument("--categorylinks", type=Path, required=True, help="*-categorylinks.sql.gz")
    parser.add_argument("--linktarget", type=Path, help="*-linktarget.sql.gz; old dumps need none")
    parser.add_argument(
        "--root",
        type=parse_root,
        action="append",
        required=True,
        metavar="[LABEL=]CATEGORY",
        help="a root category; several may share a label",
    )
    parser.add_argument("--max-depth", type=int, help="levels of subcategories (default: all)")
    parser.add_argument("--seed", type=int, default=0)
    try:
        build(parser.parse_args(argv))
    except InputError as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
