"""Small documents for the web tests, and a way to run a task on them."""

import json

HOSTILE = '<script>alert(1)</script><img src=x onerror="alert(2)"><!--{{7*7}}'


def document(count=12, labelled=True, **fields):
    """Two conversations take turns. Native replies decide all but the openers, whatever the model."""
    messages = []
    for number in range(count):
        message = {
            "id": f"m{number}",
            "authorId": str(number % 4),
            "timestamp": str(4000 * min(number, 1) + 10 * number),
            "content": f"{('apples and pears', 'trains and buses')[number % 2]} {number}",
        }
        if number > 1:
            message["replyTo"] = f"m{number - 2}"
        if labelled:
            message["conversation"] = "AB"[number % 2]
        messages.append(message)
    return {
        "platform": "slack",
        "members": [{"id": str(n), "name": name} for n, name in enumerate(("ada", "bo", "cy", "di"))],
        "channels": [{"id": "c", "name": "general", "messages": messages}],
    } | fields


def messages_of(community):
    return community["channels"][0]["messages"]


def start(client, task, community=None, name="chat.json", **fields):
    files = None if community is None else {"files": (name, json.dumps(community))}
    response = client.post("/api/runs", data={"task": task, **fields}, files=files)
    assert response.status_code == 202, response.text
    return response.json()["id"]


def finish(client, run):
    return client.get(f"/api/runs/{run}?wait=true").json()


def run(client, task, community=None, **fields):
    result = finish(client, start(client, task, community, **fields))
    assert result["state"] == "done", result["error"]
    return result


def downloaded(client, result, **query):
    text = client.get(f"/api/runs/{result['id']}/download", params=query).text
    return [json.loads(line) for line in text.splitlines()]
