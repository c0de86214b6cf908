"""One pass over the window: its conversations, the author's past and the channel's habits."""

import math

from disentangler.compiling import compiled
from disentangler.ranker.layout import NEVER, WINDOW, Record
from disentangler.ranker.people import names

_HABIT_SPAN = 128
"""Messages from which a channel's habits are read."""
_FEWEST_OPENERS = 0.12
"""This habit is read from the ranker's own choices. Without a floor, missed openings make it expect fewer
still, until the whole channel is one conversation."""
_DAY = 86400.0


@compiled
def earlier(window: Record, back: int) -> Record:
    return window.rows[(window.now - back) % WINDOW]


@compiled
def log_plus_one(value: float) -> float:
    """Faster than `math.log1p`, whose extra precision no feature keeps."""
    return math.log(1.0 + value)


@compiled
def log_time(seconds: float) -> float:
    """About 0 for seconds, 1 for a quarter of an hour, 2 for two days."""
    return log_plus_one(min(max(seconds, 0.0), 7 * _DAY) / 10) / 4.8


@compiled
def log_count(count: float) -> float:
    return log_plus_one(count) / 3


@compiled
def time_since(window: Record, back: int) -> float:
    """`log_time` since a message; a week's if `back` is 0, which stands for none."""
    return log_time(earlier(window, 0).time - earlier(window, back).time if back else 7 * _DAY)


@compiled
def tally_conversations(window: Record) -> None:
    """Group the window by conversation, newest first. Group 0 collects the notices."""
    me = earlier(window, 0)
    depth = min(window.now + 1, WINDOW)
    for back in range(depth):
        window.groups[back] = window.next_groups[back] = 0
    window.my_last = window.addressee_last = window.last_to_me = 0
    groups, distance, my_groups = 1, 0, 0
    for back in range(1, depth):
        row = earlier(window, back)
        if row.notice:
            continue
        distance += 1
        window.distances[back] = distance
        if window.groups[back] == 0:
            window.groups[back] = groups
            tally = window.tallies[groups]
            groups += 1
            tally.newest, tally.word = back, -1
            tally.size = tally.people = tally.mine = tally.my_last = tally.since_mine = 0
            tally.to_me = tally.theirs = tally.native = tally.slot = 0
            tally.cosines = tally.recent_cosine = tally.others_cosine = 0
            tally.bonds = tally.overlap = tally.exclusive = 0
            tally.their_last = tally.their_calls = tally.same_link = tally.moved_on = tally.my_rank = 0
            tally.my_cosine = tally.special = tally.identifier = 0
            tally.max_cosine = -1
        if window.now - row.previous < depth:
            window.groups[window.now - row.previous] = window.groups[back]
        if window.now - row.previous_own < depth:
            window.next_groups[window.now - row.previous_own] = window.groups[back]
        tally = window.tallies[window.groups[back]]
        cosine = window.cosines[back]
        tally.first = back
        window.depths[back] = tally.size
        tally.moved_on += tally.size < 4 and 0 < window.next_groups[back] != window.groups[back]
        tally.same_link |= me.link != 0 and me.link == row.link
        tally.size += 1
        tally.people += row.joins
        tally.native += row.native
        tally.bonds += row.bond
        tally.cosines += cosine
        tally.recent_cosine += cosine if tally.size <= 4 else 0
        tally.max_cosine = max(tally.max_cosine, cosine)
        if row.author == me.author:
            if tally.mine == 0:
                my_groups += 1
                tally.my_rank = my_groups
            tally.my_cosine = max(tally.my_cosine, cosine)
            tally.mine += 1
            tally.my_last = tally.my_last or back
            window.my_last = window.my_last or back
            continue
        tally.others_cosine = max(tally.others_cosine, cosine)
        tally.since_mine += tally.mine == 0
        if names(me, row.author):
            tally.theirs += 1
            tally.their_last = tally.their_last or back
            tally.their_calls += names(row, me.author) > 0
            if row.author == me.addressees[0]:
                window.addressee_last = window.addressee_last or back
        if names(row, me.author):
            tally.to_me += 1
            window.last_to_me = window.last_to_me or back
    window.group_count = groups
    window.message[0].my_conversations = log_count(my_groups)
    me.previous_own = window.now - window.my_last if window.my_last else NEVER


