"""Small documents, written out as word processors do. Every text here is model-written."""

import io
import textwrap
import zipfile

WORD = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
OPEN_DOCUMENT = "urn:oasis:names:tc:opendocument:xmlns"
MAIN_PART = "http://schemas.openxmlformats.org/officeDocument/2006/relationships/officeDocument"


def zipped(members):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, member in members.items():
            archive.writestr(name, member)
    return content.getvalue()


def docx(body, part="word/document.xml"):
    return zipped(
        {
            "_rels/.rels": f'<Relationships><Relationship Type="{MAIN_PART}" Target="/{part}"/>'
            "</Relationships>",
            part: f'<document xmlns="{WORD}"><body>{body}</body></document>',
            "word/header1.xml": f'<hdr xmlns="{WORD}"><p><r><t>Running header</t></r></p></hdr>',
        }
    )


def odt(body, manifest=""):
    return zipped(
        {
            "META-INF/manifest.xml": f"<manifest>{manifest}</manifest>",
            "content.xml": f'<o:document-content xmlns:o="{OPEN_DOCUMENT}:office:1.0" '
            f'xmlns="{OPEN_DOCUMENT}:text:1.0"><o:body><o:text>{body}</o:text></o:body>'
            "</o:document-content>",
        }
    )


def rtf(body):
    escaped = "".join(c if c.isascii() else f"\\'{c.encode('cp1252').hex()}" for c in body)
    return (r"{\rtf1\ansi\ansicpg1252{\fonttbl{\f0 Times;}}" + escaped + "}").encode()


def printed(paragraphs, width=60):
    """Drawing commands for paragraphs, given as text to wrap or as lists of lines."""
    commands, y = [], 710
    for paragraph in paragraphs:
        for line in textwrap.wrap(paragraph, width) if isinstance(paragraph, str) else paragraph:
            commands.append(line_at(y, line))
            y -= 14
        y -= 10
    return "".join(commands)


def line_at(y, text):
    return f"BT /F 11 Tf 72 {y} Td <{text.encode('cp1252').hex()}> Tj ET\n"


PAGE_PICTURE = "q 612 0 0 792 0 0 cm BI /W 1 /H 1 /BPC 8 /CS /G /F /AHx ID 80> EI Q\n"
PASSWORD = (
    f"/Encrypt<</Filter/Standard/V 1/R 2/P -4/O<{'ab' * 32}>/U<{'cd' * 32}>>>/ID[<0123><0123>]"
)


def pdf(*pages, trailer="", producer="pdfTeX"):
    kids = " ".join(f"{4 + 2 * index} 0 R" for index in range(len(pages)))
    objects = [
        "<</Type/Catalog/Pages 2 0 R>>",
        f"<</Type/Pages/Count {len(pages)}/Kids[{kids}]>>",
        "<</Type/Font/Subtype/Type1/BaseFont/Courier/Encoding/WinAnsiEncoding>>",
    ]
    for page in pages:
        objects += [
            "<</Type/Page/Parent 2 0 R/MediaBox[0 0 612 792]/Resources<</Font<</F 3 0 R>>>>"
            f"/Contents {len(objects) + 2} 0 R>>",
            f"<</Length {len(page)}>>stream\n{page}\nendstream",
        ]
    objects.append(f"<</Producer({producer})>>")
    body, places = "%PDF-1.4\n", "0000000000 65535 f \n"
    for number, content in enumerate(objects, 1):
        places += f"{len(body):010} 00000 n \n"
        body += f"{number} 0 obj\n{content}\nendobj\n"
    size = len(objects) + 1
    trailer += f"/Info {len(objects)} 0 R"
    end = f"trailer<</Size {size}/Root 1 0 R{trailer}>>\nstartxref\n{len(body)}\n%%EOF"
    return f"{body}xref\n0 {size}\n{places}{end}".encode()
