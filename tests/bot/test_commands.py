import pytest

from bot.commands.dispatch import HANDLERS
from bot.commands.parsing import parse
from bot.commands.table import COMMANDS
from bot.replies import Call, Text
from tests.bot.world import APART, SECRET, headings, plain, words


@pytest.fixture
async def helpdesk(world):
    world.say("ann", "Hi all! How do I rotate the TLS certificates?", name="Ann")
    world.say("bob", "Run certbot renew and reload nginx", 120, name="Bob")
    world.say("ann", "Thanks, that worked", name="Ann")
    world.say("cy", "Why does the installer crash on Windows?", APART)
    world.say("dee", "Which Postgres version is supported?", APART)
    world.say("bob", "Fourteen or later, I believe", 240, name="Bob", mentions=("eve",))
    world.open("eve", "Release notes are published")
    return world


def numbers(reply):
    return [int(heading.split("#")[1].split()[0]) for heading in headings(reply)]


async def test_list_shows_live_conversations_with_marker_title_people_size_state_and_link(helpdesk):
    reply = await helpdesk.ask("list", "ann")
    assert reply.title == "2 live conversations"
    assert headings(reply) == ["#4 Release notes are published", "🟦 #3 Which Postgres version is supported?"]
    assert plain(reply.entries[1].lines[0]) == "replied · dee, Bob · 2 messages · <time>"
    assert reply.entries[1].heading[1].url == "https://chat.example/general/5"


async def test_list_falls_back_to_the_latest_when_all_is_quiet(helpdesk):
    helpdesk.say("robot", "beep", 5 * APART, bot=True)
    reply = await helpdesk.ask("list")
    assert (reply.title, numbers(reply)) == ("Nothing is going on just now", [4, 3, 2, 1])


async def test_show_pages_through_one_conversation_and_opens_at_the_chosen_message(world):
    ids = [world.say("ann", f"part {number}") for number in range(20)]
    world.open("bob", "unrelated")
    pages = [await world.ask("show", conversation="#1")]
    while any(button.label == "Next" for button in pages[-1].buttons):
        pages.append(await world.press(pages[-1], "Next"))
    said = [plain(entry.lines[0]) for page in pages for entry in page.entries[1:]]
    assert said == [f"part {number}" for number in range(20)]
    assert (await world.ask("show", message=ids[9])).entries == pages[1].entries
    assert (await world.press(pages[1], "Previous")).entries == pages[0].entries


async def test_catchup_starts_after_my_last_message_and_puts_mine_first(helpdesk):
    assert numbers(await helpdesk.ask("catchup", "ann")) == [3, 4, 2]
    assert numbers(await helpdesk.ask("catchup", "eve", since="1d")) == [3, 4, 1, 2]
    assert numbers(await helpdesk.ask("catchup", "newcomer", since="30m")) == [3, 4]
    nothing = await helpdesk.ask("catchup", "eve")
    assert nothing.title == "Nothing new since your last message"
    assert "mentions you" in words(await helpdesk.press(nothing, "24 hours", "eve"))


async def test_catchup_digests_opening_response_and_outcome(helpdesk):
    entry = (await helpdesk.ask("catchup")).entries[0]
    assert list(map(plain, (entry.heading, *entry.lines))) == [
        "🔴 #1 How do I rotate the TLS certificates?",
        "seems resolved · Ann, Bob · 3 messages · <time>",
        "Bob: Run certbot renew and reload nginx",
        "Ann: Thanks, that worked",
    ]


async def test_unanswered_keeps_no_reply_replied_and_resolved_apart(helpdesk):
    helpdesk.open("fay", "Is there a Debian package?")
    helpdesk.say("robot", "Please read the rules", bot=True)
    waiting = await helpdesk.ask("unanswered")
    assert numbers(waiting) == [2, 5]
    assert numbers(await helpdesk.press(waiting, "Replied (1)")) == [3]
    assert "resolved ·" in words(await helpdesk.ask("resolve", "cy", conversation=2))
    assert numbers(await helpdesk.ask("unanswered")) == [5]


async def test_what_a_person_said_outranks_the_guess(helpdesk):
    await helpdesk.ask("reopen", "ann", conversation=1)
    helpdesk.say("ann", "thanks, that worked", reply_to="1")
    helpdesk.delete("3")
    assert numbers(await helpdesk.ask("unanswered", state="replied")) == [1, 3]


async def test_search_shows_question_and_likely_answer_though_the_words_are_apart(helpdesk):
    reply = await helpdesk.ask("search", query="how do I reload a certificate")
    assert numbers(reply) == [1]
    assert "Bob: Run certbot renew and reload nginx" in words(reply)
    assert "None has every word" in (await helpdesk.ask("search", query="postgres unicorn")).note


async def test_search_shows_the_match_when_the_digest_would_hide_it(helpdesk):
    helpdesk.say("ann", "also " * 60 + "the wildcard needs DNS", reply_to="1")
    assert "the wildcard needs DNS" in words(await helpdesk.ask("search", query="wildcard"))


async def test_search_prefers_words_that_were_said_to_words_in_a_pasted_log(world):
    world.open("ann", "Memory plugins should be separate packages")
    world.open("bob", "Look at this\n```\nloading plugin\nout of memory\n```")
    assert numbers(await world.ask("search", query="memory plugin")) == [1, 2]


