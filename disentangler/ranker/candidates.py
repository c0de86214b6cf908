"""Chooses the earlier messages that the new one may follow, and describes each with its conversation."""

import math

from disentangler.compiling import compiled
from disentangler.ranker.layout import CANDIDATES, WINDOW, Record
from disentangler.ranker.people import names
from disentangler.ranker.survey import earlier, log_count, log_plus_one, log_time, time_since

_LATEST = 10
_LATEST_CONVERSATIONS = 12
_PER_PERSON = 3
_LEAST_COHESION = 0.03


@compiled
def describe_likeness(window: Record) -> None:
    """Find the messages most like the new one, which are candidates however old they are."""
    message = window.message[0]
    by_meaning = by_words = by_quote = seen = 0
    cosine = overlap = quoted = squares = 0.0
    for back in range(1, min(window.now + 1, WINDOW)):
        if window.groups[back]:
            seen += 1
            squares += window.cosines[back] ** 2
            if window.cosines[back] > cosine:
                by_meaning, cosine = back, window.cosines[back]
            if window.overlaps[back] > overlap:
                by_words, overlap = back, window.overlaps[back]
            if window.quoted[back] > quoted:
                by_quote, quoted = back, window.quoted[back]
    window.alike[0], window.alike[1], window.alike[2] = by_meaning, by_words, by_quote
    message.best_cosine = 2 * cosine
    message.usual_cosine = 6 * math.sqrt(squares / (seen + 1))
    message.best_overlap = log_plus_one(overlap)


@compiled
def choose_candidates(window: Record) -> None:
    me = earlier(window, 0)
    count, mine, theirs, to_me = 1, 0, 0, 0
    groups = 1
    for back in range(1, min(window.now + 1, WINDOW)):
        group = window.groups[back]
        if group == 0:
            continue
        row, tally = earlier(window, back), window.tallies[group]
        wanted = window.distances[back] <= _LATEST or (
            group <= _LATEST_CONVERSATIONS and tally.newest == back
        )
        wanted |= back == window.alike[0] or back == window.alike[1] or back == window.alike[2]
        if row.author == me.author:
            mine += 1
            wanted |= mine <= _PER_PERSON
        elif names(me, row.author):
            theirs += 1
            wanted |= theirs <= _PER_PERSON
        elif names(row, me.author):
            to_me += 1
            wanted |= to_me < _PER_PERSON
        if wanted and count < CANDIDATES:
            if tally.slot == 0:
                tally.slot = groups
                window.slot_groups[groups] = group
                groups += 1
            window.backs[count] = back
            window.option_slots[count] = tally.slot
            window.option_conversations[count] = row.conversation
            count += 1
    window.count, window.slot_count = count, groups


@compiled
def describe_conversations(window: Record) -> None:
    me = earlier(window, 0)
    best_cosine = best_centre = best_overlap = best_special = 0.0
    for slot in range(1, window.slot_count):
        group = window.slot_groups[slot]
        tally, features = window.tallies[group], window.conversations[slot]
        first, newest = earlier(window, tally.first), earlier(window, tally.newest)
        features.size = log_count(min(tally.size, 25))
        features.single = tally.size == 1
        features.people = log_count(min(tally.people, 6))
        features.age = time_since(window, tally.first)
        features.silence = time_since(window, tally.newest)
        features.silence_relative = features.silence - me.pause
        features.silence_distance = log_count(window.distances[tally.newest] - 1)
        features.rank = 1 / group
        features.my_share = tally.mine / tally.size
        features.im_in_it = tally.mine > 0
        features.my_last = tally.mine > 0 and tally.my_last == window.my_last
        features.my_time = time_since(window, tally.my_last) if tally.mine else 0
        features.my_turn = 2 / (tally.since_mine + 2) if tally.mine else 0
        features.i_opened = first.author == me.author
        features.addressee_in_it = tally.theirs > 0
        features.addressee_last = window.groups[window.addressee_last] == group
        features.addressee_opened = names(me, first.author) > 0
        features.addressed_in_it = log_count(4 * tally.to_me)
        features.last_is_mine = newest.author == me.author
        features.last_addresses_me = names(newest, me.author) > 0
        features.last_asks = newest.asks
        features.native_share = tally.native / tally.size
        features.mean_cosine = 3 * tally.cosines / tally.size
        features.max_cosine = 2 * tally.max_cosine
        features.recent_cosine = 2 * tally.recent_cosine / math.sqrt(min(tally.size, 4))
        features.first_cosine = 2 * window.cosines[tally.first]
        features.overlap = log_plus_one(tally.overlap)
        features.exclusive_words = 3 * tally.exclusive / (window.word_weight + 1)
        features.others_cosine = 2 * tally.others_cosine
        features.my_cosine = 2 * tally.my_cosine
        features.special = log_plus_one(2 * tally.special)
        features.identifier = tally.identifier
        features.same_link = tally.same_link
        features.addressee_to_me = log_count(4 * tally.their_calls)
        features.addressee_time = time_since(window, tally.their_last) if tally.theirs else 0
        features.moved_on = tally.moved_on / min(tally.size, 4)
        features.my_rank = 1 / tally.my_rank if tally.mine else 0
        features.last_addresses_other = newest.addressed > 0 and features.last_addresses_me == 0
        features.last_gap = 0
        if tally.size > 1:
            features.last_gap = log_time(newest.time - window.rows[newest.previous % WINDOW].time)
        best_special = max(best_special, features.special)
        # How alike its messages are gives the length of their sum, and so the cosine with that sum.
        cohesion = max(tally.bonds, 0) / max(tally.size - 1, 1)
        squared = tally.size * (1 + (tally.size - 1) * max(cohesion, _LEAST_COHESION))
        features.cohesion = 3 * cohesion
        features.centre_cosine = 3 * tally.cosines / math.sqrt(squared)
        best_centre = max(best_centre, features.centre_cosine)
        best_cosine = max(best_cosine, features.recent_cosine)
        best_overlap = max(best_overlap, features.exclusive_words)
    for slot in range(1, window.slot_count):
        features = window.conversations[slot]
        features.cosine_behind = best_cosine - features.recent_cosine
        features.centre_cosine_behind = best_centre - features.centre_cosine
        features.special_behind = best_special - features.special
        features.overlap_behind = best_overlap - features.exclusive_words


