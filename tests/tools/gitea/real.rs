//! Against the real Gitea. Only `alex/scratch` and the organisation `homelab` are written to.

use net::{Client, Endpoint, Method, Url};
use serde_json::json;

use super::home_at;
use crate::support::Home;
use crate::support::stand_in::live;

fn home_with(token: &str) -> Home {
    home_at(&live("GITEA_URL"), &live(&format!("GITEA_{token}")))
}

fn issue_count(home: &Home) -> usize {
    home.ok("gitea-ctl issues alex/scratch --state all --limit 10000").column(0).len()
}

#[test]
#[ignore = "needs live/run"]
fn repositories_include_private_ones_and_an_organisations() {
    let home = home_with("READ_TOKEN");
    home.ok("gitea-ctl repos").prints("alex/diary\tprivate").prints("homelab/infra").prints("homeai\tpublic\t55\t1");
    home.ok("gitea-ctl repos --limit 2").says("5 more rows");
    home.run("homeai doctor").prints("ok\tgitea\t").prints("ok\tservices\tgitea");
}

#[test]
#[ignore = "needs live/run"]
fn limits_page_past_the_servers_cap() {
    let home = home_with("READ_TOKEN");
    let subjects = |newest: usize| (1..=65).rev().take(newest).map(|n| format!("Change {n}")).collect::<Vec<_>>();
    assert_eq!(home.ok("gitea-ctl commits alex/homeai --limit 5").says("60 more rows").column(3), subjects(5));
    assert_eq!(home.ok("gitea-ctl commits alex/homeai --limit 60").says("5 more rows").column(3), subjects(60));
    let all = home.ok("gitea-ctl commits alex/homeai --limit 500");
    assert_eq!(all.column(3), subjects(65));
    assert_eq!((all.column(1)[5], all.column(2)[5], &*all.stderr), ("2026-01-03T13:00:00+01:00", "Outsider", ""));
    assert_eq!(home.ok("gitea-ctl commits homeai --branch fix-tts").column(3)[0], "Work on fix-tts");
    home.run("gitea-ctl commits homeai --branch 'no&such'").exits(5).says("no branch");
}

#[test]
#[ignore = "needs live/run"]
fn issues_and_pull_requests_are_kept_apart() {
    let home = home_with("READ_TOKEN");
    let open = home.ok("gitea-ctl issues alex/homeai --state open --limit 100");
    assert_eq!(open.column(0), (6..=60).rev().map(|n| n.to_string()).collect::<Vec<_>>());
    assert_eq!(home.ok("gitea-ctl issues homeai --state closed").column(0).len(), 5);
    home.ok("gitea-ctl issues --limit 10000").prints("alex/homeai#6\t");
    assert_eq!(home.ok("gitea-ctl prs alex/homeai").column(3), ["fix-tts"]);
    assert_eq!(home.ok("gitea-ctl prs homeai --state all").column(1), ["closed", "open"]);
}

#[test]
#[ignore = "needs live/run"]
fn a_filter_that_the_server_would_ignore_is_an_error() {
    let home = home_with("READ_TOKEN");
    assert_eq!(home.ok("gitea-ctl issues homeai --label bug").column(3), ["bug"; 8]);
    home.run("gitea-ctl issues homeai --label bugg").exits(5).says("did you mean: bug");
    home.run("gitea-ctl prs homeai --state opne").exits(2);
}

#[test]
#[ignore = "needs live/run"]
fn empty_missing_and_ambiguous_repositories() {
    let home = home_with("READ_TOKEN");
    for command in ["commits", "issues", "prs"] {
        assert_eq!(home.ok(&format!("gitea-ctl {command} EMPTY --json")).json(), json!([]));
        home.run(&format!("gitea-ctl {command} nobody/homeia")).exits(5).says("did you mean: alex/homeai");
        home.run(&format!("gitea-ctl {command} infra")).exits(5).says("alex/infra, homelab/infra");
        home.run(&format!("gitea-ctl {command} alex/old-name")).exits(5).says("now alex/scratch");
    }
    home.ok("gitea-ctl prs 'home ai'").says("to mean alex/homeai");
}

