//! `docker`, against stand-ins written from the Engine API's reference.

use std::os::unix::net::UnixListener;

use serde_json::json;

use crate::support::Home;
use crate::support::stand_in::{Reply, StandIn};

/// An engine that serves its own version of the API and no other.
fn engine(server: StandIn, version: &str) -> StandIn {
    let container = |name: &str, state: &str, status: &str| {
        let port = |address| json!({"IP": address, "PrivatePort": 80, "PublicPort": 8080, "Type": "tcp"});
        let ports = json!([port("0.0.0.0"), port("::"), {"PrivatePort": 9, "Type": "udp"}]);
        json!({
            "Id": "0123456789abcdef", "Names": [format!("/proxy/{name}"), format!("/{name}")], "Image": "image:1",
            "State": state, "Status": status, "Ports": if state == "running" { ports } else { json!(null) },
        })
    };
    let containers = json!([
        container("n8n", "running", "Up 2 hours (unhealthy)"),
        container("gitea", "running", "Up 3 days (healthy)"),
        container("old", "exited", "Exited (1) 2 days ago"),
    ]);
    server.on("GET /_ping", Reply::new(200, "OK").header("Api-Version", version));
    server.on(&format!("GET /v{version}/containers/json?all=true"), containers);
    server
}

#[test]
fn stopped_and_unhealthy_containers_show() {
    let (mut home, docker) = (Home::for_lab(), engine(StandIn::start(), "1.52"));
    home.set("DOCKER_HOST", &docker.url().replace("http", "tcp"));
    let ran = home.ok("monitor-ctl docker");
    assert_eq!([ran.column(0), ran.column(1)], [["gitea", "n8n", "old"], ["running", "unhealthy", "exited"]]);
    assert_eq!(home.ok("monitor-ctl docker --json").json()[0]["ports"], json!(["8080:80/tcp"]));
}

#[test]
fn a_desktop_programs_socket_is_found_past_a_dead_one() {
    let home = Home::for_lab();
    home.run("monitor-ctl docker").exits(6).says("DOCKER_HOST");
    std::fs::create_dir_all(home.path(".docker/run")).unwrap();
    drop(UnixListener::bind(home.path(".docker/run/docker.sock")).unwrap());
    home.run("monitor-ctl docker").exits(6).says(".docker/run/docker.sock: ");
    let _colima = engine(StandIn::at_socket(&home.path(".colima/default/docker.sock")), "1.41");
    home.ok("monitor-ctl docker").prints("gitea");
}

#[test]
fn the_chosen_context_comes_before_the_usual_places() {
    let mut home = Home::for_lab();
    let _not_asked = StandIn::at_socket(&home.path(".docker/run/docker.sock"));
    let chosen = engine(StandIn::at_socket(&home.path("mine.sock")), "1.44");
    home.write(".docker/config.json", r#"{"currentContext": "mine"}"#);
    let context = json!({"Name": "mine", "Endpoints": {"docker": {"Host": chosen.url()}}});
    home.write(".docker/contexts/meta/3fd3/meta.json", &context.to_string());
    home.ok("monitor-ctl docker").prints("gitea");

    home.set("DOCKER_CONTEXT", "gone").run("monitor-ctl docker").exits(2).says("no context");
    home.configure("[monitor]\ndocker = '~/mine.sock'");
    home.ok("monitor-ctl docker").prints("gitea");
    home.set("DOCKER_HOST", "ssh://127.0.0.1").run("monitor-ctl docker").exits(2).says("ssh -L");
}

#[test]
fn senseless_replies_are_errors() {
    let mut home = Home::for_lab();
    for reply in Reply::senseless() {
        let server = StandIn::start();
        server.on("GET /_ping", Reply::new(200, "OK").header("Api-Version", "1.44")).on("GET /v1.44/*", reply);
        home.set("DOCKER_HOST", server.url()).run("monitor-ctl docker").exits(6).says("does not answer like Docker");
    }
}
