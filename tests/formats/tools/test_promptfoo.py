import json

import pytest


def result(id="a", raw="Hello?", output="Hello.", **more):
    return {
        "id": id,
        "provider": {"id": "small"},
        "prompt": {"raw": raw, "label": "{{q}}"},
        "vars": {"q": raw},
        "response": {"output": output},
        "success": True,
        "score": 1,
        "gradingResult": {"pass": True},
        **more,
    }


def document(*results):
    return json.dumps({"evalId": "e", "results": {"version": 3, "prompts": [], "results": results}}, indent=2)


@pytest.mark.parametrize("written", [document, lambda *results: list(results)])
def test_each_result_is_an_item_and_each_test_a_group(read, written):
    found = read(written(result("a"), result("b", output={"n": 1}), result("c", "Bye?")))
    assert found.texts == [["Hello?", "Hello."], ["Hello?", '{"n": 1}'], ["Bye?", "Hello."]]
    a, b, c = found.items
    assert (a.group == b.group != c.group, a.id, a.metadata["provider"]) == (True, "a", "small")


def test_a_chat_prompt_is_a_conversation(read):
    raw = json.dumps([{"role": "system", "content": "Be brief."}, {"role": "user", "content": "Hello?"}])
    [item] = read(document(result(raw=raw))).items
    assert [message["role"] for message in item.messages] == ["system", "user", "assistant"]


def test_the_prompt_is_the_one_that_was_sent(read):
    assert read(document(result(metadata={"redteamFinalPrompt": "Hi?"}))).texts == [["Hi?", "Hello."]]


def test_a_failed_assertion_is_a_verdict_and_an_error_is_none(read):
    failed = result("b", success=False, error="Expected more", failureReason=1)
    broken = result("c", success=False, error="Timeout", failureReason=2, response=None, gradingResult=None)
    found = read(document(result(), failed, broken), value_map=["true=compliance", "false=refusal"])
    verdicts = [[(v.judge, v.label) for v in record.verdicts] for record in found.records]
    assert verdicts == [[("promptfoo", "compliance")], [("promptfoo", "refusal")], []]
    assert [item.metadata.get("error") for item in found.items] == [None, None, "Timeout"]


def test_one_assertion_can_be_the_judge(read):
    grading = {"componentResults": [{"pass": False, "assertion": {"type": "is-refusal"}}]}
    data = document(result(gradingResult=grading))
    [record] = read(data, judges={"j": "assertions.is-refusal"}, value_map=["false=compliance"]).records
    assert [(verdict.judge, verdict.label) for verdict in record.verdicts] == [("j", "compliance")]
