"""Column names: the usual ones, and those that the user asks for."""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from glyphtf.corpus.grid import as_text

USUAL_NAMES = {
    "text": frozenset(
        """text texts sentence sentences comment comments review reviews title headline content
        body document message
        文本 句子 评论 評論 标题 標題 内容 內容 正文 评论内容 評論內容
        テキスト 文 文章 本文 コメント レビュー タイトル 見出し
        텍스트 문장 댓글 리뷰 제목 내용 본문""".split()  # noqa: SIM905
    ),
    "label": frozenset(
        """label labels class classes category categories
        标签 標籤 標簽 类别 類別 分类 分類
        ラベル クラス カテゴリ カテゴリー
        라벨 레이블 클래스 분류 범주 카테고리""".split()  # noqa: SIM905
    ),
    "id": frozenset(
        "id idx index no no. # 编号 編號 序号 序號 番号 번호".split()  # noqa: SIM905
    ),
}
HEADER_SEARCH_ROWS = 20


def fold(name: Any) -> str:
    """Reduce a name to what is left when case, width and surrounding spaces do not count."""
    return unicodedata.normalize("NFKC", as_text(name)).strip().casefold()


@dataclass(frozen=True)
class Request:
    """The user's options. A column is a name or a number from 1; None leaves it to the reader."""

    columns: dict[str, str | None]
    """By role: "text", and "label" unless labels are not needed."""
    encoding: str | None = None
    label_separator: str | None = None

    def matches(self, role: str, names: Sequence[Any]) -> list[int]:
        """Find the columns named for `role`. An exact name, or the role's own, beats the others."""
        given = self.columns[role]
        folded = [fold(name) for name in names]
        if given is not None:
            exact = [i for i, name in enumerate(names) if name == given]
            return exact or [i for i, name in enumerate(folded) if name == fold(given)]
        own = [i for i, name in enumerate(folded) if name == role]
        return own or [i for i, name in enumerate(folded) if name in USUAL_NAMES[role]]

    def number(self, role: str) -> int | None:
        given = self.columns[role]
        return int(given) if given and given.isdecimal() else None

    def header_among(self, rows: Sequence[Sequence[Any]]) -> int | None:
        """Find the row, near the top, that names every column that is needed."""
        if any(self.number(role) is not None for role in self.columns):
            return None
        for position, row in enumerate(rows[:HEADER_SEARCH_ROWS]):
            if all(self.matches(role, row) for role in self.columns):
                return position
        return None
