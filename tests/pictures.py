"""Pictures made for the tests."""

import base64
import io
import os

from PIL import Image, ImageDraw, ImageFont


def saved(image, kind="PNG", **options):
    image.save(file := io.BytesIO(), kind, **options)
    return file.getvalue()


def opened(data):
    return Image.open(io.BytesIO(data))


def plain(colour="red", size=(64, 48), kind="PNG"):
    return saved(Image.new("RGB", size, colour), kind)


def noise(side):
    return saved(Image.frombytes("RGB", (side, side), os.urandom(3 * side * side)))


def lettered(text, ink="black", paper="white", size=(640, 400)):
    image = Image.new("RGBA", size, paper)
    font = ImageFont.load_default(size[1] // 2)
    ImageDraw.Draw(image).text((size[0] / 2, size[1] / 2), text, ink, font, anchor="mm")
    return image


def on_its_side():
    """A photograph whose top is red once its tag is heeded, with a made-up place in it."""
    image = Image.new("RGB", (80, 40), "blue")
    image.paste("red", (0, 0, 40, 40))
    tags = Image.Exif()
    tags[0x0112], tags[0x8825] = 6, {1: "N", 2: (12.0, 34.0, 56.0), 27: "PLANTED-PLACE"}
    return saved(image, "JPEG", exif=tags, comment="PLANTED-COMMENT")


def given(*pictures):
    """As the API takes them."""
    return [
        {"name": f"picture-{number}.png", "data": base64.b64encode(data).decode()}
        for number, data in enumerate(pictures, 1)
    ]
