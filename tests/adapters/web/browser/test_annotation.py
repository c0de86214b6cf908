from playwright.sync_api import expect

from tests.adapters.web.browser.steps import expect_selected, message, press, ready, upload, visit
from tests.adapters.web.chats import document, downloaded, messages_of, run


def labels(page, client):
    expect(page.locator("#saved")).to_have_text("Saved")
    rows = downloaded(client, client.get("/api/runs").json()[0])
    return "".join(str(row["conversation"] or ".") for row in rows)


def test_labels_are_typed_undone_saved_and_resumed_after_a_reload(page, client):
    upload(page, document(8, labelled=False), "annotate")
    ready(page, "annotation")
    page.uncheck("#guesses")
    press(page, "n", "n", "1", "2", "s")
    assert labels(page, client) == "12122..."
    press(page, "u", "u")
    assert labels(page, client) == "121....."
    press(page, "Shift+U")
    assert labels(page, client) == "1212...."

    page.reload()
    ready(page)
    expect(page.locator("#summary")).to_have_text("4 of 8 messages labelled")
    expect_selected(page, 4, ["first"])
    message(page, "first", 0).locator(".marker").click()
    press(page, "k", "k", "x")
    assert labels(page, client) == "121.1..."


def test_a_correction_carries_along_the_guesses_beneath_it(page, client):
    visit(page, f"/annotation/{run(client, 'annotate', document(8, labelled=False))['id']}")
    assert labels(page, client) == "........"
    press(page, "Enter", "Enter", "Enter", "n")
    page.click("#accept-all")
    assert labels(page, client) == "12131313"
    press(page, "Control+z")
    assert labels(page, client) == "1213...."


def test_the_least_confident_come_first(page, client):
    community = document(8, labelled=False)
    del messages_of(community)[6]["replyTo"]
    visit(page, f"/annotation/{run(client, 'annotate', community)['id']}")
    page.check("[value=doubt]")
    press(page, "Enter", "Enter")
    expect_selected(page, 6, ["first"])


def test_edits_made_while_the_server_is_away_are_saved_when_it_is_back(page, client):
    visit(page, f"/annotation/{run(client, 'annotate', document(4, labelled=False))['id']}")
    page.context.set_offline(True)
    press(page, "n", "s")
    expect(page.locator("#saved")).to_contain_text("Not saved")
    page.context.set_offline(False)
    assert labels(page, client) == "11.."


def test_a_partly_labelled_file_resumes_and_feeds_training_and_validation(page, client, sample):
    for entry in messages_of(sample)[150:]:
        del entry["conversation"]
    upload(page, sample, "annotate")
    ready(page, "annotation")
    expect_selected(page, 150, ["first"])
    press(page, "n", "s")
    page.get_by_role("link", name="Train").click()
    ready(page, "home")
    page.select_option("[name=model]", "classic")
    page.uncheck("[name=discourse]")
    page.fill("[name=window]", "200")
    page.click("#go")

    page.get_by_role("button", name="Use").click()
    expect(page.locator("#about")).to_have_text("Your own classic model.")
    expect(page.locator("[name=discourse]")).not_to_be_checked()
    page.check("[name=task][value=validate]")
    page.click("#go")
    ready(page, "validation")
    expect(page.locator("#summary")).to_have_text("152 labelled messages")
    expect(page.locator("#model")).to_contain_text("classic + chat.json")
    expect(page.locator("#scores section", has_text="Pair classifier")).to_contain_text("Combined")
