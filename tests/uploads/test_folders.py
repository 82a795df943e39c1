"""A folder goes as git sees it, without binaries or secrets, and all that stays behind is named."""

import os
import subprocess
import zipfile

import pytest

from consensus.base.refusal import Refusal
from consensus.uploads import folders
from consensus.uploads.disk import Folder, read_within
from tests.pictures import plain
from tests.support import HAIKU

RULES = {
    ".gitignore": "*.log\n!keep.log\nbuild/\n/top.txt\ndocs/**/draft*\n!build/w*\n\\#odd\n!\n",
    "src/.gitignore": "!debug.log\nlocal*\n",
}
NAMES = [
    *("a.log", "keep.log", "top.txt", "#odd", "build/x.txt", "build/wanted.txt", "local.txt"),
    *("src/top.txt", "src/debug.log", "src/other.log", "src/local.py", "src/build", "src/é 1.py"),
    *("docs/draft.md", "docs/a/b/draft2.md", "docs/final.md", "src/deep/local/x.py"),
]


def make(top, files):
    for name, content in files.items():
        (top / name).parent.mkdir(parents=True, exist_ok=True)
        (top / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return top


def gathered(path):
    documents, left_out = Folder(path).read()
    return {d.name: d.text for d in documents}, {each.name: each.why for each in left_out}


def git(top, *arguments):
    return subprocess.run(
        ["git", "-C", top, *arguments], capture_output=True, check=True, text=True
    ).stdout


@pytest.fixture
def repository(tmp_path):
    top = make(tmp_path / "app", RULES | dict.fromkeys(NAMES, "words"))
    git(top, "init")
    return top


def as_git_sees_it(top, *where):
    listing = git(top, "ls-files", "-zco", "--exclude-standard", *where)
    return set(listing.split("\0")) - {""}


def test_it_ignores_just_what_git_does(repository):
    git(repository, "add", "--force", "build/x.txt")
    make(repository, {".git/info/exclude": "final.md"})
    assert {*gathered(repository)[0]} == {f"app/{name}" for name in as_git_sees_it(repository)}


def test_the_rules_above_a_folder_hold_in_it(repository):
    assert {*gathered(repository / "src")[0]} == as_git_sees_it(repository, "src")


def test_a_browser_s_listing_is_sifted_alike(repository):
    sizes = {f"app/{name}": 5 for name in [*RULES, *NAMES, ".git/config", ".git/HEAD"]}
    files, left_out = folders.sift(sizes, {f"app/{name}": text for name, text in RULES.items()})
    assert {*files} == {f"app/{name}" for name in as_git_sees_it(repository)}
    assert {each.name: each.why for each in left_out} == gathered(repository)[1]


def test_texts_arrive_whole_and_only_the_archive_is_left_out(command, fake, tmp_path):
    top = make(tmp_path / "notes", {"a.md": "雨" * 4000, "b.txt": "Total: 12".encode("utf-16")})
    with zipfile.ZipFile(top / "c.zip", "w") as archive:
        archive.writestr("d.txt", "words")
    result = command("ask", "Is it so?", "--file", "notes", f"--seat={HAIKU}")
    assert result.stderr.splitlines() == [
        "Attached 2 files from notes (4,009 characters): notes/a.md, notes/b.txt.",
        "Left out (not text): notes/c.zip.",
    ]
    assert f'<document name="notes/a.md">\n{"雨" * 4000}\n' in fake.calls[0].prompt
    assert "Total: 12" in fake.calls[0].prompt


def test_secrets_and_links_stay_behind(tmp_path):
    make(tmp_path, {"outside/private.txt": "Not for them"})
    top = make(
        tmp_path / "app",
        {
            ".env": "A=1",
            "deploy/.env.production": "A=1",
            "deploy/server.PEM": "x",
            "config.py": f'KEY = "sk-ant-{"Ab1" * 14}"',
            "note.txt": f"-----BEGIN RSA {'PRIVATE'} KEY-----\n{'A' * 60}",
            ".env.example": "A=",
            "secrets.py": "import task-with-a-very-long-name-that-Goes-on-4-ever-and-ever",
            "page.html": "<p>Source</p>",
            "empty.py": "",
            "blob": b"\0\1\2" * 30_000,
            "logo.png": plain(),
            "broken.pdf": "?",
        },
    )
    (top / "out").symlink_to(tmp_path / "outside")
    (top / "out.txt").symlink_to(tmp_path / "outside/private.txt")
    (top / "in.txt").symlink_to(top / ".env")
    os.mkfifo(top / "pipe")
    texts, left_out = gathered(top)
    assert [*texts] == ["app/.env.example", "app/page.html", "app/secrets.py"]
    assert texts["app/page.html"] == "<p>Source</p>"
    secret = [".env", "deploy/.env.production", "deploy/server.PEM", "config.py", "note.txt"]
    assert {name.removeprefix("app/"): why for name, why in left_out.items()} == {
        **dict.fromkeys(secret, "looks like a secret"),
        **dict.fromkeys(["out", "out.txt", "in.txt"], "a link, which is not followed"),
        **dict.fromkeys(["blob", "pipe"], "not text"),
        "empty.py": "empty",
        "logo.png": "a picture, which goes only if it is attached by name",
        "broken.pdf": "damaged, or is not really PDF",
    }


@pytest.mark.parametrize("size", [300_000, 2_000_000])
def test_one_that_is_too_large_is_refused_with_its_largest_parts(tmp_path, size):
    files = {f"vendor/{n}.js": "x" * size for n in range(4)} | {"src/a.py": "x" * 10}
    with pytest.raises(Refusal) as refusal:
        Folder(make(tmp_path / "app", files)).read()
    assert f"app holds {4 * size + 10:,} bytes in 5 files" in refusal.value.message
    assert f"parts: app/vendor ({4 * size:,}), app/src (10)." in refusal.value.message


def test_a_glob_does_not_bring_in_an_ignored_folder(command, fake, repository):
    result = command("ask", "Is it so?", "--file", "app/build", "app/docs", f"--seat={HAIKU}")
    assert "Left out (ignored by git): app/build/." in result.stderr
    assert ("docs/final.md" in fake.calls[0].prompt, "x.txt" in fake.calls[0].prompt) == (
        True,
        False,
    )


def test_two_thousand_files_make_a_run(command, fake, user, tmp_path):
    make(tmp_path / "app", {f"{n // 50}/{n}.py": f"x = {n}" for n in range(2000)})
    result = command("ask", "Is it so?", "--file", "app", f"--seat={HAIKU}")
    assert "and 1,988 more, which --preview lists" in result.stderr
    assert fake.calls[0].prompt.count("<document ") == 2000
    assert len(user.record(user.get("runs")["runs"][0]["id"])["documents"]) == 2000


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("../outside.txt", "outside the folder"),
        ("link.txt", "outside the folder"),
        (".env", "looks like a secret"),
        ("absent.txt", "no file"),
    ],
)
def test_an_assistant_gets_nothing_outside_its_folder_and_no_secret(tmp_path, name, cause):
    make(tmp_path, {"outside.txt": "words", "app/.env": "A=1"})
    (tmp_path / "app/link.txt").symlink_to(tmp_path / "outside.txt")
    with pytest.raises(Refusal, match=cause):
        read_within(tmp_path / "app", [name])
