//! `status` and `check`.

use std::io::{BufRead, BufReader, Read, Write};
use std::sync::{Arc, Barrier};

use serde_json::{Value, json};

use crate::support::stand_in::{Reply, StandIn, live};
use crate::support::{Home, serve};

const BUILT_IN: [&str; 10] = [
    "ollama",
    "openclaw-bridge",
    "openclaw-gateway",
    "wyoming-stt",
    "wyoming-tts",
    "dashboard",
    "n8n",
    "uptime-kuma",
    "home-assistant",
    "gitea",
];

/// A home with these lines under `[monitor.services]`, and a timeout long enough for a busy machine.
fn watching(services: &str) -> Home {
    let home = Home::for_lab();
    home.configure(&format!("[monitor]\ntimeout = 60\n[monitor.services]\n{services}"));
    home
}

fn all_at(url: &str) -> String {
    BUILT_IN.map(|name| format!("{name} = '{url}'\n")).concat()
}

#[track_caller]
fn check(name: &str, url: &str, code: i32) -> Value {
    watching(&format!("{name} = '{url}'")).run(&format!("monitor-ctl check {name} --json")).exits(code).json()
}

#[test]
fn a_service_without_an_address_is_not_down() {
    let home = watching("Uptime_Kuma = false");
    let ran = home.ok("monitor-ctl status");
    assert_eq!(ran.column(0), BUILT_IN);
    assert_eq!(ran.column(1), BUILT_IN.map(|name| if name == "uptime-kuma" { "off" } else { "not_set_up" }));
    home.run("monitor-ctl check gitea").exits(2).says("GITEA_URL");
    home.run("monitor-ctl check kuma").exits(2).says("switched off");
    home.run("monitor-ctl check wyoming").exits(5).says("wyoming-stt, wyoming-tts");
    home.run("monitor-ctl check toaster").exits(5).says("openclaw-bridge");
}

#[test]
fn slips_in_the_settings_are_named() {
    for (line, words) in [
        ("olama = false", "did you mean: ollama"),
        ("nas = 7", "expected false, an address"),
        ("nas = { url = 'nas', protocol = 'smb' }", "uptime-kuma"),
        ("nas = { url = 'tcp://nas:1', contains = 'x' }", "`contains`"),
        ("nas = 'ftp://nas'", "[monitor.services] nas"),
    ] {
        watching(line).run("monitor-ctl status").exits(2).says(words);
    }
    let home = Home::for_lab();
    let (range, form) = ("timeout = \"3s\"", "such as 5, 90s, 2m or 1h30m in `timeout`");
    for (timeout, advice) in [("0", range), ("'1h'", range), ("-1", form), ("'soon'", form), ("true", form)] {
        home.configure(&format!("[monitor]\ntimeout = {timeout}"));
        home.run("monitor-ctl status").exits(2).says(advice);
    }
}

#[test]
fn the_house_is_checked_without_a_login() {
    let mut home = Home::new();
    home.set(services::address::DEFAULTS_VARIABLE, "0").set("HA_TOKEN", "stale").configure("[monitor]\ntimeout = 60");
    let health = home.ok("monitor-ctl check Home Assistant --json").json();
    assert_eq!(health["version"], home.get("/api/config")["version"]);
    assert!(health["status"] == "up" && health["latency_ms"].is_u64(), "{health}");
    assert_eq!(home.tap.take().failed_logins, 0);
}

/// Uptime Kuma itself is such a program: it answers any path with its front page.
#[test]
fn another_program_on_the_port_is_not_up() {
    let lookalike = json!({"status": "pass", "version": "1.0"});
    for reply in Reply::senseless().into_iter().chain([lookalike.into(), Reply::new(200, " ".repeat(5 << 20))]) {
        let Reply::Http(_, _, body) = reply else { unreachable!() };
        let head = format!("HTTP/1.1 200 OK\r\nconnection: close\r\ncontent-length: {}\r\n\r\n", body.len());
        let port = serve(move |mut stream| {
            let _ = stream.read(&mut [0; 4096]).and_then(|_| stream.write_all(&[head.as_bytes(), &body].concat()));
        });
        let ran = watching(&all_at(&format!("127.0.0.1:{port}"))).run("monitor-ctl status").exits(6);
        assert_eq!(ran.column(1), ["down"; 10], "{ran:#?}");
    }
    let agreeable = StandIn::start();
    agreeable.on("GET *", json!({"status": "ok"}));
    assert_eq!(check("n8n", agreeable.url(), 6)["status"], "down");
}

#[test]
fn checks_run_side_by_side() {
    let (server, all_are_here) = (StandIn::start(), Arc::new(Barrier::new(5)));
    server.on_each("GET /", move |_| {
        all_are_here.wait();
        Reply::new(200, "")
    });
    let pages: String = (0..5).map(|n| format!("page{n} = '{}'\n", server.url())).collect();
    assert_eq!(watching(&pages).ok("monitor-ctl status").column(1)[10..], ["up"; 5]);
}

