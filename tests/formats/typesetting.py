"""Small PDFs, written by hand in the fonts that every PDF reader has."""

import textwrap

FONTS = {"R": "Courier", "B": "Courier-Bold", "I": "Courier-Oblique"}
CHARACTER_EMS = 0.6
PAGE_WIDTH, PAGE_HEIGHT = 595, 842
SIZE, PITCH = 8, 10
LEFT, RIGHT, COLUMN_CHARS = 50, 310, 48
FULL_PAGE_IMAGE = (
    f"q {PAGE_WIDTH} 0 0 {PAGE_HEIGHT} 0 0 cm BI /W 1 /H 1 /BPC 8 /CS /G /F /AHx ID 80> EI Q"
)


def text(x, y, words, font="R", size=SIZE, turn="1 0 0 1"):
    """`y` is measured from the top of the page."""
    code = words.encode("cp1252").hex()
    return f"BT /{font} {size} Tf {turn} {x} {PAGE_HEIGHT - y} Tm <{code}> Tj ET\n"


def lines(x, y, rows, font="R", size=SIZE, pitch=PITCH):
    return "".join(text(x, y + pitch * n, row, font, size) for n, row in enumerate(rows))


def wrapped(words, chars=COLUMN_CHARS):
    return textwrap.wrap(words, chars, break_on_hyphens=False)


def pdf(*pages, info="", trailer=""):
    """Each page is its drawing commands."""
    fonts = "".join(
        f"/{key} <</Type /Font /Subtype /Type1 /BaseFont /{name} /Encoding /WinAnsiEncoding>>"
        for key, name in FONTS.items()
    )
    kids = " ".join(f"{4 + 2 * number} 0 R" for number in range(len(pages)))
    objects = [
        "<</Type /Catalog /Pages 2 0 R>>",
        f"<</Type /Pages /Kids [{kids}] /Count {len(pages)}>>",
        f"<<{info}>>",
    ]
    for page in pages:
        objects += [
            f"<</Type /Page /Parent 2 0 R /MediaBox [0 0 {PAGE_WIDTH} {PAGE_HEIGHT}] "
            f"/Resources <</Font <<{fonts}>>>> /Contents {len(objects) + 2} 0 R>>",
            f"<</Length {len(page)}>>\nstream\n{page}\nendstream",
        ]
    content, offsets = "%PDF-1.4\n", []
    for number, body in enumerate(objects, start=1):
        offsets.append(len(content))
        content += f"{number} 0 obj\n{body}\nendobj\n"
    table = "".join(f"{offset:010} 00000 n \n" for offset in offsets)
    size = len(objects) + 1
    return (
        f"{content}xref\n0 {size}\n0000000000 65535 f \n{table}"
        f"trailer\n<</Size {size} /Root 1 0 R /Info 3 0 R {trailer}>>\n"
        f"startxref\n{len(content)}\n%%EOF\n"
    ).encode("ascii")
