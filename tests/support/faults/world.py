"""A site and a mail server that misbehave by chance, and remember what they really saw."""

import asyncio
import random
import threading
from collections import Counter
from functools import partial

from support.mail import MailServer
from support.site import Reply, Site
from support.watching import page

_PAGE_ANSWERS = {"page": 78, "429": 6, "5xx": 10, "slow": 5, "hang": 1}
_MAIL_ANSWERS = {"accept": 45, "slow": 25, "451": 14, "hang up": 8, "lose the answer": 8}


def _draw(chance, weights):
    return chance.choices(list(weights), list(weights.values()))[0]


class ChangingSite(Site):
    """Each change carries a word that appears nowhere else, so it can be followed into a mail."""

    def __init__(self, paths, seed):
        super().__init__()
        self.is_rough = False
        self.answers = Counter()
        self.lasting = {path: [] for path in paths}  # added, and never taken back
        self.passing = []  # shown in one answer only
        self._changing = threading.Lock()
        for path in paths:
            self.handle(path, partial(self._serve, random.Random(f"{seed} {path}")))

    def _serve(self, chance, request):
        with self._changing:
            answer = _draw(chance, _PAGE_ANSWERS) if self.is_rough else "page"
            self.answers[answer] += 1
            body = self._next_version(chance, self.lasting[request.path])
        if answer == "429":
            return Reply("Slow down", 429, {"Retry-After": "1"})
        if answer == "5xx":
            return Reply("Sorry", chance.choice([500, 502, 503]))
        self.closing.wait({"page": 0, "slow": chance.uniform(0.3, 2), "hang": 60}[answer])
        return Reply(body)

    def _next_version(self, chance, lasting):
        word = "".join(chance.choice("bdfgklmnprstvz") + chance.choice("aeiou") for _ in range(6))
        change = _draw(chance, {"lasting": 5, "passing": 1, None: 4}) if self.is_rough else None
        notice = []
        if change == "lasting":
            lasting.append(word)
        elif change == "passing":
            self.passing.append(word)
            notice = [f"The {word} region is closed for repairs."]
        releases = [f"We released {name} to every customer." for name in lasting]
        return page(*notice, "<h2>Releases</h2>", "All of them, oldest first.", *releases)


class FailingMailServer(MailServer):
    def __init__(self, seed):
        super().__init__()
        self.is_rough = False
        self.answers = Counter()
        self.offered = threading.Event()
        self._chance = random.Random(f"{seed} mail")

    async def handle_DATA(self, server, session, envelope):
        answer = _draw(self._chance, _MAIL_ANSWERS) if self.is_rough else "accept"
        self.answers[answer] += 1
        self.offered.set()
        if answer == "451":
            return "451 4.3.0 Try again later"
        if answer != "hang up":
            await super().handle_DATA(server, session, envelope)
        if answer == "slow":
            await asyncio.sleep(self._chance.uniform(0.1, 1))
        elif answer != "accept":
            server.transport.close()
        return self.data_reply
