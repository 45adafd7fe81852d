"""Reads a page's form, and sends it as a browser would."""

import re
from html.parser import HTMLParser


class Filled(HTMLParser):
    """The first form of a page that posts. `values` is what a browser would send if nothing were typed."""

    def __init__(self, response):
        super().__init__()
        self.action, self.values, self.options = None, {}, {}
        self._within, self._field = False, None
        self.feed(response.text.partition("<main")[2].partition("</main>")[0])

    def handle_starttag(self, tag, attrs):
        given = dict(attrs)
        if tag == "form" and self.action is None and given.get("method") == "post":
            self.action, self._within = given.get("action", ""), True
        if not self._within or given.get("type") == "file" or not (given.get("name") or tag == "option"):
            return
        name, value = given.get("name"), given.get("value") or ""
        if tag == "input" and given.get("type") in ("checkbox", "radio"):
            self.options.setdefault(name, []).append(value)
            self.values.setdefault(name, []).extend([value] * ("checked" in given))
        elif tag == "input":
            self.values.setdefault(name, []).append(re.sub(r"[\r\n]", "", value))
        elif tag in ("select", "textarea"):
            self._field, self.values[name] = (tag, name), []
        elif tag == "option" and self._field:
            name = self._field[1]
            self.options.setdefault(name, []).append(value)
            if "selected" in given or not self.values[name]:
                self.values[name] = [value]

    def handle_data(self, data):
        if self._field and self._field[0] == "textarea":
            self.values[self._field[1]] = [re.sub(r"\r\n?|\n", "\r\n", data.removeprefix("\n"))]

    def handle_endtag(self, tag):
        if self._field and tag == self._field[0]:
            self.values[self._field[1]] = self.values[self._field[1]] or [""]
            self._field = None
        self._within &= tag != "form"

    def send(self, client, do="record", **typed):
        return client.post(self.action, data={**self.values, **typed, "_do": do})
