//! What the real Gitea will not do on demand.

use serde_json::{Value, json};

use super::home_at;
use crate::support::Home;
use crate::support::stand_in::{Reply, StandIn};

const TOKEN: &str = "s3cret-token";

fn pull(number: u32) -> Value {
    json!({
        "number": number, "title": "A title", "state": "closed", "merged": true, "user": null, "labels": null,
        "assignees": null, "updated_at": "2026-01-01T10:00:00Z", "html_url": "",
    })
}

#[test]
fn missing_settings_are_named() {
    Home::for_lab().run("gitea-ctl repos").exits(2).says("GITEA_URL").says("GITEA_TOKEN");
    let not_asked = StandIn::start();
    home_at(not_asked.url(), "").run("gitea-ctl repos").exits(2).says("GITEA_TOKEN").says("Settings > Applications");
}

#[test]
fn a_short_page_is_not_the_end() {
    let (server, elsewhere) = (StandIn::start(), StandIn::start());
    let link = format!("<{}/next>; rel=\"next\"", elsewhere.url());
    for (page, rows) in [(1, json!([pull(3), pull(2)])), (2, json!([pull(1)])), (3, json!([]))] {
        let request = format!("GET /api/v1/repos/a/b/pulls?state=all&limit=50&page={page}");
        server.on(&request, Reply::from(rows).header("link", &link));
    }
    let ran = home_at(server.url(), TOKEN).ok("gitea-ctl prs a/b --state all");
    assert_eq!([ran.column(0), ran.column(1)], [["3", "2", "1"], ["merged"; 3]]);
}

#[test]
fn commits_are_asked_for_without_their_diffs() {
    let server = StandIn::start();
    server.on("GET /api/v1/repos/%2E%2E/a%3Fb/commits?stat=false&verification=false&files=false&*", json!([]));
    home_at(server.url(), TOKEN).ok("gitea-ctl commits '../a?b'");
}

#[test]
fn the_token_follows_no_redirect_and_is_never_shown() {
    let elsewhere = StandIn::start();
    let away = Reply::new(307, "").header("location", &format!("{}/api/v1/repos/a/c/issues", elsewhere.url()));
    let echo = |status| Reply::new(status, json!({"message": format!("no such token: {TOKEN}")}));
    for (reply, code) in [(away, 6), (echo(401), 6), (echo(422), 1)] {
        let server = StandIn::start();
        server.on("GET *", reply.clone()).on("POST *", reply);
        for line in ["gitea-ctl issues a/b", "gitea-ctl create-issue a/b Title"] {
            assert!(!home_at(server.url(), TOKEN).run(line).exits(code).stderr.contains(TOKEN));
        }
        assert_eq!(server.requests("*").len(), 2);
    }
}

#[test]
fn a_write_without_a_clear_answer_is_not_sent_again() {
    for reply in [Reply::Cut, Reply::new(504, ""), Reply::new(201, "{"), json!([pull(1)]).into()] {
        let server = StandIn::start();
        server.on("POST /api/v1/repos/a/b/issues", reply);
        home_at(server.url(), TOKEN).run("gitea-ctl create-issue a/b Title").exits(7).says("check before sending");
        assert_eq!(server.requests("*").len(), 1);
    }
}

#[test]
fn senseless_replies_are_errors() {
    let mut home = home_at("", TOKEN);
    for reply in Reply::senseless() {
        let server = StandIn::start();
        server.on("GET *", reply);
        for line in ["repos", "commits a/b", "issues b", "prs a/b", "issue a/b 1", "close-issue a/b 1"] {
            home.set("GITEA_URL", server.url())
                .run(&format!("gitea-ctl {line}"))
                .exits(6)
                .says("not answer like Gitea");
        }
    }
}

#[test]
fn a_missing_scope_is_named_in_forgejos_words_too() {
    let (server, message) = (StandIn::start(), "token does not have at least one of required scope(s): [read:user]");
    server.on("GET *", Reply::new(403, json!({"message": message})));
    home_at(server.url(), TOKEN).run("gitea-ctl repos").exits(6).says("lacks the scope read:user");
}

#[test]
fn a_pull_request_shows_its_reviews_and_checks() {
    let (server, mut issue) = (StandIn::start(), pull(4));
    issue["body"] = "Ready".into();
    let review =
        json!({"user": {"login": "bo"}, "state": "REQUEST_CHANGES", "body": "Do not merge", "comments_count": 2});
    let check = json!({"context": "tests", "status": "failure", "description": "3 failed"});
    server.on("GET /api/v1/repos/a/b/issues/4", issue).on("GET /api/v1/repos/a/b/issues/4/comments", json!([]));
    server.on("GET /api/v1/repos/a/b/pulls/4/reviews?*", Reply::from(json!([review])).header("x-total-count", "1"));
    server.on("GET /api/v1/repos/a/b/pulls/4", json!({"head": {"sha": "abc"}}));
    server.on("GET /api/v1/repos/a/b/commits/abc/status?*", json!({"state": "failure", "statuses": [check]}));
    let ran = home_at(server.url(), TOKEN).ok("gitea-ctl issue a/b 4");
    ran.prints("request changes, with 2 comments").prints("  Do not merge").prints("check tests\tfailure 3 failed");
}
