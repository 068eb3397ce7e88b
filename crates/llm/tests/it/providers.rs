//! What providers and gateways do beyond the plain case.

use std::time::Duration;

use gate_llm::{Chat, Embeddings, LlmError, Message};
use serde_json::{Value, json};

use crate::{ask, refusal, response, said, serve, serve_raw};

const TIMEOUT: Duration = Duration::from_secs(20);

fn text_of(message: Value, reason: Value) -> Result<String, String> {
    let answer = json!({"choices": [{"message": message, "finish_reason": reason}], "error": null});
    let reply = ask(&Chat::new(serve(vec![(200, answer)]).0));
    reply
        .map(|reply| reply.text)
        .map_err(|error| error.to_string())
}

#[test]
fn the_answer_is_the_text_parts_or_the_one_call() {
    let thinking = json!({"type": "thinking", "thinking": [{"type": "text", "text": "hmm"}]});
    let parts = json!([thinking, {"type": "text", "text": "o"}, {"type": "text", "text": "k"}]);
    let calls = json!([{"function": {"arguments": "ok"}}]);
    for (message, reason) in [
        (json!({"content": parts}), "stop"),
        (
            json!({"content": "ok", "reasoning_content": "hmm", "refusal": null}),
            "eos",
        ),
        (
            json!({"content": "Calling it.", "tool_calls": calls}),
            "tool_calls",
        ),
        (json!({"content": "", "tool_calls": calls}), "stop"),
        (json!({"content": "Calling.", "tool_calls": calls}), "stop"),
        (json!({"content": "ok", "tool_calls": []}), "stop"),
    ] {
        assert_eq!(text_of(message, reason.into()).as_deref(), Ok("ok"));
    }

    let calls = json!([{"function": {"arguments": {"a": 1}}}]);
    let message = json!({"content": "Calling.", "tool_calls": calls});
    assert_eq!(text_of(message, "tool_calls".into()).unwrap(), r#"{"a":1}"#);

    let thought = "<think>hmm</think>ok";
    let message = json!({"content": thought});
    assert_eq!(text_of(message, "stop".into()).unwrap(), thought);
}

#[test]
fn what_is_not_known_to_be_whole_is_an_error() {
    for reason in [
        json!("error"),
        json!("abort"),
        json!("content_filter"),
        json!("new"),
        json!(null),
    ] {
        let error = text_of(json!({"content": "Step 1"}), reason).unwrap_err();
        assert!(error.contains("finish reason"), "{error}");
    }

    let call = json!({"function": {"arguments": "{}"}});
    for (message, cause) in [
        (json!({"content": null, "refusal": "No."}), "refused: No."),
        (
            json!({"content": [{"type": "refusal", "refusal": "No."}]}),
            "refused: No.",
        ),
        (
            json!({"content": " \n", "reasoning_content": "hmm"}),
            "empty",
        ),
        (json!({"content": [{"type": "thinking"}]}), "empty"),
        (json!({"content": "<think>hmm</think>\n"}), "empty"),
        (json!({"content": "\n<think>hmm"}), "empty"),
        (json!({"content": "Calling.", "tool_calls": [{}]}), "empty"),
        (
            json!({"content": [{"type": "text", "text": "See:"}, {"type": "image_url"}]}),
            "image_url",
        ),
        (json!({"tool_calls": [call, call]}), "several tools"),
    ] {
        let error = text_of(message, "stop".into()).unwrap_err();
        assert!(error.contains(cause), "{error}");
    }

    let announcement = json!({"content": "Calling.", "tool_calls": []});
    let error = text_of(announcement, "tool_calls".into()).unwrap_err();
    assert!(error.contains("holds none"), "{error}");

    let out_of_tokens = ask(&Chat::new(serve(vec![said("", "model_length")]).0));
    assert!(out_of_tokens.unwrap().is_cut_short);
}

#[test]
fn a_reasoning_model_is_asked_again_in_the_form_that_it_takes() {
    let limit = json!({"error": {"message": "Unsupported parameter.", "param": "max_tokens"}});
    let (url, server) = serve(vec![
        refusal(
            400,
            "Unsupported value: 'temperature' does not support 0 with this model.",
        ),
        (400, limit),
        said("ok", "stop"),
    ]);
    let mut chat = Chat::new(url);
    chat.max_tokens = Some(700);
    chat.temperature = Some(0.0);
    chat.constrained = false;
    assert_eq!(ask(&chat).unwrap().text, "ok");

    let requests = server.join().unwrap();
    assert_eq!(requests[0].1["max_tokens"], 700);
    assert_eq!(
        requests[2].1,
        json!({"messages": [{"role": "user", "content": "hi"}], "max_completion_tokens": 700})
    );

    chat.url = serve(vec![refusal(400, "temperature must be under 2")]).0;
    assert!(matches!(
        ask(&chat),
        Err(LlmError::Refused { status: 400, .. })
    ));
}

#[test]
fn a_schema_goes_unchanged_and_is_strict_only_if_it_can_be() {
    let object = |value: Value, required: &[&str]| json!({"type": "object", "properties": {"a": value}, "required": required, "additionalProperties": false});
    let text = json!({"type": "string"});
    let closed = object(text.clone(), &["a"]);
    let optional = object(text, &[]);
    let refused = refusal(
        400,
        "Invalid schema for response_format: 'not' is not permitted.",
    );

    for (schema, mut answers, is_strict) in [
        (closed.clone(), vec![], true),
        (closed, vec![refused], false),
        (optional.clone(), vec![], false),
        (
            object(json!({"type": "array", "items": optional}), &["a"]),
            vec![],
            false,
        ),
        (
            object(json!({"anyOf": [{"type": ["object", "null"]}]}), &["a"]),
            vec![],
            false,
        ),
    ] {
        answers.push(said("{}", "stop"));
        let (url, server) = serve(answers);
        Chat::new(url)
            .complete(&[Message::user("hi")], Some(&schema), TIMEOUT)
            .unwrap();
        let (_, body) = server.join().unwrap().pop().unwrap();
        assert_eq!(
            body["response_format"]["json_schema"],
            json!({"name": "artifact", "strict": is_strict, "schema": schema})
        );
    }
}

#[test]
fn azure_gets_its_query_and_its_own_header() {
    for route in ["", "/chat/completions"] {
        let (url, server) = serve(vec![said("ok", "stop")]);
        let mut chat = Chat::new(format!(
            "{url}/openai/deployments/m{route}?api-version=2025-04-01-preview"
        ));
        chat.api_key_env = "CARGO_PKG_NAME".to_owned();
        ask(&chat).unwrap();

        let (head, _) = server.join().unwrap().remove(0);
        assert!(head.starts_with(
            "POST /openai/deployments/m/chat/completions?api-version=2025-04-01-preview "
        ));
        assert!(head.contains("api-key: gate-llm") && !head.contains("authorization"));
    }
}

#[test]
fn a_failure_that_passes_is_tried_again() {
    let interrupted = json!({"choices": [{
        "message": {"content": "half"},
        "finish_reason": "stop",
        "error": {"code": "502", "message": "the provider left"},
    }]});
    for failure in [
        refusal(408, "late"),
        refusal(409, "locked"),
        refusal(500, "context deadline exceeded"),
        (504, json!("<html>")),
        (200, refusal(429, "slow down").1),
        (200, json!({"error": "overloaded"})),
        (200, interrupted),
    ] {
        let (url, _) = serve(vec![failure, said("ok", "stop")]);
        assert_eq!(ask(&Chat::new(url)).unwrap().text, "ok");
    }

    let whole = response(200, "", &said("ok", "stop").1.to_string());
    let broken = whole.trim_end_matches('}').to_owned();
    let (url, _) = serve_raw(vec![broken, whole]);
    assert_eq!(ask(&Chat::new(url)).unwrap().text, "ok");
}

#[test]
fn a_failure_that_stays_is_reported_at_once() {
    let quota = json!({"error": {"message": "no credit", "code": "insufficient_quota"}});
    for (failure, ending) in [
        ((429, quota), "429: no credit"),
        ((200, refusal(402, "pay first").1), "402: pay first"),
        (
            refusal(500, "input is too large"),
            "500: input is too large",
        ),
    ] {
        let (url, _) = serve(vec![failure, said("ok", "stop")]);
        let error = ask(&Chat::new(url)).unwrap_err().to_string();
        assert!(error.ends_with(ending), "{error}");
    }

    let later =
        "HTTP/1.1 429 X\r\nRetry-After: Fri, 01 Jan 2100 00:00:00 GMT\r\nContent-Length: 0\r\n\r\n";
    let (url, _) = serve_raw(vec![later.to_owned()]);
    assert!(matches!(
        ask(&Chat::new(url)),
        Err(LlmError::Refused { status: 429, .. })
    ));
}

#[test]
fn a_prompt_that_was_cut_shows_in_the_count_of_tokens() {
    let prose = "Order forty pears today. ".repeat(500);
    for (prompt, usage, is_cut) in [
        (prose.clone(), json!({"prompt_tokens": 2510}), false),
        (prose.clone(), json!({"prompt_tokens": 1000}), true),
        (prose.clone(), json!({"prompt_tokens": 2050}), true),
        (prose.clone(), json!({"prompt_tokens": 0}), false),
        (
            prose,
            json!({"prompt_tokens": 9, "cache_read_input_tokens": 2501}),
            false,
        ),
        (
            "[1250,3],".repeat(900),
            json!({"prompt_tokens": 1000}),
            true,
        ),
        (
            "请订购四十个梨".repeat(900),
            json!({"prompt_tokens": 1000}),
            true,
        ),
        (" -".repeat(9000), json!({"prompt_tokens": 1000}), false),
    ] {
        let (_, mut answer) = said("ok", "stop");
        answer["usage"] = usage.clone();
        answer["data"] = json!([{"embedding": [1.0]}]);
        let (url, _) = serve(vec![(200, answer); 2]);

        let reply = Chat::new(&url).complete(&[Message::user(&prompt)], None, TIMEOUT);
        assert_eq!(
            matches!(reply, Err(LlmError::InputCut { .. })),
            is_cut,
            "{usage}"
        );
        let vectors = Embeddings::new(url).embed(&[&prompt], TIMEOUT);
        assert_eq!(
            vectors.is_err_and(|error| error.is_too_long()),
            is_cut,
            "{usage}"
        );
    }
}
