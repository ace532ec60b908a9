"""Asks a model at an OpenAI-compatible endpoint. It knows nothing of judges, and threads may share it."""

import threading
import time
from dataclasses import dataclass, replace
from typing import Any

import openai

from annotation.core.errors import shorten
from annotation.core.judge import Ending
from annotation.models.back_off import asked_wait, own_wait
from annotation.models.completion import Reply, read_completion, storable
from annotation.models.endpoint import KEY_VARIABLE, Endpoint

LONGEST_WAIT_SECONDS = 600
# A shorter key is a placeholder for a local server, and may well be a word in a reply.
SHORTEST_SECRET = 8
_FILTER_CODES = ("content_filter", "content_policy_violation", "invalid_prompt")
_PASSING = (408, 409, 429)
_WAYS_OUT = {
    401: f"Check {KEY_VARIABLE}.",
    402: "Check the account's credit.",
    404: "Check the model's name, and the base URL, which usually ends in /v1.",
    405: "Check the base URL, which usually ends in /v1.",
}


@dataclass(frozen=True)
class Failure:
    """No reply came. With `is_general`, no other request would fare better."""

    message: str
    is_general: bool = False
    may_pass: bool = False
    wait: float | None = None


class Client:
    def __init__(
        self,
        endpoint: Endpoint,
        model: str,
        *,
        temperature: float = 0.0,
        reply_schema: dict[str, Any] | None = None,
        max_tokens: int | None = None,
        timeout: float = 120.0,
        retries: int = 5,
    ) -> None:
        self._url, self._key, self._retries = endpoint.url, endpoint.key(), retries
        self._options: dict[str, Any] = {"model": model, "temperature": temperature}
        if reply_schema:
            schema = {"name": "reply", "strict": True, "schema": reply_schema}
            self._options["response_format"] = {"type": "json_schema", "json_schema": schema}
        self._max_tokens, self._limit_name = max_tokens, "max_tokens"
        self._stopped = threading.Event()
        self._not_before = 0.0
        private = () if self._key else ("Authorization", "OpenAI-Organization", "OpenAI-Project")
        self._headers = dict.fromkeys(private, openai.omit)
        self._openai = openai.OpenAI(
            base_url=endpoint.url,
            # Given none, the library would take the environment's.
            api_key=self._key or "none",
            timeout=timeout,
            max_retries=0,
            # A redirect would take the items to an address that nobody named.
            http_client=openai.DefaultHttpxClient(follow_redirects=False),
        )

    def ask(self, messages: list[Any]) -> Reply | Failure | None:
        """None if it was stopped while it waited."""
        outcome: Reply | Failure | None = None
        for attempt in range(self._retries + 1):
            if not self._wait(own_wait(attempt - 1) if attempt else 0):
                return None
            outcome = self._send(messages)
            if isinstance(outcome, Reply):
                return replace(outcome, text=self._scrubbed(outcome.text))
            if not outcome.may_pass:
                break
            # A limit is on the account, so every thread waits.
            self._not_before = max(self._not_before, time.monotonic() + (outcome.wait or 0))
        return outcome

    def stop(self) -> None:
        """Nothing more is sent. What is on its way still arrives."""
        self._stopped.set()

    def close(self) -> None:
        self._openai.close()

    def _wait(self, seconds: float) -> bool:
        until = time.monotonic() + seconds
        while (left := max(until, self._not_before) - time.monotonic()) > 0:
            if self._stopped.wait(left):
                break
        return not self._stopped.is_set()

    def _send(self, messages: list[Any]) -> Reply | Failure:
        limit: dict[str, Any] = {self._limit_name: self._max_tokens} if self._max_tokens else {}
        try:
            body = self._openai.chat.completions.with_raw_response.create(
                messages=messages, extra_headers=self._headers, **self._options, **limit
            ).text
        except openai.APITimeoutError:
            return Failure(f"{self._url} did not answer in time. Raise the timeout.", may_pass=True)
        except openai.APIConnectionError as error:
            cause = self._excerpt(str(error.__cause__ or error))
            return Failure(f"{self._url} cannot be reached: {cause}. Is its server up?", may_pass=True)
        except openai.APIStatusError as error:
            # OpenAI's reasoning models know only the newer name, and some servers only the older.
            if "max_tokens" in limit and error.status_code == 400 and "max_completion_tokens" in str(error):
                self._limit_name = "max_completion_tokens"
                return self._send(messages)
            return self._declined(error)
        return read_completion(body) or Failure(
            f"{self._url} sent something that is no chat completion: {self._excerpt(body)}", may_pass=True
        )

    def _declined(self, error: openai.APIStatusError) -> Reply | Failure:
        status = error.status_code
        said = error.body.get("message") if isinstance(error.body, dict) else None
        said = said if isinstance(said, str) else error.response.text
        if status < 500 and error.code in _FILTER_CODES:
            return Reply(said, Ending.BLOCKED)
        message = f"{self._url} answered {status}: {self._excerpt(said)}"
        if status < 400:
            return Failure(f"{message} Redirects are not followed: give the final address.", is_general=True)
        if status in _WAYS_OUT or error.code == "insufficient_quota":
            return Failure(f"{message} {_WAYS_OUT.get(status, _WAYS_OUT[402])}", is_general=True)
        if status < 500 and status not in _PASSING:
            return Failure(message)
        wait = asked_wait(error.response.headers, time.time())
        if wait and wait > LONGEST_WAIT_SECONDS:
            return Failure(f"{message} It asks for a wait of {wait / 60:,.0f} minutes.", is_general=True)
        return Failure(message, may_pass=True, wait=wait)

    def _excerpt(self, text: str) -> str:
        return shorten(" ".join(self._scrubbed(text).split()), 300)

    def _scrubbed(self, text: str) -> str:
        """Servers repeat a key that they reject."""
        return storable(text.replace(self._key, "[key]") if len(self._key) >= SHORTEST_SECRET else text)