@compiled
def describe_author(window: Record) -> None:
    me = earlier(window, 0)
    message = window.message[0]
    mine = openings = answers = fame = their_fame = seen = 0
    lengths = 0.0
    for back in range(1, min(window.now + 1, WINDOW)):
        row = earlier(window, back)
        seen += not row.notice
        if row.author == me.author and not row.notice:
            mine += 1
            lengths += row.length
            openings += row.opener
            answers += row.after_command
        elif row.named and row.joins:
            # Someone whom many people address as they arrive is a maintainer, not a partner in one talk.
            fame += names(row, me.author) > 0
            their_fame += me.named > 0 and names(row, me.addressees[0]) > 0
    me.newcomer = message.newcomer = mine == 0
    message.bot = max(message.bot, mine >= 2 and answers > 0.7 * mine)
    message.my_time = time_since(window, window.my_last)
    message.my_distance = log_count(window.distances[window.my_last] if mine else WINDOW)
    message.my_activity = math.sqrt(mine / (seen + 8))
    message.my_fame = log_count(fame)
    message.my_openings = (openings + 0.3) / (mine + 1)
    message.my_length = 2 * (mine * me.length - lengths) / (mine + 1)
    message.spoken_to = window.last_to_me > 0 and (mine == 0 or window.last_to_me < window.my_last)
    message.addresses = me.addressed > 0
    message.mentions = me.named > me.addressed
    if me.named:
        last = window.addressee_last
        message.addressee_absent = last == 0
        message.addressee_fame = log_count(their_fame)
        message.addressee_time = time_since(window, last)
        message.addressee_distance = log_count(window.distances[last] if last else WINDOW)
        message.addressee_spoke_to_me = last > 0 and names(earlier(window, last), me.author) > 0


@compiled
def describe_channel(window: Record) -> None:
    me = earlier(window, 0)
    message = window.message[0]
    seen = last = speakers = turns = newcomers = native = threaded = addressed = openers = switches = 0
    pauses = squares = lengths = 0.0
    me.after_command = False
    for back in range(1, min(window.now + 1, _HABIT_SPAN)):
        row = earlier(window, back)
        if row.notice:
            continue
        seen += 1
        last = last or back
        me.after_command |= row.command and seen <= 2
        speakers += seen <= 16 and not window.next_groups[back]
        turns += row.turn
        newcomers += row.newcomer
        native += row.native
        threaded += row.threaded
        addressed += row.addressed > 0
        openers += row.opener
        switches += row.switch
        pauses += row.pause
        squares += row.pause * row.pause
        lengths += row.length
    me.turn = last == 0 or earlier(window, last).author != me.author
    me.pause = time_since(window, last) if last else 0.5
    # A few imagined messages of a middling channel steady the shares while little has been seen.
    share = 1 / (seen + 4)
    window.pace = (pauses + 2) * share
    message.i_spoke_last = not me.turn
    message.gap = me.pause
    message.gap_short = max(1 - 2 * me.pause, 0)
    message.gap_relative = me.pause - window.pace
    message.channel_known = min(seen / 48, 1)
    message.channel_pace = 2 * window.pace
    message.channel_burst = 3 * math.sqrt(max((squares + 1.4) * share - window.pace**2, 0))
    message.channel_speakers = 2 * (speakers + 1) / (min(seen, 16) + 3)
    message.channel_turns = 2 * (turns + 2.4) * share - 0.5
    message.channel_newcomers = 4 * (newcomers + 0.5) * share
    message.channel_native = 3 * native * share
    message.channel_threaded = 2 * threaded * share
    message.channel_addressed = 3 * (addressed + 1) * share
    message.channel_openers = 4 * max((openers + 0.5) * share, _FEWEST_OPENERS)
    message.channel_switches = 2 * (switches + 0.8) * share
    message.channel_length = 3 * (lengths + 3) * share - 1.5


@compiled
def place(windows: Record, conversation: int) -> None:
    """Record the new message's conversation, and move on."""
    window = windows[0]
    me = earlier(window, 0)
    me.conversation, me.previous, me.bond = conversation, NEVER, 0
    me.opener, me.joins, me.switch = True, True, False
    for group in range(1, window.group_count):
        tally = window.tallies[group]
        if earlier(window, tally.newest).conversation == conversation:
            me.previous, me.bond = window.now - tally.newest, tally.cosines / tally.size
            me.opener, me.joins, me.switch = False, tally.mine == 0, group > 1
    window.now += 1
