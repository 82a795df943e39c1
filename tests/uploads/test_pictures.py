"""A picture reaches each seat upright, legible and bare, or is refused with the cause."""

import base64
import io
import struct
import zlib

import pytest
from PIL import Image, PngImagePlugin

from consensus.uploads import sandbox
from tests.pictures import given, lettered, noise, on_its_side, opened, plain, saved
from tests.support import HAIKU


def sent(user, fake, data):
    record = user.ask(seats=[HAIKU], images=given(data))
    (picture,) = fake.calls[-1].pictures
    assert base64.b64decode(record["documents"][0]["images"][0]["data"]) == picture
    return picture, record


def upload(user, data, name):
    return user.client.post("/api/documents", data={"file": (io.BytesIO(data), name)})


def test_it_is_turned_and_then_stripped(user, fake):
    assert b"PLANTED-PLACE" in on_its_side()
    data, record = sent(user, fake, on_its_side())
    image = opened(data)
    assert image.size == (40, 80)
    assert image.getpixel((20, 10))[0] > 200 > image.getpixel((20, 70))[0]
    assert (b"PLANTED" in data, dict(image.getexif())) == (False, {})
    assert user.client.get(f"/api/runs/{record['id']}/picture").data == data


def with_words():
    words = PngImagePlugin.PngInfo()
    words.add_text("Author", "PLANTED")
    return saved(Image.new("RGB", (9, 9)), pnginfo=words)


@pytest.mark.parametrize(
    "data",
    [with_words(), plain() + b"PLANTED", plain(kind="JPEG") + b"PLANTED\xff\xd9"],
    ids=["a text chunk", "after a PNG", "after a JPEG"],
)
def test_nothing_but_pixels_is_passed_on(user, fake, data):
    assert b"PLANTED" not in sent(user, fake, data)[0]


@pytest.mark.parametrize("ink", ["black", "white"])
def test_figures_on_a_transparent_ground_stay_legible(user, fake, ink):
    data, record = sent(user, fake, saved(lettered("73", ink, (0, 0, 0, 0), (3000, 1500))))
    darkest, lightest = opened(data).convert("L").getextrema()
    assert (opened(data).size, opened(data).mode) == ((2000, 1000), "RGB")
    assert lightest - darkest > 200
    assert record["documents"][0]["notes"] == [
        "It is shrunk to 2,000 by 1,000 pixels, 67% of its size."
    ]


@pytest.mark.parametrize(
    ("mode", "kind"),
    [
        ("P", "GIF"),
        ("RGB", "WEBP"),
        ("RGB", "AVIF"),
        ("RGB", "BMP"),
        ("CMYK", "JPEG"),
        ("LA", "PNG"),
        ("L", "TIFF"),
    ],
)
def test_every_kind_becomes_one_that_all_vendors_take(user, mode, kind):
    grey = Image.new("RGB", (30, 20), (102, 102, 102)).convert(mode)
    (image,) = upload(user, saved(grey, kind), "pasted").json["images"]
    pixels = opened(base64.b64decode(image["data"]))
    assert pixels.get_format_mimetype() == image["media_type"] in ("image/png", "image/jpeg")
    assert pixels.getpixel((5, 5)) == pytest.approx((102, 102, 102), abs=4)


def test_sixteen_bits_are_not_clipped_to_white(user, fake):
    data, _ = sent(user, fake, saved(Image.new("I;16", (9, 9), 100 * 256)))
    assert opened(data).getpixel((0, 0)) == (100, 100, 100)


def test_a_heavy_one_is_fitted_and_a_follow_up_in_words_still_has_it(user, fake):
    heavy = noise(1190)
    assert len(heavy) > 4_200_000
    data, record = sent(user, fake, heavy)
    assert len(base64.b64encode(data)) < 4_000_000
    assert user.ask("And now?", follows=record["id"])["verdict"] == "AGREE"
    assert fake.calls[-1].pictures == [data]


@pytest.mark.parametrize("data", [on_its_side(), saved(lettered("73"))], ids=["JPEG", "PNG"])
def test_one_that_is_sent_back_does_not_wear(user, fake, data):
    document = upload(user, data, "a").json
    user.ask(seats=[HAIKU], documents=[document])
    assert fake.calls[0].pictures == [base64.b64decode(document["images"][0]["data"])]


def claiming(width, height):
    header = b"IHDR" + struct.pack(">IIBBBBB", width, height, 8, 2, 0, 0, 0)
    return plain()[:12] + header + struct.pack(">I", zlib.crc32(header)) + plain()[33:]


@pytest.mark.parametrize(
    ("data", "status", "cause"),
    [
        (noise(100)[:5000], 400, "is damaged, or is not really a picture"),
        (b"Not a picture at all", 400, "is damaged, or is not really a picture"),
        (
            claiming(50_000, 50_000),
            413,
            "has 50,000 by 50,000 pixels, and the limit is 110 million",
        ),
        (b"\0\0\0\x18ftypheic" + bytes(20), 400, "is a HEIC picture"),
    ],
    ids=["cut short", "words", "too many pixels", "HEIC"],
)
def test_a_bad_one_is_refused_in_little_memory(user, fake, monkeypatch, data, status, cause):
    monkeypatch.setattr(sandbox, "MOST_MEMORY", 150_000_000)
    assert cause in user.refused(status, images=given(data))
    assert cause in upload(user, data, "a.png").json["error"]["message"]
    assert fake.calls == []


def test_what_is_not_base64_or_is_too_many_is_refused(user):
    assert "not in Base64" in user.refused(images=[{"name": "a", "data": "café?"}])
    many = [{"name": "a", "text": "", "images": given(plain()) * 30}] * 2
    assert "60 pictures, and the limit is 50" in user.refused(413, documents=many)


def test_an_animation_says_that_only_its_first_frame_goes(user):
    first, second = (Image.new("RGB", (9, 9), colour) for colour in ("red", "blue"))
    moving = saved(first, "GIF", save_all=True, append_images=[second])
    assert upload(user, moving, "a.gif").json["notes"] == ["Only its first frame or page is sent."]