#[test]
fn services_that_hang_are_down() {
    let silent = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let home = Home::for_lab();
    let services = all_at(&silent.local_addr().unwrap().to_string());
    home.configure(&format!("[monitor]\ntimeout = '200ms'\n[monitor.services]\n{services}"));
    assert_eq!(home.run("monitor-ctl status").exits(6).column(5), ["it did not answer in time"; 10]);
}

#[test]
fn the_users_own_pages_and_ports() {
    let server = StandIn::start();
    server.on("GET /ping/?key=s3cret", Reply::new(200, "all well")).on("GET /broken", Reply::new(500, ""));
    let (url, port) = (server.url(), server.url().replace("http", "tcp"));
    let page = |text| format!("{{ url = '{url}/ping/?key=s3cret', contains = '{text}' }}");
    let home = watching(&format!("a = {}\nb = {}\nc = '{url}/broken'\nd = '{port}'", page("well"), page("fine")));
    let ran = home.run("monitor-ctl status").exits(6).says("down: b, c").says("set `b` under [monitor.services]");
    assert_eq!(ran.column(1)[10..], ["up", "down", "down", "up"]);
    assert!(!ran.stdout.contains("s3cret"));
}

#[test]
fn a_service_that_answers_but_cannot_work_is_degraded() {
    let server = StandIn::start();
    server.on("GET /healthz", json!({"ok": true, "status": "live"}));
    server.on("GET /startupz", json!({"ok": true, "status": "started", "version": "2026.9.6"}));
    server.on("GET /readyz", Reply::new(503, json!({"ready": false, "failing": ["slack"]})));
    server.on("GET /readyz", json!({"ready": true, "failing": []}));
    assert_eq!(check("gateway", server.url(), 1)["detail"], "failing: slack");
    assert_eq!(check("gateway", server.url(), 0)["version"], "2026.9.6");
    server.on("GET /readyz", json!({"ok": true, "status": "ready"}));
    assert_eq!(check("gateway", server.url(), 0)["status"], "up");

    server.on("GET /api/entry-page", json!({"type": "setup-database"}));
    server.on("GET /api/entry-page", json!({"type": "entryPage", "entryPage": null}));
    assert_eq!(check("uptime-kuma", server.url(), 1)["status"], "degraded");
    assert_eq!(check("uptime-kuma", server.url(), 0)["status"], "up");

    server.on("GET /healthz/readiness", Reply::new(503, json!({"status": "error"})));
    assert_eq!(check("n8n", server.url(), 1)["status"], "degraded");
}

#[test]
fn the_bridge_and_the_dashboard() {
    let server = StandIn::start();
    server.on("GET /health", Reply::new(404, "")).on("GET /status", json!({"status": "ok"}));
    server.on("GET /api/mode", json!({"mode": "private"}));
    assert_eq!(check("bridge", server.url(), 0)["name"], "openclaw-bridge");
    assert_eq!(check("dashboard", server.url(), 0)["status"], "up");
}

#[test]
fn a_wyoming_description_may_stand_in_its_header() {
    let port = serve(|mut stream| {
        assert_eq!(BufReader::new(&stream).lines().next().unwrap().unwrap(), r#"{"type":"describe"}"#);
        let programs = json!([{"name": "absent", "installed": false}, {"name": "piper", "installed": true}]);
        writeln!(stream, "{}", json!({"type": "info", "data": {"tts": programs}})).unwrap();
    });
    assert_eq!(check("wyoming-tts", &format!("tcp://127.0.0.1:{port}"), 0)["detail"], "piper");
}

#[test]
#[ignore = "needs live/run"]
fn real_servers_are_up_as_themselves_and_as_nothing_else() {
    for (name, server, version) in
        [("ollama", "OLLAMA", "0.24.0"), ("gitea", "GITEA", "1.25.5"), ("wyoming-stt", "WYOMING", "2.5.0")]
    {
        let ran = watching(&all_at(&live(&format!("{server}_URL")))).run("monitor-ctl status").exits(6);
        assert_eq!(ran.column(1), BUILT_IN.map(|it| if it == name { "up" } else { "down" }), "{ran:#?}");
        ran.prints(version);
    }
}

/// No server answers until all have been asked, and one that waited for the others would be down.
#[test]
fn doctor_asks_every_server_at_once() {
    let (server, all_are_here) = (StandIn::start(), Arc::new(Barrier::new(3)));
    for (route, body) in
        [("/api/v1/presets", json!({"presets": []})), ("/api/v1/user/repos?*", json!([])), ("/page", json!(1))]
    {
        let all_are_here = all_are_here.clone();
        server.on_each(&format!("GET {route}"), move |_| {
            all_are_here.wait();
            body.clone().into()
        });
    }
    server.on("GET /api/v1/repos/issues/*", json!([]));
    let mut home = watching(&format!("gitea = false\nnas = '{}/page'", server.url()));
    home.set("GAZE_URL", server.url())
        .set("GAZE_API_KEY", "key")
        .set("GITEA_URL", server.url())
        .set("GITEA_TOKEN", "token");
    home.run("homeai doctor").prints("ok\tservices\tnas").prints("ok\tgitea\t").prints("ok\timages\t");
}
