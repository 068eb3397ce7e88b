use super::*;

fn call(tool: &str, input: Value) -> Value {
    json!({"tool": tool, "tier": "T3", "input": input})
}

#[tokio::test]
async fn a_condition_that_cannot_be_evaluated_never_allows() {
    let world = World::new();
    world
        .make(
            world
                .terms("refund")
                .when("input.amount + 1 <= 51")
                .unwrap(),
        )
        .await;
    world
        .make(world.terms("refund").when("input.amount < 10").unwrap())
        .await;
    let mut deny = world
        .terms("refund")
        .when("input.to.endsWith('.example')")
        .unwrap();
    deny.effect = Effect::Deny;
    world.make(deny).await;
    for (input, verdict) in [
        (json!({"amount": 50, "to": "a"}), Verdict::Pass),
        (json!({"amount": 9.5, "to": "a"}), Verdict::Pass),
        (json!({"amount": 51, "to": "a"}), Verdict::Pending),
        (json!({"amount": "5", "to": "a"}), Verdict::Pending),
        (json!({"amount": null, "to": "a"}), Verdict::Pending),
        (json!({"to": "a"}), Verdict::Pending),
        (json!({"amount": 5}), Verdict::Pending),
        (json!({"amount": 5, "to": "a.example"}), Verdict::Fail),
    ] {
        assert_eq!(
            world.verdict(&call("refund", input.clone())).await,
            verdict,
            "{input}"
        );
    }
}

#[tokio::test]
async fn a_condition_is_not_met_by_the_digest_of_a_value() {
    let world = World::new();
    world
        .make(
            world
                .terms("file_write")
                .when("!input.content.contains('DROP')")
                .unwrap(),
        )
        .await;
    assert_eq!(
        world
            .verdict(&call("file_write", json!({"path": "a", "content": "DROP"})))
            .await,
        Verdict::Pending
    );
}

#[test]
fn a_condition_that_is_not_cel_is_refused() {
    for condition in [
        "",
        "input.amount <=",
        "amount <= 50",
        &"(".repeat(900),
        &format!("input{}", ".a".repeat(900)),
    ] {
        assert!(
            World::new().terms("refund").when(condition).is_err(),
            "{condition}"
        );
    }
}

#[tokio::test]
async fn a_domain_is_the_host_that_would_be_reached() {
    let world = World::new();
    let fetch = |url: &str| call("web_fetch", json!({"url": url}));
    world
        .accept(&fetch("https://docs.example/a"), GrantScope::Global)
        .await;
    world
        .make(world.terms("web_fetch").domain("*.wiki.example").unwrap())
        .await;
    for (url, verdict) in [
        ("HTTPS://Docs.Example.:443/b?c", Verdict::Pass),
        ("http://en.wiki.example", Verdict::Pass),
        ("https://a.docs.example", Verdict::Pending),
        ("https://notwiki.example", Verdict::Pending),
        ("https://docs.example.other.example", Verdict::Pending),
        ("https://docs.example:1@other.example", Verdict::Pending),
        ("https://other.example\\.wiki.example", Verdict::Pending),
        ("file://docs.example/a", Verdict::Pending),
    ] {
        assert_eq!(world.verdict(&fetch(url)).await, verdict, "{url}");
    }
    world.rule(Effect::Allow, "web_fetch", "").await;
    let mut deny = world.terms("web_fetch").domain("paste.example").unwrap();
    deny.effect = Effect::Deny;
    world.make(deny).await;
    assert_eq!(
        world.verdict(&fetch("https://www.paste.example/a")).await,
        Verdict::Fail
    );
    assert_eq!(
        world.verdict(&fetch("https://p%61ste.example")).await,
        Verdict::Pending
    );
    assert_eq!(
        world.verdict(&fetch("https://other.example")).await,
        Verdict::Pass
    );
}

#[tokio::test]
async fn an_mcp_tool_has_one_name_under_every_agent() {
    let world = World::new();
    world
        .rule(Effect::Allow, "mcp:team-wiki/get_page", "")
        .await;
    world
        .rule(Effect::Deny, "mcp:team_wiki/drop-page", "")
        .await;
    assert_eq!(
        world
            .verdict(&call("mcp:team_wiki/get-page", json!({})))
            .await,
        Verdict::Pass
    );
    assert_eq!(
        world
            .verdict(&call("mcp:team-wiki/drop_page", json!({})))
            .await,
        Verdict::Fail
    );
}

#[tokio::test]
async fn values_of_different_types_are_neither_equal_nor_unequal() {
    for (condition, good, bad) in [
        ("input.a != 'prod'", json!("test"), json!(["prod"])),
        ("!(input.a == true)", json!(false), json!("true")),
        ("!(input.a in [7, 8])", json!(9.5), json!("7")),
        (
            "input.a.all(one, one != 7) && 'a' in input",
            json!([1]),
            json!(["7"]),
        ),
        ("input.a == null || input.a == 1", json!(1.0), json!("1")),
    ] {
        let world = World::new();
        world
            .make(world.terms("tool").when(condition).unwrap())
            .await;
        assert_eq!(
            world.verdict(&call("tool", json!({"a": good}))).await,
            Verdict::Pass,
            "{condition}"
        );
        assert_eq!(
            world.verdict(&call("tool", json!({"a": bad}))).await,
            Verdict::Pending,
            "{condition}"
        );
    }
}
