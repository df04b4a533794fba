from assets.demo_corpus import LOCALES, rows


def test_translations_of_an_emoji_share_a_split(tmp_path):
    emoji = [chr(point) for point in range(0x1F400, 0x1F420)]
    (tmp_path / "emoji").mkdir()
    listing = "".join(f"{ord(symbol):X} FE0F ; fully-qualified # {symbol}\n" for symbol in emoji)
    (tmp_path / "emoji/emoji-test.txt").write_text(f"# group: Animals\n{listing}", "utf-8")
    folder = tmp_path / "cldr/common/annotations"
    folder.mkdir(parents=True)
    for locale in LOCALES:
        nodes = "".join(
            f'<annotation cp="{symbol}">{locale} | 名{number}</annotation>'
            f'<annotation cp="{symbol}" type="tts">名{number}</annotation>'
            for number, symbol in enumerate(emoji)
        )
        (folder / f"{locale}.xml").write_text(f"<ldml>{nodes}</ldml>", "utf-8")
    found = list(rows(tmp_path))
    assert len(found) == len(emoji) * len(LOCALES)
    assert found[0][1:] == ("Animals", "名0 zh")
    assert {split for split, _, _ in found} == {"train", "test"}
    assert len({(split, text.split()[0]) for split, _, text in found}) == len(emoji)