@compiled
def _calls(window: Record, number: int, person: int) -> tuple[float, bool]:
    """How much an author's messages from `number` back name a person, and if they named that person last."""
    calls, latest, decided = 0, False, False
    for _ in range(6):
        if window.now - number >= WINDOW:
            break
        row = window.rows[number % WINDOW]
        if row.named:
            named = names(row, person) > 0
            calls += named
            latest |= named and not decided
            decided = True
        number = row.previous_own
    return min(calls, 3) / 2, latest


@compiled
def describe_pairs(window: Record) -> None:
    me = earlier(window, 0)
    for option in range(1, window.count):
        back = window.backs[option]
        row, features = earlier(window, back), window.pairs[option]
        tally = window.tallies[window.groups[back]]
        distance, seconds = window.distances[back], max(me.time - row.time, 0)
        same = row.author == me.author
        i_name, they_name = names(me, row.author), names(row, me.author)
        features.distance = log_count(distance - 1)
        features.previous = distance == 1
        features.near = 3 / (distance + 2)
        features.time = time_since(window, back)
        features.time_minute = 40 / (40 + seconds)
        features.time_quarter = 600 / (600 + seconds)
        features.time_hours = 10000 / (10000 + seconds)
        features.time_relative = features.time - window.pace
        features.same_author = same
        features.i_address_them = i_name == 2
        features.i_mention_them = i_name == 1
        features.they_address_me = they_name == 2
        features.they_mention_me = they_name == 1
        features.same_addressee = me.named > 0 and names(row, me.addressees[0]) > 0
        features.i_address_other = me.addressed > 0 and i_name == 0 and features.same_addressee == 0
        features.they_address_other = row.addressed > 0 and they_name == 0 and features.same_addressee == 0
        features.my_latest = back == window.my_last
        features.their_latest = not same and not window.next_groups[back]
        features.latest_to_me = back == window.last_to_me
        features.i_spoke_since = 0 < window.my_last < back
        features.my_calls, features.my_last_addressee = _calls(window, me.previous_own, row.author)
        features.their_calls, features.their_last_addressee = _calls(window, row.previous_own, me.author)
        features.newest = tally.newest == back
        features.first = tally.first == back
        features.cosine = 2 * window.cosines[back]
        features.cosine_behind = window.message[0].best_cosine - features.cosine
        features.cosine_relative = min(features.cosine / (window.message[0].usual_cosine + 0.1), 2.5)
        features.cosine_long = features.cosine * me.length * row.length
        features.same_link = me.link != 0 and me.link == row.link
        features.overlap = log_plus_one(window.overlaps[back]) if window.overlaps[back] else 0
        features.overlap_share = 2 * window.overlaps[back] / (window.word_weight + 1)
        features.special = log_plus_one(2 * window.special[back]) if window.special[back] else 0
        features.phrase = log_plus_one(2 * window.phrases[back]) if window.phrases[back] else 0
        features.other_link = me.link != 0 and row.link != 0 and me.link != row.link
        features.depth = log_count(window.depths[back])
        features.rarest_word = window.rarest[back]
        features.identifier = window.identifiers[back]
        features.quoted = 2 * window.quoted[back] / (window.quoted_weight + 0.5)
