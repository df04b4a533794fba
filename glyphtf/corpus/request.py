"""What the user asks of the reader, and the column names that need no asking."""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from glyphtf.corpus.grid import Row, as_text
from glyphtf.errors import InputError

USUAL_NAMES = {
    "text": """text texts sentence sentences comment comments review reviews title headline content
        body document message 文本 句子 评论 評論 标题 標題 内容 內容 正文 评论内容 評論內容
        テキスト 文 文章 本文 コメント レビュー タイトル 見出し
        텍스트 문장 댓글 리뷰 제목 내용 본문""".split(),  # noqa: SIM905
    "label": """label labels class classes category categories 标签 標籤 標簽 类别 類別 分类 分類
        ラベル クラス カテゴリ カテゴリー 라벨 레이블 클래스 분류 범주 카테고리""".split(),  # noqa: SIM905
    "bookkeeping": """id idx index no no. # 编号 編號 序号 序號 番号 번호 annotation_id annotator
        created_at updated_at lead_time""".split(),  # noqa: SIM905
}
NONE = "none"  # as a separator: do not split
Columns = str | int | Sequence[str | int] | None  # by name, or by number from 1


def fold(name: Any) -> str:
    """Reduce a name to what is left when case, width and surrounding spaces do not count."""
    return unicodedata.normalize("NFKC", as_text(name)).strip().casefold()


def find_name(name: str, row: Row) -> list[int]:
    exact = [index for index, cell in enumerate(row) if cell == name]
    return exact or [index for index, cell in enumerate(row) if fold(cell) == fold(name)]


def find_usual(role: str, row: Row) -> list[int]:
    """Find the columns with a usual name for `role`. The role's own name beats the others."""
    return find_name(role, row) or [i for i, c in enumerate(row) if fold(c) in USUAL_NAMES[role]]


@dataclass(frozen=True)
class Request:
    """The reading options. Whatever is None is found from the file."""

    text_column: Columns = None  # The cells of several are joined.
    label_column: Columns = None  # Several hold a flag of 0 or 1 each.
    encoding: str | None = None
    separator: str | None = None
    label_separator: str | None = None
    sheet: str | None = None
    labels_from_names: bool = False
    roles: tuple[str, ...] = ("text", "label")

    def __post_init__(self) -> None:
        if "" in (self.separator, self.label_separator):
            raise InputError(f"A separator is empty. Give one, such as a comma, or {NONE}.")
        if self.separator and set(self.separator) & set('"\r\n'):
            raise InputError("A quote mark or a line end cannot be the separator. Give another.")

    @property
    def labelled(self) -> bool:
        return "label" in self.roles

    def given(self, role: str) -> list[str]:
        columns = self.text_column if role == "text" else self.label_column
        listed = [columns] if isinstance(columns, str | int) else columns or []
        return list(dict.fromkeys(map(str, listed)))

    def is_named(self, role: str, row: Row) -> bool:
        """Whether `row` holds the names given for `role`, or a usual one if none are given."""
        names = [name for name in self.given(role) if not name.isdecimal()]
        return all(find_name(name, row) for name in names) if names else bool(find_usual(role, row))

    def is_header(self, row: Row) -> bool:
        return all(self.is_named(role, row) for role in self.roles)
