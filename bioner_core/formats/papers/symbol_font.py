"""The Symbol font, which keeps Greek letters and signs in the places of other characters."""

_SIGNS = {
    ord(place): sign
    for places, signs in [
        ("abcdefghiklmnopqrstuwxyz", "αβχδεφγηικλμνοπθρστυωξψζ"),
        ("DFGLPQSWXY", "ΔΦΓΛΠΘΣΩΞΨ"),
        ("\xa2\xa3\xae\xb0\xb1\xb3\xb4\xb7\xbb+-<=>", "′≤→°±≥×•≈+−<=>"),
    ]
    for place, sign in zip(places, signs, strict=True)
}
PRIVATE_SIGNS = {0xF000 + place: sign for place, sign in _SIGNS.items()}
"""Word, and the PDFs that it makes, give them as private characters."""


def symbol_to_text(text: str) -> str:
    return text.translate(_SIGNS | PRIVATE_SIGNS)