#[test]
#[ignore = "needs live/run"]
fn a_missing_scope_is_named() {
    let narrow = home_with("NARROW_TOKEN");
    narrow.run("gitea-ctl repos").exits(6).says("lacks the scope read:user");
    narrow.run("gitea-ctl issues homeai").exits(6).says("lacks the scope read:issue");
    narrow.run("homeai doctor").prints("fault\tgitea\tthe Gitea token lacks the scope read:user");
    narrow.ok("gitea-ctl commits homeai");
    home_with("READ_TOKEN").run("gitea-ctl create-issue scratch x").exits(6).says("lacks the scope write:issue");
    home_at(&live("GITEA_URL"), "wrong").run("gitea-ctl commits alex/homeai").exits(6).says("refused the token");
}

/// One test, as it counts the issues.
#[test]
#[ignore = "needs live/run"]
fn writes_happen_once_and_only_as_asked() {
    let home = home_with("TOKEN");
    let before = issue_count(&home);
    home.run("gitea-ctl create-issue alex/old-name Title").exits(5).says("now alex/scratch");
    home.run("gitea-ctl create-issue scrach Title").exits(5).says("did you mean: alex/scratch");
    home.run("gitea-ctl create-issue scratch Title --label bugg").exits(5).says("did you mean: bug");
    home.run("gitea-ctl create-issue scratch ' '").exits(2);
    home.run(&format!("gitea-ctl create-issue scratch {}", "é".repeat(256))).exits(2).says("255");
    home.run(&format!("gitea-ctl create-issue scratch {}", "灯".repeat(128))).exits(2);
    home.run("gitea-ctl create-issue attic Title").exits(1).says("archived");
    home.run("gitea-ctl comment scratch 99999 Hello").exits(5).says("no issue 99999");
    home.run("gitea-ctl close-issue homeai 61").exits(2).says("pull request");
    assert_eq!(issue_count(&home), before);

    let made = home.ok(r#"gitea-ctl create-issue alex/scratch 'Bug "title"' --body '- é & $x' --label BUG --json"#);
    let number = &made.json()["number"];
    assert_eq!(issue_count(&home), before + 1);
    home.ok(&format!("gitea-ctl comment scratch '#{number}' 'Seen\u{1b}[2J too'")).prints("#issuecomment-");
    home.ok(&format!("gitea-ctl close-issue scratch {number}")).prints("closed");
    home.ok(&format!("gitea-ctl close-issue scratch {number}")).says("closed already");

    let shown = home.ok(&format!("gitea-ctl issue scratch {number} --json")).json();
    let fields = ["title", "body", "state", "labels"].map(|field| &shown[field]);
    assert_eq!(json!(fields), json!(["Bug \"title\"", "- é & $x", "closed", ["bug"]]));
    home.ok(&format!("gitea-ctl issue scratch#{number}")).prints("alex commented").prints("  Seen\u{fffd}[2J too");
}

#[test]
#[ignore = "needs live/run"]
fn an_organisations_labels_can_be_set_and_filtered_by() {
    let direct = Client::new(Endpoint::new("Gitea", Url::parse(&live("GITEA_URL")).unwrap()));
    let direct = direct.with_header("authorization", &format!("token {}", live("GITEA_TOKEN"))).unwrap();
    let label = json!({"name": "urgent", "color": "#ee0701"});
    assert_eq!(direct.send(Method::POST, "/api/v1/orgs/homelab/labels", &label).unwrap().status, 201);

    let (home, without_the_scope) = (home_with("TOKEN"), home_with("READ_TOKEN"));
    home.ok("gitea-ctl create-issue homelab/infra Calm");
    assert_eq!(home.ok("gitea-ctl issues homelab/infra --label urgent").stdout, "");
    home.ok("gitea-ctl create-issue homelab/infra Fire --label Urgent");
    assert_eq!(home.ok("gitea-ctl issues homelab/infra --label URGENT").column(2), ["Fire"]);
    assert_eq!(without_the_scope.ok("gitea-ctl issues homelab/infra --label urgent").column(2), ["Fire"]);
    without_the_scope.run("gitea-ctl issues homelab/infra --label urgnet").exits(5).says("read:organization");
}
