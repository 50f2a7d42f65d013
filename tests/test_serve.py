"""`layervote serve` as a real process, asked over loopback and from Chromium."""

import json
import os
import re
import shutil
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import httpx
import pytest
from huggingface_hub import InferenceClient
from playwright.sync_api import expect, sync_playwright
from starlette.testclient import TestClient
from tiny import HUMAN_WORDS, MACHINE_WORDS, prose

from layervote import Detector
from layervote.cli import main
from layervote.web import create_app, limits

PLAIN, FLAGGED = prose(HUMAN_WORDS, 80), prose(MACHINE_WORDS, 80)
MIXED = f"{PLAIN} {FLAGGED}"
PROMPT = "Describe a day that you will always remember."
# The command line, with every look-up of or connection to another host logged and refused.
WATCHED_CLI = """
import sys
def watch(event, args):
    if event in ("socket.connect", "socket.getaddrinfo") and "127.0.0.1" not in str(args[:2]):
        print("OUTBOUND", args, file=sys.stderr)
        raise OSError("refused")
sys.addaudithook(watch)
from layervote.cli import main
main()
"""


@pytest.fixture(scope="module")
def detector(word_detector):
    detector = Detector.from_pretrained(word_detector)
    detector.detect(PLAIN)  # The server then finds the engine in the cache.
    return detector