async def test_search_finds_an_old_message_made_of_common_words(world):
    world.open("ann", "docker network")
    for number in range(700):
        world.open("bob", ["docker", "network"][number % 2])
    assert numbers(await world.ask("search", query="network docker"))[0] == 1


@pytest.mark.parametrize(
    ("text", "query"),
    [
        ("数据库连接失败怎么办", "连接"),
        ("我的猫不见了", "猫"),
        ("データベースに接続できません", "接続"),
        ("เชื่อมต่อฐานข้อมูลไม่ได้", "ฐานข้อมูล"),
        ("데이터베이스에 연결이 안돼요", "연결"),
        ("Le café est fermé", "CAFE"),
        ("Ошибка подключения", "ошибка"),
        ("डेटाबेस काम नहीं करता", "डेटाबेस"),
        ("see config_loader.py", "config_loader"),
        ("it stopped running", "stops run"),
        ("near the end", '"NEAR( * - ^ :'),
    ],
)
async def test_search_works_in_any_script_and_with_any_punctuation(world, text, query):
    world.open("ann", text)
    world.open("bob", "something different 其他")
    assert numbers(await world.ask("search", query=query)) == [1]


async def test_stats_counts_questions_replies_and_people(helpdesk):
    reply = await helpdesk.ask("stats")
    assert {plain(entry.heading): plain(entry.lines[0]) for entry in reply.entries} == {
        "Activity": "4 conversations, 7 messages, 5 authors",
        "Questions": "3 asked, 67% got a reply, 1 without",
        "Resolved": "0 marked so, 1 more guessed",
        "Time to first reply": "3 minutes (median)",
        "Most active": "Ann (2), Bob (2), cy (1), dee (1), eve (1)",
        "Most often first to answer": "Bob (2)",
    }


async def test_suggestions_match_numbers_titles_and_words(helpdesk):
    await helpdesk.bot.drain()

    async def suggested(typed):
        return [value for _, value in await helpdesk.bot.suggest(helpdesk.request(Call("show")), typed)]

    assert await suggested("") == ["4", "3", "2", "1"]
    assert await suggested("#2") == ["2"]
    assert await suggested("postg") == ["3"]
    assert await suggested("nginx") == ["1"]


async def test_help_names_every_command_and_what_is_stored(world):
    shown = words(await world.ask("help", "outsider"))
    assert all(command.usage in shown for command in COMMANDS if command.name != "help")
    assert "This channel is watched" in shown


@pytest.mark.parametrize(
    ("line", "remedy"),
    [
        ("serach x", "/unbraid search"),
        ("show", "/unbraid show CONVERSATION"),
        ("show twelve", "number"),
        ("show 99", "no conversation #99"),
        ("catchup whenever", "2h"),
        ("catchup 999999 years", "2h"),
        ("tagging loud", "auto, all, off"),
        ("search !!!", "a word"),
        ("search " + "x" * 300, "200 characters"),
        ("move", "menu on the message"),
        ("watch 5y", "90 days"),
        (f"list <#{SECRET.id}|secret>", "/unbraid watch"),
    ],
)
async def test_a_mistake_gets_its_remedy(world, line, remedy):
    reply = await world.ask(parse(line))
    assert reply.failed
    assert remedy in reply.note


def test_a_typed_line_fills_parameters_in_order():
    assert parse("") == Call("help")
    assert parse(" Rename 12  A new title ") == Call("rename", {"conversation": "12", "title": "A new title"})
    assert parse("search tls <#C1|ops> error") == Call("search", {"query": "tls  error", "channel": "C1"})


@pytest.mark.parametrize(
    "text", ["@everyone <!channel> **`_ " * 200, "x" * 4000, "語" * 4000, "\n\u202e\x1b[2J?", ""]
)
async def test_every_reply_keeps_within_the_limits_that_adapters_rely_on(world, text):
    for number in range(150):
        say = world.say if number % 10 else world.open
        say(f"user{number % 7}", f"{text} why? thanks" if text else "", name=text[:300], mentions=("mod",))
    arguments = {
        "conversation": 1,
        "message": "2",
        "query": "why " + text[:190],
        "title": text[:80],
        "mode": "all",
    }
    for command in sorted(HANDLERS, key=lambda name: name == "unwatch"):
        reply = await world.ask(command, **arguments)
        lines = [line for entry in reply.entries for line in (entry.heading, *entry.lines)]
        parts = [part for line in lines for part in line if isinstance(part, Text)]
        options = reply.menu.options if reply.menu else ()
        assert "went wrong" not in reply.note
        assert len(reply.title) <= 100 and len(reply.note) <= 400
        assert len(reply.entries) <= 10 and len(reply.buttons) <= 10 and len(options) <= 25
        assert sum(len(part.text) for part in parts) <= 3600 and sum(bool(part.url) for part in parts) <= 20
        assert all(part.text.isprintable() for part in parts)
        assert all(len(option.label) <= 75 for option in options)
        assert all(Call.decode(button.call.encode()) == button.call for button in reply.buttons)
