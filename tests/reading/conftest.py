import functools
from itertools import permutations

import pytest

import glyphtf

_SENTENCES = {
    "zh": {
        "sport": [
            "今天的足球比赛非常精彩",
            "欢迎观看现场直播",
            "中国队马上出发参加世界杯",
            "教练说明天的训练很重要",
        ],
        "money": [
            "中国人民银行发布公告",
            "这个平台可以免费充值",
            "政府支持企业投资股票市场",
            "苹果手机的价格继续下降",
        ],
    },
    "ja": {
        "devices": [
            "スマートフォンのアプリをダウンロードする",
            "新しいタブレットとデジタルカメラを発売",
            "インターネットで動画を配信しています",
        ],
        "school": [
            "明日は校長先生が神社に行きます",
            "いつもありがとうございます",
            "学校の時間について話しました",
        ],
    },
    "ko": {
        "sport": [
            "오늘 경기는 정말 재미있다",
            "대한민국 대표팀이 결승에서 이겼다",
            "선수들이 운동장에 모였다",
        ],
        "home": [
            "우리 멍멍이는 너무 귀엽다",
            "안녕하세요 선생님 감사합니다",
            "집에서 가족과 밥을 먹어요",
        ],
    },
}


@pytest.fixture(scope="session")
def sentences():
    """By language, clean sentences."""
    return {
        language: [sentence for own in by_label.values() for sentence in own]
        for language, by_label in _SENTENCES.items()
    }


@pytest.fixture(scope="session")
def model_of():
    """From a language to a default model that has met each of its sentences in several texts."""

    @functools.cache
    def train(language):
        rows = [
            ("。".join(pair), label)
            for label, own in _SENTENCES[language].items()
            for pair in permutations(own, 2)
        ]
        return glyphtf.train(*zip(*rows, strict=True))

    return train