@pytest.fixture(scope="module")
def server(detector, tmp_path_factory):
    home = tmp_path_factory.mktemp("server")
    (home / "private.txt").write_text("private")
    process = subprocess.Popen(
        [sys.executable, "-c", WATCHED_CLI, "serve", "--model", detector.folder, "--port", "0"],
        cwd=home,
        env=os.environ | dict.fromkeys(("TMPDIR", "TEMP"), str(home)),
        stderr=subprocess.PIPE,
        text=True,
    )
    try:
        greeting = process.stderr.readline()
        assert (url := re.match(r"Open (http://127\.0\.0\.1:\d+)", greeting)), greeting
        with httpx.Client(base_url=url[1], timeout=60, trust_env=False) as client:
            yield SimpleNamespace(url=url[1], home=home, get=client.get, post=client.post)
    finally:
        process.terminate()
    assert not re.search("OUTBOUND|Traceback|delve", process.communicate()[1])


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("Chromium is not on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=["--disable-gpu"])


@pytest.fixture
def page(browser, server):
    """The page, which must raise no errors and ask nothing of any other host."""
    expect.set_options(timeout=30_000)
    requested, errors = [], []
    with browser.new_page() as page:
        page.on("request", lambda request: requested.append(request.url))
        page.on("pageerror", lambda error: errors.append(error))
        page.on("console", lambda m: "Content Security Policy" in m.text and errors.append(m.text))
        page.goto(server.url)
        yield page
    assert [url for url in requested if not url.startswith((server.url, "file:", "blob:"))] == []
    assert errors == []


def test_hugging_faces_client_understands_the_answer(server, detector):
    machine, human = InferenceClient(server.url, token="unused").text_classification(FLAGGED)
    assert (machine.label, human.label) == ("machine", "human")
    assert machine.score == pytest.approx(detector.detect(FLAGGED)[0].score)
    assert machine.score + human.score == pytest.approx(1)


def test_mixed_is_machine_and_an_empty_text_is_human(server):
    query = {"inputs": [PLAIN, MIXED, ""], "parameters": {"top_k": 1}}
    answer = server.post("/", json=query).json()
    assert [best["label"] for (best,) in answer] == ["human", "machine", "human"]


def test_twenty_clients_each_get_their_own_detections(server, detector):
    def ask(text):
        rows = server.post("/detect", json={"inputs": text}).json()
        return rows, server.post("/report", files={"files": ("essay.txt", text)}).text

    texts = [f"{prose(HUMAN_WORDS, 60 + 10 * n, n)} {FLAGGED}" for n in range(20)]
    with ThreadPoolExecutor(20) as clients:
        answers = list(clients.map(ask, texts))
    for text, expected, ([row], report) in zip(texts, detector.detect(texts), answers, strict=True):
        start = len(text) - len(FLAGGED)
        assert (row["verdict"], row["spans"]) == ("mixed", [[start, len(text)]])
        assert row["score"] == pytest.approx(expected.score)
        assert f">{text[:start]}<mark>{FLAGGED}</mark>" in report


@pytest.mark.parametrize("path", ["/", "/detect"])
@pytest.mark.parametrize(
    "body",
    [b"", b"\xff", b"[]", b"{}", b'{"inputs": 7}', b'{"inputs": ["a", null]}', b"[" * 5000]
    + [b'{"inputs": "\\ud800"}', b'{"inputs": "a", "parameters": {"top_k": 0}}'],
    ids=lambda body: ascii(body[:24]),
)
def test_a_bad_request_is_told_what_to_send(server, path, body):
    response = server.post(path, content=body)
    assert response.status_code == 400
    assert '{"inputs": "a text"}' in response.json()["error"]


def test_oversized_requests_are_refused(server):
    table = "text\n" + "a\n" * (limits.MOST_TEXTS + 1)
    for response in (
        server.post("/", json={"inputs": [""] * (limits.MOST_TEXTS + 1)}),
        server.post("/detect", json={"inputs": "a" * (limits.MOST_CHARACTERS + 1)}),
        server.post("/report", files={"files": ("rows.csv", table)}),
    ):
        assert response.status_code == 413 and "2,000 texts" in response.json()["error"]
    assert server.post("/", content=b" " * (limits.LARGEST_JSON + 1)).status_code == 413


def test_a_bad_form_is_refused(server):
    assert server.post("/report", files={"text": ("a.txt", "a")}).status_code == 400
    broken = {"content-type": "multipart/form-data; boundary=x"}
    assert server.post("/report", content=b"not a form", headers=broken).status_code == 400


def test_uploads_are_not_kept_and_local_files_are_not_served(server):
    files = [("files", ("essay.txt", MIXED)), ("files", ("large.bin", b"\0" * 2_000_000))]
    assert "Flagged in part" in server.post("/report", files=files).text
    assert server.post("/gradio_api/upload", files=files[:1]).status_code == 404
    assert [file.name for file in server.home.rglob("*") if file.is_file()] == ["private.txt"]
    for path in ("/private.txt", f"/gradio_api/file={server.home / 'private.txt'}"):
        assert server.get(path).status_code == 404


def test_the_page_says_where_text_goes(server, detector):
    assert "stay on this computer" in server.get("/").text
    hosted = json.dumps(create_app(detector).routes[-1].app.get_blocks().config, default=str)
    assert "uploaded to the server" in hosted and "stay on this computer" not in hosted


def test_a_port_in_use_is_a_wrong_call(word_detector, capsys):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = str(taken.getsockname()[1])
        assert main(["serve", "--model", str(word_detector), "--port", port]) == 2
    assert "another --port" in capsys.readouterr().err


def test_a_missing_extra_says_what_to_install(monkeypatch, capsys):
    monkeypatch.setitem(sys.modules, "gradio", None)
    assert main(["serve"]) == 2
    assert '".[serve]"' in capsys.readouterr().err


def test_pasting_a_text(page):
    page.click("#check")
    expect(page.get_by_role("status").filter(has_text="Paste a text or")).to_be_visible()
    markup = "<img src=x> ${7 * 7}"
    page.get_by_label("Paste a text").fill(f"{PROMPT}\n{markup} {MIXED}")
    page.get_by_text("Options").click()
    page.get_by_label("Leave out").fill(PROMPT)
    page.click("#check")
    text = page.frame_locator("#report").locator(".text")
    expect(text.locator("mark")).to_have_text(FLAGGED)
    expect(text.locator(".ignored")).to_have_text(PROMPT)
    expect(text).to_contain_text(markup)

    page.get_by_label("Paste a text").fill("")
    page.click("#check")
    expect(page.locator("#report")).to_be_hidden()


def test_checking_files_and_using_the_downloaded_report(page, tmp_path):
    arabic = "هذا نص تجريبي كتبه نموذج لغوي."
    texts = {"10.txt": FLAGGED, "<b>.txt": f"{arabic}\n\n{MIXED}", "9.txt": PLAIN, "a.pdf": "torn"}
    files = [{"name": n, "mimeType": "text/plain", "buffer": t.encode()} for n, t in texts.items()]
    page.set_input_files("#files", files)
    expect(page.locator("#chosen")).to_have_text("10.txt, <b>.txt, 9.txt and 1 more")
    page.click("#check")
    frame = page.frame_locator("#report")
    frame.get_by_role("link", name="a.pdf").click()
    expect(frame.locator("#text-4")).to_be_in_viewport()
    with page.expect_download() as download:
        page.click("#download")
    download.value.save_as(tmp_path / "report.html")

    page.goto((tmp_path / "report.html").as_uri())
    names = page.locator("tbody a")
    page.get_by_role("button", name="Score").click()
    expect(names).to_have_text(["10.txt", "<b>.txt", "9.txt", "a.pdf"])
    page.get_by_role("button", name="Score").click()
    expect(names).to_have_text(["a.pdf", "9.txt", "<b>.txt", "10.txt"])
    page.get_by_role("button", name="Text").click()
    expect(names).to_have_text(["<b>.txt", "9.txt", "10.txt", "a.pdf"])
    expect(page.locator("#text-1 .strip")).to_have_css("transform", "none")
    expect(page.locator("#text-2 .strip")).to_have_css("transform", "matrix(-1, 0, 0, 1, 0, 0)")
    page.set_viewport_size({"width": 380, "height": 800})
    assert page.evaluate("document.documentElement.scrollWidth") <= 380


def test_the_app_itself_carries_the_content_policy(detector):
    page = TestClient(create_app(detector)).get("/")
    assert "default-src 'self'" in page.headers["Content-Security-Policy"]
