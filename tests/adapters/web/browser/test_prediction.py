import json

from playwright.sync_api import expect

from adapters.cli import run as command
from tests.adapters.web.browser.steps import expect_selected, message, press, ready, upload, visit
from tests.adapters.web.chats import HOSTILE, document, messages_of, run


def test_an_upload_is_predicted_searched_and_downloaded(page):
    upload(page, document(400, labelled=False), "predict")
    ready(page, "prediction")
    expect(page.locator("#summary")).to_have_text("400 messages in 2 conversations")
    expect(page.locator("#timeline .bar")).to_have_count(2)
    expect(page.locator("#first .arcs path").first).to_be_attached()

    message(page, "first", 7).click()
    expect_selected(page, 7)
    message(page, "second", 15).click()
    expect_selected(page, 15)

    page.fill("#search", "BUSES 39")
    expect(page.locator("#first mark")).to_have_text(["buses 39"] * 6)
    expect(page.locator("#second .note")).to_have_text("1 conversation")
    page.click("#clear")
    page.check("#doubtful")
    expect(page.locator("#first .badge.doubt")).to_have_text(["50%", "50%"])
    expect(page.locator("#first .message")).to_have_count(2)

    page.get_by_role("button", name="Download").click()
    with page.expect_download() as download:
        page.click("[data-format=jsonl]")
    assert download.value.suggested_filename == "chat-prediction.jsonl"
    assert len(download.value.path().read_text().splitlines()) == 400


def test_the_demo_is_one_click_away(page, sample):
    visit(page, "/")
    page.click("#demo")
    ready(page, "prediction")
    expect(page.locator("#summary")).to_contain_text(f"{len(messages_of(sample))} messages")


def test_a_dropped_file_that_is_no_chat_says_so(page):
    visit(page, "/")
    dropped = page.evaluate_handle(
        "const d = new DataTransfer(); d.items.add(new File(['a shopping list'], 'list.txt')); d"
    )
    page.dispatch_event("#drop", "drop", {"dataTransfer": dropped})
    page.click("#go")
    expect(page.locator(".run .error")).to_contain_text("list.txt: not a chat export")


def test_reading_options_settle_an_encoding_and_a_date_order(page):
    visit(page, "/")
    table = "time,author,text\n03/04/2025 10:00,ada,привет\n".encode("cp1251")
    page.set_input_files("#files", {"name": "chat.csv", "mimeType": "text/csv", "buffer": table})
    page.click("#reading summary")
    page.select_option("[name=encoding]", "cp1251")
    page.select_option("[name=date_order]", "dmy")
    page.click("#go")
    expect(message(page, "first", 0)).to_contain_text("привет")
    expect(page.locator("#first .note")).to_contain_text("3 Apr 2025")


def test_a_long_channel_keeps_few_rows_in_the_page_and_scrolls_to_its_end(page, client):
    community = document(20_000)
    for entry in messages_of(community)[::7]:
        entry["content"] += "\n" * 4 + "a line that no estimate expects"
    visit(page, f"/prediction/{run(client, 'predict', community)['id']}")
    page.locator("#first .rows").evaluate("rows => rows.scrollTop = rows.scrollHeight")
    expect(message(page, "first", 19_999)).to_be_in_viewport(ratio=0.9)
    message(page, "first", 19_998).click()
    expect_selected(page, 19_998)
    assert page.locator(".message").count() < 150


def test_a_narrow_screen_shows_one_side_at_a_time(page, client):
    page.set_viewport_size({"width": 380, "height": 760})
    visit(page, f"/prediction/{run(client, 'predict', document())['id']}")
    expect(page.locator("#second")).to_be_hidden()
    message(page, "first", 1).click()
    expect_selected(page, 1, ["second"])
    assert page.evaluate("document.documentElement.scrollWidth") == 380


def hostile():
    community = document(4)
    community["members"][0]["name"] = community["channels"][0]["name"] = HOSTILE
    messages_of(community)[0]["content"] = HOSTILE
    community["channels"].append(document(2)["channels"][0] | {"id": "d"})
    return community | {"platform": "discord"}


def expect_text_only(page):
    expect(message(page, "first", 0).locator("p")).to_have_text(f"{HOSTILE} {HOSTILE}")
    expect(page.locator("#channel option").first).to_contain_text(HOSTILE)
    expect(page.locator("main :is(script, img)")).to_have_count(0)


def test_markup_in_texts_names_and_file_names_stays_text(page):
    name = "<img src=x onerror=alert(3)>.json"
    for task, opened in (("predict", "prediction"), ("validate", "validation"), ("annotate", "annotation")):
        upload(page, hostile(), task, name)
        ready(page, opened)
        expect_text_only(page)
        expect(page.locator("#name")).to_have_text(name)
    visit(page, "/")
    expect(page.locator(".run a")).to_have_text([name] * 3)


def test_the_html_format_is_the_same_view_in_one_file(page, tmp_path):
    chat, out = tmp_path / "chat.json", tmp_path / "out.html"
    chat.write_text(json.dumps(hostile()))
    assert command(["predict", str(chat), "--model", "gap", "-o", str(out)]) == 0
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    visit(page, out.as_uri())
    expect_text_only(page)
    press(page, "j", "j", "Shift+J")
    expect_selected(page, 3)
    page.select_option("#channel", index=1)
    expect(page.locator("#summary")).to_have_text("2 messages in 2 conversations")
    assert requests == [out.as_uri()]
