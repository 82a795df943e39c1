"""A picture as every seat gets it: upright, with no metadata, and within every vendor's limits."""

import io
from base64 import b64encode
from contextlib import suppress
from typing import Any

from PIL import Image, ImageOps

from consensus.base.refusal import Refusal
from consensus.uploads.reading import Reading

LONGEST_SIDE = 2000  # Anthropic's limit, where a request has many
_MOST_BYTES = 2_000_000  # half of Groq's limit, which is the lowest, so that several fit
_MOST_PIXELS = 110_000_000
_FORMATS = ("PNG", "JPEG", "WEBP", "GIF", "BMP", "TIFF", "AVIF")
_BACKDROPS = (255, 32, 128)  # in the order of preference
_TOO_FAINT = 60
_PNG_END, _JPEG_END = b"IEND\xaeB`\x82", b"\xff\xd9"

Image.MAX_IMAGE_PIXELS = None  # `read` has its own limit, and a message for it


def read(name: str, data: bytes) -> Reading:
    image: Image.Image = Image.open(io.BytesIO(data), formats=_FORMATS)
    if image.width * image.height > _MOST_PIXELS:
        limit = f"the limit is {_MOST_PIXELS // 10**6} million"
        raise Refusal(f"{name} has {_size(image)} pixels, and {limit}. Shrink it.", 413)
    is_a_photo, notes = image.format in ("JPEG", "MPO"), []
    if not is_a_photo and getattr(image, "is_animated", False):
        notes.append("Only its first frame or page is sent.")
    longest = max(image.size)
    image.draft(None, (LONGEST_SIDE, LONGEST_SIDE))
    ImageOps.exif_transpose(image, in_place=True)
    sent = fitted(name, image, lossless=not is_a_photo)
    if (side := max(sent["width"], sent["height"])) < longest:
        notes.append(
            f"It is shrunk to {sent['width']:,} by {sent['height']:,} pixels, "
            f"{side / longest:.0%} of its size."
        )
    return Reading("", notes, [sent])


def fitted(name: str, image: Image.Image, *, lossless: bool) -> dict[str, Any]:
    """Text and lines stay sharp in a PNG, so that is tried first."""
    image = _in_plain_colours(image)
    image.thumbnail((LONGEST_SIDE, LONGEST_SIDE), Image.Resampling.LANCZOS)
    image = _opaque(image)
    image.info = {}
    kind = "PNG" if lossless else "JPEG"
    while len(data := _saved(image, kind)) > _MOST_BYTES:
        if kind == "JPEG":
            image = ImageOps.scale(image, 0.8)
        kind = "JPEG"
    return _fields(name, image, kind, data)


def as_it_is(name: str, data: bytes) -> dict[str, Any] | None:
    """If it is such as `fitted` gives. The page sends those back, and they must not wear."""
    if len(data) <= _MOST_BYTES:
        with suppress(Exception):  # `read` will say what is wrong with it
            image: Any = Image.open(io.BytesIO(data), formats=("PNG", "JPEG"))
            if max(image.size) <= LONGEST_SIDE and image.mode == "RGB":
                image.load()
                if _holds_only_pixels(image, data):
                    return _fields(name, image, image.format, data)
    return None


def _holds_only_pixels(image: Any, data: bytes) -> bool:
    if image.format == "PNG":
        ends_once = data.find(_PNG_END) == len(data) - len(_PNG_END)
        return ends_once and not (image.info or image.private_chunks)
    ends_once = data.find(_JPEG_END) == len(data) - len(_JPEG_END)
    return ends_once and [marker for marker, _ in image.applist] == ["APP0"]


def _in_plain_colours(image: Image.Image) -> Image.Image:
    if image.mode.startswith("I"):  # of 16 bits, which `convert` would clip to white
        image = image.point(lambda value: value / 256)
    mode = "RGBA" if image.has_transparency_data else "RGB"
    return image if image.mode == mode else image.convert(mode)


def _opaque(image: Image.Image) -> Image.Image:
    """Vendors put black or white behind it. This puts the shade that hides the least."""
    if image.mode == "RGB":
        return image.copy()  # which has no file behind it, to bring its metadata back
    shades = image.convert("L").histogram(mask=image.getchannel("A").point(lambda a: a // 128))
    shade = min(_BACKDROPS, key=lambda s: sum(shades[max(0, s - _TOO_FAINT) : s + _TOO_FAINT]))
    backdrop = Image.new("RGB", image.size, (shade,) * 3)
    backdrop.paste(image, mask=image)
    return backdrop


def _saved(image: Image.Image, kind: str) -> bytes:
    image.save(file := io.BytesIO(), kind, quality=88, compress_level=3)
    return file.getvalue()


def _fields(name: str, image: Image.Image, kind: str, data: bytes) -> dict[str, Any]:
    content = {"data": b64encode(data).decode(), "media_type": f"image/{kind.lower()}"}
    return {"name": name, "width": image.width, "height": image.height, **content}


def _size(image: Image.Image) -> str:
    return f"{image.width:,} by {image.height:,}"
